#include "run/plan/training_data.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "data/datasets/hold_out.h"
#include "data/datasets/misreadings.h"
#include "data/datasets/shared_dataset.h"
#include "data/datasets/splits.h"
#include "data/datasets/stored_split.h"
#include "distributed/collectives.h"
#include "run/plan/model_choice.h"
#include "run/plan/open_checkpoint.h"
#include "run/plan/run_classes.h"
#include "run/plan/worker_checks.h"
#include "run/train_dir/recorded_history.h"

namespace tic {
namespace {

using SharedDataset = std::shared_ptr<const Dataset>;

// Fingerprinting a larger set of records would delay a run's start too much.
constexpr int64_t kMaxRecordsToFingerprint = 100'000;

bool is_asked_for(const ValidationOptions& options) {
  return options.every_n_steps || options.every_n_epochs || !options.split.empty() ||
         options.patience;
}

bool wants_validation(const TrainOptions& options) {
  const ValidationOptions& validation = options.validation;
  const bool is_turned_off =
      validation.every_n_steps ? validation.every_n_steps == 0 : validation.every_n_epochs == 0;
  return !options.fold && !is_turned_off && (is_asked_for(validation) || options.num_epochs);
}

// An error if the flags ask for validation, and else only a log line.
void do_without_validation(const ValidationOptions& options, std::string_view why,
                           std::string_view advice) {
  if (is_asked_for(options)) fail("cannot validate: {}. {}", why, advice);
  log_info("Training without validation: {}. {}", why, advice);
}

// A run that starts from another's weights has seen that one's examples too.
ExampleHistory history_before(const TrainOptions& options, const WeightSource& weight_source,
                              bool holds_out) {
  const DatasetOptions& present = options.common.dataset;
  if (weight_source.record) {
    if (auto own = recorded_history(*weight_source.record, present)) {
      if (weight_source.resumed || !own->empty()) return *own;
    } else if (weight_source.record->data.has_history || holds_out) {
      fail("{}", why_history_is_unknown(*weight_source.record, present));
    }
  }
  if (!weight_source.weights || weight_source.resumed) return {};
  return history_of_weights(weight_source.weights->checkpoint.prefix(), present);
}

class DataPlanner {
 public:
  DataPlanner(const TrainOptions& options, const WeightSource& weight_source,
              const Cluster& cluster)
      : options_(options),
        weight_source_(weight_source),
        cluster_(cluster),
        of_training_(options.common.dataset) {
    if (options.fold) {
      of_training_.validation_fraction = 0;
      of_training_.holds_out_if_needed = false;
    }
    of_validation_ = of_training_;
    of_validation_.split_flag = "--eval_split_name";
    of_validation_.split =
        options.validation.split.empty() ? "validation" : options.validation.split;
    if (!options.validation.split.empty() && split_called(of_validation_.split) != "validation") {
      of_training_.holds_out_if_needed = of_validation_.holds_out_if_needed = false;
    }
  }

  TrainingData plan() && {
    train_ = open_split(of_training_);
    bool is_resumed = weight_source_.resumed.has_value();
    broadcast_from_chief(cluster_, is_resumed);
    if (!is_resumed) refuse_misreadings(*train_, of_training_);
    validates_ = wants_validation(options_);
    const bool is_validating_train = of_validation_.split == of_training_.split;
    const bool validates_on_hold_out =
        needs_hold_out(train_->info()) && split_called(of_validation_.split) == "validation";
    if (validates_ && !is_validating_train && !validates_on_hold_out) open_own_validation();

    if (options_.fold) {
      choose_fold(*options_.fold);
    } else if (cluster_.is_chief()) {
      choose_examples();
    }
    broadcast_from_chief(cluster_, parts_.training);
    broadcast_from_chief(cluster_, parts_.validation);
    const bool is_held_out_part = needs_hold_out(train_->info()) && of_training_.split != "train";
    data_.training =
        part(train_, parts_.training, is_held_out_part ? "validation" : train_->info().split);
    if (validates_ && is_validating_train) {
      data_.validation = shareable(data_.training->share());
      data_.validation_id = data_.training_id;
    } else if (validates_ && parts_.validation.empty()) {
      do_without_validation(
          options_.validation,
          "there is no picture that could be spared, and that was never trained on",
          "Add pictures, and see that a class has two different ones, or name a split with "
          "--eval_split_name");
    } else if (validates_) {
      data_.validation = own_validation_ != nullptr ? part(own_validation_, parts_.validation,
                                                           own_validation_->info().split)
                                                    : part(train_, parts_.validation, "validation");
    }
    return std::move(data_);
  }

 private:
  static std::unique_ptr<Dataset> part(const SharedDataset& whole, const Indices& indices,
                                       const std::string& split) {
    if (std::ssize(indices) == whole->size() && split == whole->info().split) {
      return shareable(whole);
    }
    return subset_of(whole, indices, split);
  }

  SharedDataset open_split(const DatasetOptions& split) const {
    std::unique_ptr<Dataset> dataset = open_stored_split(split);
    if (weight_source_.weights) {
      dataset =
          as_checkpoint_takes_it(std::move(dataset), *weight_source_.weights, options_.common);
    }
    // Only the chief knows whether the checkpoint takes gray pictures in colour.
    int channels = train_ != nullptr ? train_->info().channels : dataset->info().channels;
    broadcast_from_chief(cluster_, channels);
    if (channels > dataset->info().channels) dataset = in_colour(std::move(dataset));
    check_same_dataset(cluster_, *dataset);
    if (train_ != nullptr) return in_the_classes_of(train_->info(), std::move(dataset));
    dataset = with_the_models_classes(std::move(dataset), model_of(options_.common));
    return in_the_runs_classes(std::move(dataset), options_, weight_source_, cluster_);
  }

