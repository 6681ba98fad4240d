#include "data/datasets/record_dataset.h"

#include <algorithm>
#include <numeric>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/classes.h"
#include "data/datasets/label_reading.h"
#include "data/datasets/record_example.h"
#include "data/datasets/record_index.h"
#include "data/datasets/record_reader.h"
#include "data/datasets/shard_checks.h"
#include "data/datasets/splits.h"
#include "data/datasets/tar_shards.h"

namespace tic {
namespace {

struct RecordHead {
  LabelReading reading;
  Classes classes;

  std::vector<int32_t> ids(const IndexedShard& shard, int64_t record) const {
    std::vector<int32_t> ids;
    for (const int64_t stored : reading.ids(shard, record)) {
      ids.push_back(static_cast<int32_t>(classes.label(stored)));
    }
    return ids;
  }
};

class RecordDataset final : public Dataset {
 public:
  RecordDataset(DatasetInfo info, std::vector<IndexedShard> shards, std::vector<RecordHead> heads,
                RecordOptions options)
      : info_(std::move(info)),
        records_(std::move(shards)),
        heads_(std::move(heads)),
        options_(std::move(options)) {}

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return records_.size(); }

  EncodedExample read(int64_t index) const override {
    const auto [shard, record] = records_.find(index);
    EncodedExample example = read_indexed_record(*shard, record, options_);
    for (size_t head = 0; head < heads_.size(); ++head) {
      std::vector<int32_t> ids = heads_[head].ids(*shard, record);
      if (const TargetInfo& target = info_.targets[head]; target.is_multi_label) {
        example.targets.push_back(tags_target(std::move(ids), target.type.shape[0]));
      } else if (ids.size() == 1) {
        example.targets.push_back(label_target(ids.front()));
      } else {
        throw BadExample(fmt::format(
            "{}: the record has {}, and not one. If they are tags, train with --multi_label=true",
            with_stored_name(location(index), example.stored_name), count_of(ids.size(), "label")));
      }
    }
    return example;
  }

  int64_t label(int64_t index) const override {
    const std::vector<int32_t> ids = tags(index);
    return ids.empty() ? kUnknownLabel : ids.front();
  }

  std::vector<int32_t> tags(int64_t index) const override {
    const auto [shard, record] = records_.find(index);
    std::vector<int32_t> ids = heads_.front().ids(*shard, record);
    if (ids.size() > 1 && !info_.targets.front().is_multi_label) ids.clear();  // A bad example.
    return ids;
  }

  std::string location(int64_t index) const override {
    const auto [shard, record] = records_.find(index);
    return shard->location(record);
  }

  std::string_view file(int64_t index) const override {
    return records_.find(index).first->path.native();
  }

  std::vector<int64_t> shard_sizes() const override { return records_.shard_sizes(); }

 private:
  DatasetInfo info_;
  ShardedRecords records_;
  std::vector<RecordHead> heads_;
  RecordOptions options_;
};

RecordKeys keys_of(const DatasetOptions& options) {
  return {options.image_key, label_keys(options)};
}

bool is_own_label(const DatasetOptions& options, const std::string& key) {
  return key == options.label_key || (options.label_key.empty() && is_usual_label_key(key));
}

// The split that is opened, and as much of the others as it takes for all to be read alike.
class SplitIndexes {
 public:
  SplitIndexes(const DatasetOptions& options, const RecordFiles& files, std::string split)
      : options_(options), files_(files), split_(std::move(split)) {
    splits_[split_] = index(files.shards.at(split_), on_damage_for(options));
  }

  std::vector<IndexedShard>& own() { return splits_.at(split_); }
  const IndexedSplits& so_far() const { return splits_; }

