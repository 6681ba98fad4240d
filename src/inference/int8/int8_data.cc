#include "inference/int8/int8_data.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/folders.h"
#include "base/random.h"
#include "data/datasets/shared_dataset.h"
#include "data/datasets/splits.h"
#include "inference/picture_list.h"
#include "inference/scored_split.h"
#include "io/pictures/picture_names.h"

namespace tic {
namespace {

// One from each of `count` equal stretches, so that classes which are stored in turn all show.
Indices spread_over(const Indices& all, int64_t count) {
  Random random(stable_hash("calibration"));
  const int64_t size = std::ssize(all);
  count = std::min(count, size);
  Indices chosen;
  for (int64_t k = 0; k < count; ++k) {
    const int64_t first = k * size / count;
    chosen.push_back(all[first + random.below((k + 1) * size / count - first)]);
  }
  return chosen;
}

Indices examples_not_in(const Dataset& other, const Dataset& dataset) {
  std::set<std::string> taken;
  for (const int64_t index : all_indices(other)) taken.insert(other.location(index));
  Indices rest = all_indices(dataset);
  std::erase_if(rest, [&](int64_t index) { return taken.contains(dataset.location(index)); });
  return rest;
}

bool has_loose_pictures(const fs::path& folder) {
  return is_folder(folder) && std::ranges::any_of(list_folder(folder).files, is_named_as_picture);
}

std::unique_ptr<Dataset> open_training_pictures(const Pretrained& pretrained,
                                                CommonOptions options) {
  const std::string& folder = options.dataset.directory;
  if (folder.empty()) {
    fail_usage(
        "--quantize=int8 measures the activations on pictures like those that the model will see. "
        "Give --dataset_dir: a dataset, or a folder of such pictures");
  }
  options.dataset.split = "train";
  try {
    return open_split_to_score(pretrained, options, Cluster()).dataset;
  } catch (const Error& error) {
    if (dynamic_cast<const MissingDataset*>(&error) == nullptr || !has_loose_pictures(folder)) {
      throw Error(error.status(),
                  fmt::format("--quantize=int8 calibrates on the split train of --dataset_dir: {}",
                              error.what()));
    }
  }
  return with_levels(open_picture_files(list_pictures({folder}).files,
                                        options.dataset.exif_rotation.value_or(true)),
                     options.levels.mapping());
}

std::unique_ptr<Dataset> open_validation_or_test(const Pretrained& pretrained,
                                                 CommonOptions options) {
  if (options.dataset.directory.empty()) fail("there is no --dataset_dir");
  try {
    return open_split_to_score(pretrained, options, Cluster()).dataset;
  } catch (const MissingSplit&) {
    if (options.dataset.split != "validation") throw;
  }
  options.dataset.split.clear();
  return open_split_to_score(pretrained, options, Cluster()).dataset;
}

}  // namespace

Int8Data open_int8_data(const Pretrained& pretrained, const CommonOptions& options,
                        int64_t calibration_examples) {
  Int8Data data;
  try {
    data.scored = open_validation_or_test(pretrained, options);
  } catch (const Error& error) {
    data.why_unscored = error.what();
  }
  if (calibration_examples == 0) return data;

  const std::shared_ptr<const Dataset> training = open_training_pictures(pretrained, options);
  const Indices unscored =
      data.scored != nullptr ? examples_not_in(*data.scored, *training) : all_indices(*training);
  if (!unscored.empty()) {
    data.calibration = subset_of(training, spread_over(unscored, calibration_examples), "train");
    return data;
  }

  // A set with no splits, which the run has not trained on.
  const int64_t half = (training->size() + 1) / 2;
  data.calibration = subset_of(
      training, spread_over(all_indices(*training), std::min(calibration_examples, half)), "train");
  const Indices rest = examples_not_in(*data.calibration, *data.scored);
  if (rest.empty()) return {data.calibration, nullptr, "its one picture was calibrated on"};
  data.scored = subset_of(data.scored, rest, data.scored->info().split);
  return data;
}

}  // namespace tic