  void open_own_validation() {
    bool exists = train_->info().hold_out_fraction > 0 || is_shard_pattern(of_validation_.split) ||
                  is_shard_pattern(of_training_.split) ||
                  find_split(of_validation_.split, train_->info().stored_splits).has_value();
    const bool has_it_here = exists;
    broadcast_from_chief(cluster_, exists);
    if (exists && !has_it_here) {
      fail("this worker lacks the validation split that worker 0 has. Copy it here");
    }
    constexpr std::string_view kAdvice =
        "--eval_split_name chooses the split, and --validation_fraction holds one out";
    try {
      if (exists || is_asked_for(options_.validation)) own_validation_ = open_split(of_validation_);
    } catch (const MissingSplit& missing) {
      if (is_asked_for(options_.validation)) {
        fail("cannot validate: {}. {}", missing.finding(), kAdvice);
      }
    } catch (const Error& error) {
      fail("cannot validate: {}. --eval_every_n_steps=0 trains without", error.what());
    }
    if (own_validation_ == nullptr) {
      validates_ = false;
      do_without_validation(options_.validation, "there is no such split", kAdvice);
    }
  }

  void choose_examples() {
    const bool holds_out = needs_hold_out(train_->info());
    const bool is_quick_to_read =
        !train_->file(0).empty() && train_->size() <= kMaxRecordsToFingerprint;
    const bool has_fingerprints = train_->info().is_loose || holds_out || is_quick_to_read;
    const bool has_stored_history =
        weight_source_.record && weight_source_.record->data.has_history;
    if (has_fingerprints || has_stored_history) {
      data_.history = history_before(options_, weight_source_, holds_out);
    }
    const Fingerprints fingerprints =
        has_fingerprints ? fingerprints_of(*train_, of_training_) : Fingerprints();

    parts_ = holds_out ? hold_out(*train_, fingerprints, data_.history)
                       : HoldOutSplit{all_indices(*train_)};
    if (holds_out) log_hold_out(*train_, parts_);
    if (holds_out && of_training_.split != "train") parts_ = {parts_.validation};
    const Indices held_out = parts_.validation;
    if (own_validation_ != nullptr) {
      keep_apart_from_own_validation(fingerprints);
    } else if (validates_) {
      data_.validation_id = hash_of_examples(*train_, held_out, fingerprints);
    }
    if (parts_.training.empty()) {
      fail(
          "nothing is left to train on in {}, as each picture is one to validate on. Give the "
          "split {} pictures of its own",
          of_training_.directory, of_training_.split);
    }
    data_.training_id = hash_of_examples(*train_, parts_.training, fingerprints);
    if (has_fingerprints) {
      data_.history.add(fingerprints, parts_.training, held_out, train_->info().hold_out_fraction);
    }
  }

  void choose_fold(Fold fold) {
    data_.history = history_before(options_, weight_source_, /*holds_out=*/true);
    const Fingerprints fingerprints = fingerprints_of(*train_, of_training_);
    parts_ = hold_out_fold(*train_, fingerprints, fold);
    data_.whole = shareable(train_);
    data_.fold = parts_.validation;
    data_.training_id = hash_of_examples(*train_, parts_.training, fingerprints);
    data_.validation_id = hash_of_examples(*train_, data_.fold, fingerprints);

    const std::vector<Use> uses = data_.history.uses_of(fingerprints);
    data_.trained_in_fold =
        std::ranges::count(data_.fold, Use::kTrained, [&](int64_t index) { return uses[index]; });
    data_.history.add(fingerprints, parts_.training, data_.fold, /*fraction=*/0);
  }

  // A picture that both splits have stays in validation, which others may compare scores on, unless
  // it has been trained on already.
  void keep_apart_from_own_validation(const Fingerprints& of_training) {
    const Fingerprints fingerprints = fingerprints_of(*own_validation_, of_validation_);
    const std::vector<Use> uses = data_.history.uses_of(fingerprints);
    std::unordered_set<uint64_t> validated;
    parts_.validation.clear();
    for (int64_t index = 0; index < own_validation_->size(); ++index) {
      if (uses[index] == Use::kTrained) continue;
      parts_.validation.push_back(index);
      if (fingerprints[index].contents != 0) validated.insert(fingerprints[index].contents);
    }
    const std::string& split = own_validation_->info().split;
    if (std::ssize(parts_.validation) < own_validation_->size()) {
      log_info("Validating on {} of the {} of the split {}. The others have been trained on",
               with_commas(parts_.validation.size()), count_of(own_validation_->size(), "picture"),
               split);
    }
    data_.validation_id = hash_of_examples(*own_validation_, parts_.validation, fingerprints);

    if (of_training.empty()) return;
    const size_t copies = std::erase_if(parts_.training, [&](int64_t index) {
      return validated.contains(of_training[index].contents);
    });
    if (copies == 0) return;
    log_info("Leaving {} out of training, as the split {} has the very same. `inspect` lists them",
             count_of(copies, "picture"), split);
  }

  const TrainOptions& options_;
  const WeightSource& weight_source_;
  const Cluster& cluster_;
  DatasetOptions of_training_;
  DatasetOptions of_validation_;
  SharedDataset train_;           // As it is stored.
  SharedDataset own_validation_;  // Null unless the dataset has that split itself.
  bool validates_ = false;
  HoldOutSplit parts_;  // Its validation part is of the dataset's own split, if there is one.
  TrainingData data_;
};

}  // namespace

TrainingData open_training_data(const TrainOptions& options, const WeightSource& weight_source,
                                const Cluster& cluster) {
  return DataPlanner(options, weight_source, cluster).plan();
}

}  // namespace tic
