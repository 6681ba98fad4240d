#include "data/datasets/record_dataset.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "data/datasets/classes.h"
#include "data/datasets/record_example.h"
#include "data/datasets/record_index.h"
#include "data/datasets/shard_gaps.h"
#include "data/datasets/splits.h"
#include "io/records/tfrecord.h"

namespace tic {
namespace {

using StatedNames = std::optional<std::vector<std::string>>;

// How to take a record's contents.
struct RecordOptions {
  RecordKeys keys;
  std::optional<RawImageShape> usual_shape;
  bool exif_rotation = false;
};

UnpackedRecord read_example(const IndexedShard& shard, int64_t number,
                            const RecordOptions& options) {
  const Activity activity("fetching record", number);
  const RecordLocation place{shard.path, number};
  Record record;
  try {
    record =
        read_record_even_if_damaged(InputFile(shard.plain_file), shard.entries()[number].offset);
  } catch (const Error& error) {
    fail("{}: {}", place.text(), error.what());
  }
  UnpackedRecord unpacked = unpack_record(record, place, options.keys, options.usual_shape);
  unpacked.example.exif_rotation = options.exif_rotation;
  return unpacked;
}

class RecordDataset final : public Dataset {
 public:
  RecordDataset(DatasetInfo info, std::vector<IndexedShard> shards, std::vector<Classes> classes,
                RecordOptions options)
      : info_(std::move(info)),
        shards_(std::move(shards)),
        classes_(std::move(classes)),
        options_(std::move(options)) {
    for (const IndexedShard& shard : shards_) ends_.push_back(size() + shard.entries().size());
  }

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return ends_.empty() ? 0 : ends_.back(); }

  EncodedExample read(int64_t index) const override {
    const auto [shard, record] = find(index);
    auto [example, stored_labels] = read_example(*shard, record, options_);
    for (size_t head = 0; head < classes_.size(); ++head) {
      const int64_t label = stored_labels[head];
      if (label != shard->entries(head)[record].label) {
        fail("{}: the file has changed since it was indexed. Touch it, and start again",
             location(index));
      }
      if (!classes_[head].contains(label)) classes_[head].refuse(label, location(index));
      example.targets.push_back(label_target(classes_[head].label(label)));
    }
    return std::move(example);
  }

  int64_t label(int64_t index) const override {
    const auto [shard, record] = find(index);
    const int64_t stored = shard->entries()[record].label;
    return stored == kNoLabel ? kUnknownLabel : classes_.front().label(stored);
  }

  std::string location(int64_t index) const override {
    const auto [shard, record] = find(index);
    return RecordLocation{shard->path, record}.text();
  }

  std::string_view file(int64_t index) const override { return find(index).first->path.native(); }

  std::vector<int64_t> shard_sizes() const override {
    std::vector<int64_t> sizes(shards_.size());
    std::adjacent_difference(ends_.begin(), ends_.end(), sizes.begin());
    return sizes;
  }

 private:
  // An example's shard, and its number there.
  std::pair<const IndexedShard*, int64_t> find(int64_t index) const {
    ensure(index >= 0 && index < size(), "an example's index is within the dataset");
    const size_t shard = std::ranges::upper_bound(ends_, index) - ends_.begin();
    return {&shards_[shard], index - (shard == 0 ? 0 : ends_[shard - 1])};
  }

