#include "run/plan/run_classes.h"

#include <algorithm>
#include <utility>

#include "base/folders.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/version.h"
#include "data/datasets/misreadings.h"
#include "data/datasets/shared_dataset.h"
#include "distributed/collectives.h"
#include "io/checkpoints/checkpoint_state.h"
#include "io/detection/label_map.h"
#include "run/plan/model_choice.h"
#include "run/train_dir/recorded_classes.h"
#include "run/train_dir/train_dir_names.h"
#include "tasks/class_matching.h"

namespace tic {
namespace {

std::string describe_classes(const std::vector<std::string>& names, std::string_view change) {
  return fmt::format("{} {} {} {}", names.size() == 1 ? "the class" : "the classes",
                     list_quoted(names), names.size() == 1 ? "is" : "are", change);
}

[[noreturn]] void refuse_other_classes(const NameMatch& match, const TrainOptions& options,
                                       size_t head) {
  std::vector<std::string> changes;
  if (!match.unknown.empty()) changes.push_back(describe_classes(match.unknown, "new"));
  if (!match.unclaimed.empty()) changes.push_back(describe_classes(match.unclaimed, "gone"));
  const fs::path names_file = class_names_file(options.train_dir, model_of(options.common), head);
  fail(
      "the run in {} cannot go on with other classes: {}. {}To carry its weights over to a new "
      "run:\n  {}",
      options.train_dir, join(changes, ", and "),
      match.unknown.size() == match.unclaimed.size()
          ? fmt::format("If only names have changed, change them in {} too, and in any best/{}. ",
                        names_file.string(), names_file.filename().string())
          : "",
      command_to_carry_weights_over(options));
}

fs::path free_folder_after(const fs::path& train_dir) {
  const std::string stem = in_normal_form(train_dir);
  for (int number = 2;; ++number) {
    fs::path folder = fmt::format("{}-{}", stem == "." ? "run" : stem, number);
    if (!fs::exists(folder)) return folder;
  }
}

}  // namespace

std::unique_ptr<Dataset> in_the_runs_classes(std::unique_ptr<Dataset> dataset,
                                             const TrainOptions& options,
                                             const WeightSource& weight_source,
                                             const Cluster& cluster) {
  for (size_t head = 0; head < dataset->info().targets.size(); ++head) {
    std::vector<std::string> stored;
    if (weight_source.resumed) stored = weight_source.weights->class_names[head];
    broadcast_from_chief(cluster, stored);
    const std::vector<std::string>& names = dataset->info().class_names(head);
    if (stored.empty() || names == stored) continue;
    NameMatch match = match_names(names, stored);
    drop_misread_classes(match.unclaimed, names);
    if (!match.unknown.empty() || !match.unclaimed.empty()) {
      refuse_other_classes(match, options, head);
    }
    // Unnamed classes just get names.
    if (!are_named(stored) && std::ranges::is_sorted(match.ids)) continue;
    dataset = renumbered(std::move(dataset), head, match.ids, stored);
  }
  return dataset;
}

std::unique_ptr<Dataset> with_the_models_classes(std::unique_ptr<Dataset> dataset,
                                                 const Model& model) {
  const int stated = model.file != nullptr ? model.file->classes.value_or(0) : 0;
  const int found = dataset->info().num_classes();
  if (stated == 0 || stated == found) return dataset;
  log_info("{} says num_classes: {}, and the dataset has {}. The model gets {}", model.file->path,
           stated, found, std::max(stated, found));
  if (stated < found) return dataset;
  const std::vector<int> ids = same_classes(dataset->info()).front().of_dataset_class;
  const std::vector<std::string> names = with_unused_classes(dataset->info().class_names(), stated);
  return renumbered(std::move(dataset), /*head=*/0, ids, names);
}

std::unique_ptr<Dataset> in_the_classes_of(const DatasetInfo& training,
                                           std::unique_ptr<Dataset> split) {
  for (size_t head = 0; head < training.targets.size(); ++head) {
    const std::vector<std::string>& trained = training.class_names(head);
    if (split->info().class_names(head) == trained) continue;
    const NameMatch match = match_names(split->info().class_names(head), trained);
    if (!match.unknown.empty()) {
      fail("the split {} has {}, and {} only {}: {}", split->info().split,
           count_of(split->info().num_classes(head), "class"), training.split, trained.size(),
           describe_classes(match.unknown, "not among those"));
    }
    split = renumbered(std::move(split), head, match.ids, trained);
  }
  return split;
}

std::string command_to_carry_weights_over(const TrainOptions& options) {
  const fs::path run = options.train_dir;
  const auto flag = [](std::string_view name, const fs::path& value) {
    return fmt::format(" --{}={}", name, shell_quoted(value.string()));
  };
  std::string command = kProgramName;
  if (is_file(run / kFlagsFile)) command += flag("flagfile", run / kFlagsFile);
  if (const fs::path copy = run / kYamlModel.copy_name; is_file(copy))
    command += flag(kYamlModel.flag, copy);
  const bool has_best = latest_checkpoint(run / kBestFolder).has_value();
  return command + flag("dataset_dir", options.common.dataset.directory) +
         flag("checkpoint_path", has_best ? run / kBestFolder : run) +
         " --checkpoint_exclude_scopes=" + flag("train_dir", free_folder_after(run));
}

}  // namespace tic
