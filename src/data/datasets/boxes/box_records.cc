#include "data/datasets/boxes/box_records.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/folders.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "data/datasets/boxes/box_dataset.h"
#include "data/datasets/boxes/file_tree.h"
#include "data/datasets/boxes/record_objects.h"
#include "data/datasets/record_reader.h"
#include "data/datasets/shard_checks.h"
#include "io/text/labels.h"

namespace tic {
namespace {

using Shards = std::vector<IndexedShard>;

// Only once a split is read, as many configs name records for evaluation that nobody has made.
[[noreturn]] void refuse_unmatched_pattern(const DatasetOptions& options, bool is_train) {
  fail("--{}={} matches no file in {}, which holds {}. Correct it, or the config's input_path",
       is_train ? "train_records" : "eval_records",
       is_train ? options.train_records : options.eval_records, options.directory,
       describe_contents(options.directory));
}

RecordKeys keys_for_boxes(const DatasetOptions& options) {
  return {options.image_key, {std::string(kObjectsKey)}};
}

// Calls visit(shard, record, its objects) for each record that has them.
template <typename Visit>
void for_each_record(const Shards& shards, const Visit& visit) {
  for (const IndexedShard& shard : shards) {
    const LabelIndex& index = shard.labels.front();
    for (int64_t record = 0; record < shard.size(); ++record) {
      const Activity activity("reading the boxes of record", record);
      visit(shard, record,
            index.is_bad(record) ? RecordObjects() : parse_objects(index.name_of(record)));
    }
  }
}

std::optional<LabelMap> label_map_in(const fs::path& folder) {
  const std::vector<std::string> maps = label_maps_in(folder);
  if (maps.size() > 1) {
    fail("{} has several label maps: {}. Choose one with --label_map_path", folder.string(),
         list_briefly(maps));
  }
  return maps.empty() ? std::nullopt : std::optional(read_label_map(folder / maps.front()));
}

// With no label map, the records of all splits say what each id is called.
LabelMap classes_in_records(const RecordFiles& files, const DatasetOptions& options) {
  std::map<int64_t, std::string> name_of_id;
  std::set<std::string> without_id;
  const auto add = [&](const IndexedShard& shard, int64_t record, const RecordObjects& found) {
    for (const RecordObject& object : found.objects) {
      if (!object.id || object.id < 1 || object.id > kMaxClasses) {
        if (!object.text.empty()) without_id.insert(object.text);
        continue;
      }
      std::string& name = name_of_id[*object.id];
      if (name.empty()) name = object.text;
      if (object.text.empty() || object.text == name) continue;
      fail(R"({}: the id {} is called "{:.200}", and elsewhere "{:.200}". Give a --label_map_path)",
           shard.location(record), *object.id, object.text, name);
    }
  };
  for (const auto& [split, paths] : files.shards) {
    for_each_record(
        index_shards(paths, files.format, keys_for_boxes(options), OnDamage::kKeepWhatCameBefore),
        add);
  }
  LabelMap map{.source = "the records"};
  for (const auto& [id, name] : name_of_id) {
    map.add(static_cast<int32_t>(id), name.empty() ? std::to_string(id) : name);
  }
  for (const std::string& name : without_id) {
    if (!map.class_of_name.contains(name))
      map.add(static_cast<int32_t>(map.names.size()) + 1, name);
  }
  return map;
}

// As in the API, the text decides where there is one.
int32_t class_of(const RecordObject& object, const LabelMap& map, const std::string& location) {
  if (!object.text.empty()) return class_called(object.text, map, location);
  const int64_t id = object.id.value_or(0);
  if (id >= 1 && id <= std::ssize(map.names) && map.is_listed[id - 1]) {
    return static_cast<int32_t>(id - 1);
  }
  fail("{}: the id {} is not in {}, whose ids count from 1. Add it there, or correct the record",
       location, id, map.source);
}

std::vector<AnnotatedPicture> pictures_in(const Shards& shards, const LabelMap& classes) {
  std::vector<AnnotatedPicture> pictures;
  for_each_record(
      shards, [&](const IndexedShard& shard, int64_t record, const RecordObjects& found) {
        AnnotatedPicture& picture = pictures.emplace_back(
            AnnotatedPicture{with_stored_name(shard.location(record), found.name), shard.path});
        if (!found.problem.empty()) picture.problem = picture.location + ": " + found.problem;
        for (const RecordObject& object : found.objects) {
          picture.add(object.box, class_of(object, classes, picture.location));
        }
        picture.location = shard.location(record);  // Reading the record adds its name.
      });
  return pictures;
}

}  // namespace

std::vector<fs::path> records_matching(const std::string& patterns, const fs::path& folder) {
  std::set<fs::path> files;
  for (const std::string& pattern : split_list(patterns)) {
    const fs::path wanted = (folder / pattern).lexically_normal();
    const fs::path parent = wanted.has_parent_path() ? wanted.parent_path() : ".";
    if (!is_folder(parent)) return {};
    std::vector<std::string> names = list_folder(parent).files;
    std::erase_if(names, [&](const std::string& name) {
      return name != wanted.filename() && fnmatch(wanted.filename().c_str(), name.c_str(), 0) != 0;
    });
    if (names.empty()) return {};
    for (const std::string& name : names) files.insert(wanted.parent_path() / name);
  }
  return {files.begin(), files.end()};
}

std::vector<std::string> label_maps_in(const fs::path& folder) {
  std::vector<std::string> maps = list_folder(folder).files;
  std::erase_if(maps, [](const std::string& file) {
    return !to_lower(file).ends_with(".pbtxt") || file == "graph.pbtxt";
  });
  return maps;
}

std::optional<RecordFiles> find_box_records(const DatasetOptions& options) {
  if (options.train_records.empty() && options.eval_records.empty()) {
    return detect_record_files(options.directory, options.split);
  }
  RecordFiles files{.pattern = "--train_records or --eval_records"};
  if (!options.train_records.empty()) {
    files.shards["train"] = records_matching(options.train_records, options.directory);
  }
  if (!options.eval_records.empty()) {
    // A validation split would leave out every picture that is also trained on.
    const bool is_test = options.eval_records == options.train_records ||
                         split_named_in(fs::path(options.eval_records).filename()) == "test";
    files.shards[is_test ? "test" : "validation"] =
        records_matching(options.eval_records, options.directory);
  }
  return files;
}

bool has_only_boxes(const fs::path& shard) {
  const Example first = parse_example(read_record(InputFile(shard), 0).data).value_or(Example());
  return has_objects(first) && std::ranges::none_of(std::views::keys(first), is_usual_label_key);
}

std::unique_ptr<Dataset> open_box_records(const RecordFiles& files, const DatasetOptions& options) {
  std::optional<LabelMap> classes = given_label_map(options);
  if (!classes) classes = label_map_in(options.directory);
  BoxSplit split{"TFRecords (with boxes)",
                 choose_split(options, split_names(files.shards), files.pattern)};
  const std::vector<fs::path>& paths = files.shards.at(split.choice.split);
  if (paths.empty()) refuse_unmatched_pattern(options, split.choice.split == "train");
  check_series(options, paths, split.choice.split);

  const RecordOptions reading{.keys = keys_for_boxes(options),
                              .exif_rotation = options.exif_rotation.value_or(false)};
  Shards shards = index_shards(paths, files.format, reading.keys, on_damage_for(options));
  std::vector<BadFile> bad_files = drop_empty_shards(options, files, split.choice.split, shards);
  if (!classes) classes = classes_in_records(files, options);
  split.class_names = classes->names;
  split.pictures = pictures_in(shards, *classes);

  ShardedRecords records(std::move(shards));
  std::vector<int64_t> shard_sizes = records.shard_sizes();
  return dataset_of_records(std::move(split), std::move(shard_sizes), std::move(bad_files),
                            [records = std::move(records), reading](int64_t index) {
                              const auto [shard, record] = records.find(index);
                              return read_indexed_record(*shard, record, reading);
                            });
}

}  // namespace tic
