#include "inference/scored_split.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "data/datasets/classes.h"
#include "data/datasets/hold_out.h"
#include "data/datasets/shared_dataset.h"
#include "data/datasets/splits.h"
#include "data/datasets/stored_split.h"
#include "distributed/collectives.h"
#include "run/plan/open_checkpoint.h"
#include "run/plan/worker_checks.h"
#include "run/train_dir/recorded_history.h"
#include "run/train_dir/run_record.h"

namespace tic {
namespace {

constexpr const char* kToScoreAll = "--validation_fraction=0 --dataset_split_name=train";

bool has_held_out(const std::optional<RunRecord>& record) {
  return record && parse_number<double>(record->value_of("validation_fraction")).value_or(0) > 0;
}

// Empty if the run has seen none of this dataset.
ExampleHistory history_for(const fs::path& prefix, const std::optional<RunRecord>& record,
                           const DatasetOptions& options, const DatasetInfo& stored) {
  if (!record) return history_of_weights(prefix, options);
  // Version 1 kept no list, and a large set is not read whole only to score its other splits.
  if (record->format_version == 1 && !needs_hold_out(stored) &&
      record->may_be_its_dataset(options.directory)) {
    return {};
  }
  if (auto history = recorded_history(*record, options)) return *history;
  const bool may_be_its_own =
      record->format_version == 1 || record->may_be_its_dataset(options.directory);
  if (!may_be_its_own || !needs_hold_out(stored)) return {};
  fail("{}. If it has seen none, add {}", why_history_is_unknown(*record, options), kToScoreAll);
}

// A subset that was converted with no list of all the classes has labels of its own.
void refuse_renumbered_imagenet(const std::optional<RunRecord>& record,
                                const DatasetOptions& options) {
  constexpr size_t kImageNetClasses = 1000;
  if (options.name != "imagenet" || (record && record->may_be_its_dataset(options.directory))) {
    return;
  }
  const auto names = read_class_names(options.directory);
  if (!names || names->size() >= kImageNetClasses) return;
  fail(
      "labels.txt in {} has only {}, so its labels are not ImageNet's. Convert the subset again "
      "with the devkit beside it, or match the classes by name with --dataset_name=",
      options.directory, count_of(names->size(), "class"));
}

Indices those_with(const std::vector<Use>& uses, const std::function<bool(Use)>& is_wanted) {
  Indices indices;
  for (int64_t index = 0; index < std::ssize(uses); ++index) {
    if (is_wanted(uses[index])) indices.push_back(index);
  }
  return indices;
}

// The examples of the stored split to score. It sets what `split` says of the trained ones.
Indices choose_examples(const Dataset& stored, const DatasetOptions& options,
                        const ExampleHistory& history, ScoredSplit& split) {
  const bool holds_out = needs_hold_out(stored.info());
  const bool is_asked_to_hold_out = holds_out && options.validation_fraction;
  const bool wants_train = options.split == "train";
  Indices all = all_indices(stored);
  if ((history.empty() && !is_asked_to_hold_out) || (wants_train && !holds_out)) return all;

  const Fingerprints fingerprints = fingerprints_of(stored, options);
  const std::vector<Use> uses = history.uses_of(fingerprints);
  const Indices trained = those_with(uses, [](Use use) { return use == Use::kTrained; });
  if (is_asked_to_hold_out && trained.empty()) {
    const HoldOutSplit parts = hold_out(stored, fingerprints, history);
    log_hold_out(stored, parts);
    return wants_train ? parts.training : parts.validation;
  }
  if (wants_train) return those_with(uses, [](Use use) { return use != Use::kHeldOut; });
  if (!holds_out && split_called(stored.info().split) != "validation") {
    split.trained = trained;
    return all;
  }
  split.left_out = std::ssize(trained);
  return those_with(uses, [](Use use) { return use != Use::kTrained; });
}

}  // namespace

ScoredSplit open_split_to_score(const Pretrained& pretrained, const CommonOptions& options,
                                const Cluster& cluster) {
  const std::optional<RunRecord> record =
      cluster.is_chief() ? record_beside(pretrained.checkpoint.prefix()) : std::nullopt;
  DatasetOptions wanted = options.dataset;
  wanted.holds_out_if_needed = has_held_out(record);
  broadcast_from_chief(cluster, wanted.holds_out_if_needed);
  std::unique_ptr<Dataset> stored =
      as_checkpoint_takes_it(open_stored_split(wanted), pretrained, options);
  check_same_dataset(cluster, *stored);

  ScoredSplit split;
  Indices chosen;
  if (cluster.is_chief()) {
    refuse_renumbered_imagenet(record, wanted);
    const ExampleHistory history =
        history_for(pretrained.checkpoint.prefix(), record, wanted, stored->info());
    chosen = choose_examples(*stored, wanted, history, split);
  }
  broadcast_from_chief(cluster, chosen);
  const bool stands_in = needs_hold_out(stored->info()) && wanted.split != "train";
  if (chosen.empty()) {
    fail("there is nothing to score in {}: {}. {}", wanted.directory,
         split.left_out > 0 ? "the run has trained on every picture" : "the split is empty",
         needs_hold_out(stored->info())
             ? fmt::format("To score them all the same, add {}", kToScoreAll)
             : "Give the split pictures of its own");
  }
  if (split.left_out > 0) {
    log_info("Scoring {} of {}. The run has trained on the others", with_commas(chosen.size()),
             count_of(stored->size(), "picture"));
  }
  const std::string name = stands_in ? "validation" : stored->info().split;
  split.dataset =
      with_levels(subset_of(std::move(stored), std::move(chosen), name), options.levels.mapping());
  return split;
}

}  // namespace tic