  DatasetInfo info_;
  std::vector<IndexedShard> shards_;
  std::vector<int64_t> ends_;     // How many examples lie in each shard and those before it.
  std::vector<Classes> classes_;  // For each head.
  RecordOptions options_;
};

RecordKeys keys_of(const DatasetOptions& options) {
  return {options.image_key, label_keys(options)};
}

bool is_own_label(const DatasetOptions& options, const std::string& key) {
  return key == options.label_key || (options.label_key.empty() && is_usual_label_key(key));
}

std::vector<IndexedShard> index_split(const DatasetOptions& options,
                                      const std::vector<fs::path>& paths) {
  return index_shards(paths, keys_of(options),
                      options.lists_bad_files ? OnDamage::kKeepWhatCameBefore : OnDamage::kFail);
}

LabelRange label_range(const std::vector<IndexedShard>& shards, size_t head,
                       LabelRange range = {}) {
  for (const IndexedShard& shard : shards) {
    for (const IndexEntry& entry : shard.entries(head)) range.add(entry.label);
  }
  return range;
}

StatedNames stated_names(const DatasetOptions& options, const std::string& key) {
  if (!is_own_label(options, key)) return read_names_for_key(options.directory, key);
  if (StatedNames names = read_class_names(options.directory)) return names;
  return read_names_for_key(options.directory, "label");  // TFDS's.
}

Classes slims_classes(const DatasetOptions& options, const SlimSet& set, const StatedNames& names) {
  const bool names_fit = names && names->size() == set.num_classes;
  if (names && !names_fit) {
    log_warning(
        "labels.txt in {} is ignored: it has {}, but --dataset_name={} has {}. To use it, "
        "drop the flag",
        options.directory, count_of(names->size(), "class"), options.name, set.num_classes);
  }
  return {names_fit ? *names : numbered_names(set.num_classes), ClassSource::kDatasetName,
          options.labels_offset};
}

Classes find_classes(const DatasetOptions& options, const RecordFiles& files,
                     const std::string& key, const StatedNames& names,
                     const FindLabelRange& find_range) {
  const bool is_own = is_own_label(options, key);
  if (is_own && !options.name.empty()) return slims_classes(options, *files.slim, names);
  const int offset = is_own ? options.labels_offset : 0;
  return names ? named_classes(*names, offset, find_range) : counted_classes(find_range(), offset);
}

void check_labels(const std::vector<IndexedShard>& shards, size_t head, const Classes& classes,
                  RecordOptions options) {
  const bool names_the_key = options.keys.labels.size() > 1;
  options.keys = options.keys.of_head(head);
  for (const IndexedShard& shard : shards) {
    for (int64_t record = 0; record < std::ssize(shard.entries()); ++record) {
      const int64_t label = shard.entries(head)[record].label;
      if (label == kNoLabel || classes.contains(label)) continue;
      std::string place =
          with_stored_name(RecordLocation{shard.path, record}.text(),
                           read_example(shard, record, options).example.stored_name);
      const std::string& key = options.keys.labels.front();
      if (names_the_key && !key.empty()) place += ", key " + key;
      classes.refuse(label, place, label_range(shards, head));
    }
  }
}

std::vector<BadFile> find_bad_files(const std::vector<IndexedShard>& shards) {
  std::vector<BadFile> bad_files;
  for (const IndexedShard& shard : shards) {
    const std::string path = shard.path;
    if (!shard.damage.empty()) {
      bad_files.push_back({path, shard.damage});
    } else if (shard.entries().empty()) {
      bad_files.push_back({path, path + " is empty. Copy or convert it again, or remove it"});
    }
  }
  return bad_files;
}

// Whoever chooses shards by a pattern means just those, and `inspect` counts what is there.
void refuse_part_of_split(const DatasetOptions& options, const std::string& split,
                          const fs::path& shard, const std::string& problem) {
  if (is_shard_pattern(split)) return;
  if (options.lists_bad_files) return log_warning("{}", problem);
  const bool has_own_folder = !fs::equivalent(shard.parent_path(), options.directory);
  const bool is_in_names = shard.filename().string().find(split) != std::string::npos;
  fail(
      "{}. To use just the shards that are there, choose them by a pattern: "
      "{}{}={}",
      problem,
      has_own_folder ? "--dataset_dir=" + shell_quoted(shard.parent_path().string()) + " " : "",
      options.split_flag, shell_quoted(is_in_names ? "*" + split + "*" : "*"));
}

void check_series(const DatasetOptions& options, const std::vector<fs::path>& shards,
                  const std::string& split) {
  for (const std::string& gap : find_shard_gaps(shards)) {
    refuse_part_of_split(options, split, shards.front(), gap);
  }
}

// A converter that rounds each shard's share up leaves the last ones empty, but only if there are
// fewer examples than the square of the count of shards.
void check_empty_shards(const DatasetOptions& options, const std::vector<IndexedShard>& shards,
                        const std::string& split, const std::vector<BadFile>& bad_files) {
  size_t examples = 0;
  for (const IndexedShard& shard : shards) examples += shard.entries().size();
  if (bad_files.empty() || examples < shards.size() * shards.size()) return;
  refuse_part_of_split(options, split, bad_files.front().path, bad_files.front().message);
}

void require_examples(const DatasetOptions& options, const RecordFiles& files,
                      const std::string& split, const std::vector<IndexedShard>& shards) {
  if (std::ranges::any_of(shards, [](const auto& shard) { return !shard.entries().empty(); })) {
    return;
  }
  for (const IndexedShard& shard : shards) {
    if (!shard.damage.empty()) fail("{}", shard.damage);
  }
  fail(
      "the split {} has no examples: every file that matches {} is empty. {} holds {}. Copy or "
      "convert the data again",
      split, fill_in_split(files.pattern, split), options.directory,
      describe_contents(options.directory));
}

}  // namespace

std::unique_ptr<Dataset> open_record_dataset(const DatasetOptions& options,
                                             const RecordFiles& files) {
  const SplitChoice choice = choose_split(options, split_names(files.shards), files.pattern);
  const std::string& split = choice.split;
  // Before indexing, which can take minutes, so that these are reported at once.
  const std::vector<std::string> keys = label_keys(options);
  std::vector<StatedNames> names(keys.size());
  for (size_t head = 0; head < keys.size(); ++head) names[head] = stated_names(options, keys[head]);
  check_series(options, files.shards.at(split), split);

  std::vector<IndexedShard> shards = index_split(options, files.shards.at(split));
  require_examples(options, files, split, shards);
  std::vector<BadFile> bad_files = find_bad_files(shards);
  check_empty_shards(options, shards, split, bad_files);
  std::erase_if(shards, [](const IndexedShard& shard) { return shard.entries().empty(); });

  RecordOptions reading{.keys = keys_of(options),
                        .usual_shape = files.slim != nullptr ? files.slim->shape : std::nullopt,
                        .exif_rotation = options.exif_rotation.value_or(false)};
  DatasetInfo info{
      .layout = fmt::format("TFRecords ({})", files.name.empty() ? files.pattern : files.name),
      .channels = reading.usual_shape ? reading.usual_shape->channels : 3,
      .bad_files = std::move(bad_files),
      .folder = fs::current_path()};
  choice.describe_in(info);
  std::vector<Classes> classes;
  for (size_t head = 0; head < keys.size(); ++head) {
    const auto range_of_all_splits = [&] {
      LabelRange range = label_range(shards, head);
      for (const auto& [other, paths] : files.shards) {
        if (other != split) range = label_range(index_split(options, paths), head, range);
      }
      return range;
    };
    classes.push_back(find_classes(options, files, keys[head], names[head], range_of_all_splits));
    check_labels(shards, head, classes.back(), reading);
    info.add_label_target(classes.back().names());
  }
  return std::make_unique<RecordDataset>(std::move(info), std::move(shards), std::move(classes),
                                         std::move(reading));
}

}  // namespace tic
