#include "data/convert/any_dataset.h"

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/convert/records.h"
#include "data/datasets/choose_levels.h"
#include "data/datasets/idx_dataset.h"
#include "data/datasets/open_dataset.h"
#include "data/datasets/record_layouts.h"
#include "data/datasets/shared_dataset.h"
#include "data/datasets/splits.h"
#include "data/datasets/tar_shards.h"

namespace tic {
namespace {

// Only shards can have splits of other names.
std::vector<std::string> possible_splits(const fs::path& source) {
  if (is_folder(source) && !holds_idx_files(source)) {
    if (const auto files = detect_record_files(source, "train")) return split_names(files->shards);
    if (const auto files = detect_tar_shards(source, "train")) return split_names(files->shards);
  }
  return {"train", "validation", "test"};
}

// Null if there is no such split.
std::unique_ptr<Dataset> open_if_present(const DatasetOptions& options,
                                         const std::vector<Split>& opened) {
  try {
    return open_dataset(options);
  } catch (const MissingSplit&) {
    return nullptr;
  } catch (const Error& error) {
    if (opened.empty()) throw;
    std::vector<std::string> names(opened.size());
    std::ranges::transform(opened, names.begin(), &Split::name);
    fail("{}. To convert without the split {}, add --dataset_split_name={}", error.what(),
         options.split, shell_quoted(join(names, ",")));
  }
}

void check_name_of_split(const std::string& split) {
  if (std::ranges::all_of(split, [](uint8_t letter) { return std::isalnum(letter) != 0; })) return;
  fail(
      "the split \"{}\" cannot be part of a shard's name, which takes letters and digits. Rename "
      "its files, or list other splits in --dataset_split_name",
      split);
}

// The range only places the background of transparent 16-bit pictures, where training would.
void composite_as_training_does(std::vector<Split>& splits) {
  auto training = std::ranges::find(splits, "train", &Split::name);
  if (training == splits.end()) training = splits.begin();
  const LevelMapping levels =
      choose_levels({.composite_alpha = true}, *training->dataset).mapping();
  for (Split& split : splits) split.dataset = with_levels(split.dataset, levels);
}

}  // namespace

Collection read_any_dataset(const ReadContext& context, const fs::path& source) {
  Collection collection{.other_label_keys = split_list(context.options.other_label_keys)};
  check_other_label_keys(collection.other_label_keys);
  DatasetOptions options = context.options.source;
  options.directory = source;
  options.head_labels = collection.other_label_keys;
  options.head_labels.insert(options.head_labels.begin(), "");

  const std::vector<std::string> listed = split_list(options.split);
  for (const std::string& split : listed.empty() ? possible_splits(source) : listed) {
    check_name_of_split(split);
    options.split = split;
    auto dataset =
        listed.empty() ? open_if_present(options, collection.splits) : open_dataset(options);
    if (!dataset) continue;
    const std::string_view canonical = split_called(split);
    std::string name = canonical.empty() ? split : std::string(canonical);
    if (std::ranges::count(collection.splits, name, &Split::name) > 0) {
      fail("two splits would be called {}. List one of them in --dataset_split_name", name);
    }
    collection.splits.push_back(whole_split(std::move(name), std::move(dataset)));
  }
  ensure(!collection.splits.empty(), "a dataset has a split");
  composite_as_training_does(collection.splits);

  const DatasetInfo& info = collection.splits.front().dataset->info();
  for (size_t head = 0; head < info.targets.size(); ++head) {
    collection.class_names.push_back(info.class_names(head));
  }
  return collection;
}

}  // namespace tic