  // May take minutes. A test split may well have no labels.
  const IndexedSplits& all() {
    for (const auto& [split, paths] : files_.shards) {
      if (split == split_ || has_all_) continue;
      splits_[split] = index(paths, OnDamage::kKeepWhatCameBefore);
      for (const IndexedShard& shard : splits_[split]) {
        if (shard.damage.empty() || shard.is_unlabelled || options_.lists_bad_files) continue;
        fail("{}", shard.damage);
      }
    }
    has_all_ = true;
    return splits_;
  }

  // With the first shards of the others, which spares reading all of ImageNet to evaluate.
  const IndexedSplits& sampled() {
    constexpr uintmax_t kBytesOfEachSplit = uintmax_t{512} << 20;
    for (const auto& [split, paths] : files_.shards) {
      if (splits_.contains(split)) continue;
      std::vector<fs::path> first;
      uintmax_t bytes = 0;
      for (const fs::path& path : paths) {
        std::error_code error;
        bytes += fs::file_size(path, error);
        if (error || bytes > kBytesOfEachSplit) break;
        first.push_back(path);
      }
      splits_[split] = index(first, OnDamage::kKeepWhatCameBefore);
    }
    return splits_;
  }

 private:
  std::vector<IndexedShard> index(const std::vector<fs::path>& paths, OnDamage on_damage) const {
    return index_shards(paths, files_.format, keys_of(options_), on_damage);
  }

  const DatasetOptions& options_;
  const RecordFiles& files_;
  std::string split_;
  IndexedSplits splits_;
  bool has_all_ = false;
};

LabelRange label_range(const std::vector<IndexedShard>& shards, const LabelReading& reading,
                       LabelRange range = {}) {
  if (reading.vector_length() > 0) return {.lowest = 0, .highest = reading.vector_length() - 1};
  for (const IndexedShard& shard : shards) {
    for (int64_t record = 0; record < shard.size(); ++record) {
      for (const int64_t id : reading.ids(shard, record)) range.add(id);
    }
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
        "give --dataset_name= with no value",
        options.directory, count_of(names->size(), "class"), options.name, set.num_classes);
  }
  return {names_fit ? *names : numbered_names(set.num_classes), ClassSource::kDatasetName,
          options.labels_offset};
}

bool has_zeros_and_ones(const std::vector<IndexedShard>& shards, size_t head) {
  const auto is_vector = [](LabelIndex::Entry entry) { return entry.vector_length > 0; };
  return std::ranges::any_of(shards, [&](const IndexedShard& shard) {
    return std::ranges::any_of(shard.labels[head].entries, is_vector);
  });
}

RecordHead read_head(const DatasetOptions& options, const RecordFiles& files,
                     const std::string& split, size_t head, const StatedNames& names,
                     SplitIndexes& indexes) {
  const bool is_own = is_own_label(options, label_keys(options)[head]);
  const bool is_slims = is_own && !options.name.empty() && files.slim != nullptr;
  const std::optional<bool> multi_label = multi_label_of(options, head);
  if (!names && !is_slims) {
    indexes.all();
  } else if (!multi_label || has_zeros_and_ones(indexes.own(), head)) {
    indexes.sampled();
  }
  const LabelReading reading(indexes.so_far(), split, head, multi_label, names);
  if (is_slims) return {reading, slims_classes(options, *files.slim, names)};

  const int offset = is_own ? options.labels_offset : 0;
  if (!reading.names().empty()) return {reading, {reading.names(), ClassSource::kData, offset}};
  const auto find_range = [&] {
    LabelRange range;
    for (const auto& [name, shards] : indexes.all()) range = label_range(shards, reading, range);
    return range;
  };
  return {reading, names ? named_classes(*names, offset, find_range)
                         : counted_classes(find_range(), offset)};
}

// For messages. A record that another head finds bad goes without its name.
std::string named_location(const IndexedShard& shard, int64_t record,
                           const RecordOptions& options) {
  try {
    return with_stored_name(shard.location(record),
                            read_indexed_record(shard, record, options).stored_name);
  } catch (const BadExample&) {
    return shard.location(record);
  }
}

// Returns the most labels that a record has.
int64_t check_labels(const std::vector<IndexedShard>& shards, const RecordHead& head,
                     const std::string& key, const RecordOptions& options) {
  int64_t most = 0;
  for (const IndexedShard& shard : shards) {
    for (int64_t record = 0; record < shard.size(); ++record) {
      const std::vector<int64_t> ids = head.reading.ids(shard, record);
      most = std::max<int64_t>(most, std::ssize(ids));
      for (const int64_t id : ids) {
        if (head.classes.contains(id)) continue;
        std::string place = named_location(shard, record, options);
        if (options.keys.labels.size() > 1 && !key.empty()) place += ", key " + key;
        head.classes.refuse(id, place, label_range(shards, head.reading));
      }
    }
  }
  return most;
}

// `is_whole` is false for a shard that was chosen from its folder.
std::unique_ptr<Dataset> open_shards(const DatasetOptions& options, const RecordFiles& files,
                                     bool is_whole) {
  const SplitChoice choice = choose_split(options, split_names(files.shards), files.pattern);
  const std::string& split = choice.split;
  // Before indexing, which can take minutes, so that these are reported at once.
  const std::vector<std::string> keys = label_keys(options);
  std::vector<StatedNames> names(keys.size());
  for (size_t head = 0; head < keys.size(); ++head) names[head] = stated_names(options, keys[head]);
  if (is_whole) check_series(options, files.shards.at(split), split);

  SplitIndexes indexes(options, files, split);
  std::vector<IndexedShard>& shards = indexes.own();
  std::vector<BadFile> bad_files = drop_empty_shards(options, files, split, shards);

  // A tar holds people's files as they were, so its photos are turned as loose ones are.
  const bool is_tar = files.format == ShardFormat::kWebDataset;
  RecordOptions reading{.format = files.format,
                        .keys = keys_of(options),
                        .usual_shape = files.slim != nullptr ? files.slim->shape : std::nullopt,
                        .exif_rotation = options.exif_rotation.value_or(is_tar)};
  DatasetInfo info{.layout = fmt::format("{} ({})", is_tar ? "WebDataset" : "TFRecords",
                                         files.name.empty() ? files.pattern : files.name),
                   .channels = reading.usual_shape ? reading.usual_shape->channels : 3,
                   .bad_files = std::move(bad_files),
                   .folder = fs::current_path()};
  choice.describe_in(info);
  std::vector<RecordHead> heads;
  for (size_t k = 0; k < keys.size(); ++k) {
    const RecordHead& head =
        heads.emplace_back(read_head(options, files, split, k, names[k], indexes));
    const int64_t most_labels = check_labels(shards, head, keys[k], reading);
    if (head.reading.is_multi_label()) {
      info.add_tags_target(head.classes.names(), std::max<int64_t>(most_labels, 1));
    } else {
      info.add_label_target(head.classes.names());
    }
  }
  return std::make_unique<RecordDataset>(std::move(info), std::move(shards), std::move(heads),
                                         std::move(reading));
}

}  // namespace

std::unique_ptr<Dataset> open_record_dataset(const DatasetOptions& options,
                                             const RecordFiles& files) {
  return open_shards(options, files, /*is_whole=*/true);
}

std::unique_ptr<Dataset> open_named_records(const DatasetOptions& options) {
  return open_record_dataset(options,
                             find_named_records(options.directory, options.name, options.split));
}

std::unique_ptr<Dataset> open_tar_shards(const DatasetOptions& options) {
  const std::optional<RecordFiles> files = detect_tar_shards(options.directory, options.split);
  if (!files) return nullptr;
  if (is_folder(options.directory)) return open_record_dataset(options, *files);
  DatasetOptions in_its_folder = options;
  in_its_folder.directory = fs::absolute(options.directory).parent_path();
  return open_shards(in_its_folder, *files, /*is_whole=*/false);
}

}  // namespace tic
