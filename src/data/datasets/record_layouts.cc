#include "data/datasets/record_layouts.h"

#include <fnmatch.h>

#include <algorithm>
#include <iterator>
#include <regex>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/named.h"
#include "base/text.h"
#include "data/datasets/shard_names.h"
#include "data/datasets/splits.h"

namespace tic {
namespace {

using Names = std::vector<std::string>;
using Sets = std::map<std::string, RecordFiles>;  // By pattern.

constexpr SlimSet kSlimSets[] = {
    {"cifar10", "cifar10_<split>.tfrecord", 10, RawImageShape{32, 32, 3}},
    {"flowers", "flowers_<split>_*.tfrecord", 5},
    {"imagenet", "<split>-*", 1001},
    {"mnist", "mnist_<split>.tfrecord", 10, RawImageShape{28, 28, 1}},
    {"visualwakewords", "<split>.record-*", 2},
};

const SlimSet* slim_set_called(std::string_view name) {
  const SlimSet* set = std::ranges::find(kSlimSets, name, &SlimSet::name);
  return set == std::end(kSlimSets) ? nullptr : set;
}

struct Grouping {
  Sets sets;
  Names others;  // Whose names do not parse.
};

Grouping group_files(const fs::path& folder, const Names& files,
                     std::optional<ShardName> (*parse)(const std::string&)) {
  Grouping grouping;
  for (const std::string& file : files) {
    const std::optional<ShardName> name = parse(file);
    if (!name) {
      grouping.others.push_back(file);
      continue;
    }
    grouping.sets.try_emplace(name->pattern,
                              RecordFiles{name->set, name->pattern, slim_set_called(name->set)});
    grouping.sets[name->pattern].shards[name->split].push_back(folder / file);
  }
  return grouping;
}

// Otherwise what Slim's patterns took for a split is part of a name, as in train_data.tfrecord.
bool has_usual_or_wanted_split(const Sets& sets, const std::string& wanted) {
  return std::ranges::any_of(sets, [&](const auto& set) {
    const auto& shards = set.second.shards;
    return shards.contains(wanted) || std::ranges::any_of(split_names(shards), is_usual_split);
  });
}

// One set may have one split in shards and another in a single file.
RecordFiles merge(const fs::path& folder, const Sets& sets) {
  RecordFiles merged = sets.begin()->second;
  for (const auto& [pattern, set] : sets) {
    if (pattern == merged.pattern) continue;
    const auto is_taken = [&](const auto& split) { return merged.shards.contains(split.first); };
    if (set.name != merged.name || std::ranges::any_of(set.shards, is_taken)) {
      fail(
          "{} holds more than one dataset: {} and {}. Give each its own folder, choose one "
          "with --dataset_name, or choose files with --dataset_split_name='*train*'",
          folder.string(), merged.pattern, pattern);
    }
    merged.shards.insert(set.shards.begin(), set.shards.end());
  }
  return merged;
}

// A file that has the split's word but not its pattern may be more of the split, or an old copy.
void refuse_strays_of_split(const fs::path& folder, const Names& strays, const RecordFiles& set,
                            const std::string& wanted) {
  const std::optional<std::string> split = find_split(wanted, split_names(set.shards));
  if (!split) return;
  for (const std::string& file : strays) {
    const std::optional<ShardName> name = parse_free_name(file);
    if (!name || name->split != *split) continue;
    fail(
        "{} is named after the split {}, but not as {} like the other shards. Rename it, move it "
        "away, or choose files with --dataset_split_name='*{}*'",
        (folder / file).string(), *split, set.pattern, *split);
  }
}

// Training on such a file would make its score worthless.
void refuse_held_out_shards(const fs::path& folder, const Names& files) {
  static const std::regex word(
      "(^|[^a-z])(eval|evaluation|validate|dev|h[oe]ld[-_]?out)([^a-z]|$)");
  const auto has_word = [](const auto& file) { return std::regex_search(to_lower(file), word); };
  const auto found = std::ranges::find_if(files, has_word);
  if (found == files.end() || std::ranges::all_of(files, has_word)) return;
  fail(
      "no file in {} is named after the split train, and {} seems not to be for training. Put "
      "train and validation in the files' names, or choose files with a pattern, as in "
      "--dataset_split_name='part*'",
      folder.string(), *found);
}

// Files that follow no pattern make further splits, if they are named after the set.
void add_other_splits(const fs::path& folder, const Names& files, const std::string& wanted,
                      RecordFiles& set) {
  refuse_strays_of_split(folder, files, set, wanted);
  const Names taken = split_names(set.shards);
  Names left_out;
  for (const std::string& file : files) {
    const std::optional<ShardName> name = parse_free_name(file);
    const std::string split =
        name && name->set == set.name ? name->split : words_after(set.name, file);
    if (split.empty() || std::ranges::count(taken, split) > 0) {
      left_out.push_back(file);
    } else {
      set.shards[split].push_back(folder / file);
    }
  }
  if (left_out.empty()) return;
  log_warning("{} is read as {}, which leaves out {}", folder.string(), set.pattern,
              list_briefly(left_out));
}

RecordFiles as_one_split(const fs::path& folder, const Names& files, const std::string& split) {
  RecordFiles set{.pattern = "*<split>*"};
  for (const std::string& file : files) set.shards[split].push_back(folder / file);
  return set;
}

// For files none of which is named after a usual split.
RecordFiles as_train_or_by_name(const fs::path& folder, const Names& files,
                                const std::string& wanted) {
  if (wanted != "train") {
    RecordFiles set{.pattern = "*<split>*"};
    add_other_splits(folder, files, wanted, set);
    if (!set.shards.empty()) return set;
  }
  refuse_held_out_shards(folder, files);
  log_warning("No file in {} is named after a split, so all are taken as train: {}",
              folder.string(), list_briefly(files));
  return as_one_split(folder, files, "train");
}

std::optional<RecordFiles> detect_in_split_folders(const fs::path& folder, ListShards list) {
  RecordFiles set{.pattern = "<split>/*"};
  for (const std::string& inner : list_folder(folder).folders) {
    if (!is_usual_split(to_lower(inner))) continue;
    for (const std::string& file : list(folder / inner)) {
      set.shards[to_lower(inner)].push_back(folder / inner / file);
    }
  }
  if (set.shards.empty()) return std::nullopt;
  return set;
}

Names files_matching(const std::string& pattern, Names files) {
  if (pattern.find_first_of("*?[") == std::string::npos) return {};
  std::erase_if(files, [&](auto& file) { return fnmatch(pattern.c_str(), file.c_str(), 0) != 0; });
  return files;
}

// Slim's users copy flowers.py, whose pattern is <name>_<split>_*.tfrecord, or mnist.py.
RecordFiles find_own_set(const fs::path& folder, const std::string& name,
                         const std::string& split) {
  const Names files = list_shards(folder);
  Names known = names_of(kSlimSets);
  Names own;
  for (const std::string& file : files) {
    const std::optional<ShardName> parsed = parse_slim_name(file);
    if (!parsed || parsed->set.empty()) continue;
    if (parsed->set == name) own.push_back(file);
    if (std::ranges::count(known, parsed->set) == 0) known.push_back(parsed->set);
  }
  if (own.empty()) {
    const std::optional<std::string> guess = nearest(name, known);
    fail_usage(
        "--dataset_name={0} is not known, and {1} has no {0}_<split>_*.tfrecord.{2} Drop the flag "
        "to detect the layout, or choose from: {3}",
        name, folder.string(), guess ? fmt::format(" Did you mean {}?", *guess) : "",
        list_briefly(known));
  }
  if (const Names chosen = files_matching(split, own); !chosen.empty()) {
    return as_one_split(folder, chosen, split);
  }
  return merge(folder, group_files(folder, own, parse_slim_name).sets);
}

}  // namespace

const SlimSet& find_slim_set(std::string_view name) {
  return find_named(kSlimSets, name, "dataset_name");
}

std::optional<RecordFiles> find_record_files(const fs::path& folder, const SlimSet& set) {
  const Sets sets = group_files(folder, list_shards(folder), parse_slim_name).sets;
  const auto found = sets.find(std::string(set.pattern));
  if (found == sets.end()) return std::nullopt;
  return RecordFiles{std::string(set.name), found->first, &set, found->second.shards};
}

RecordFiles find_named_records(const fs::path& folder, const std::string& name,
                               const std::string& split) {
  const SlimSet* set = slim_set_called(name);
  if (set == nullptr) return find_own_set(folder, name, split);
  std::optional<RecordFiles> files = is_shard_pattern(split) ? detect_record_files(folder, split)
                                                             : find_record_files(folder, *set);
  if (!files) {
    fail(
        "--dataset_name={} means TFRecords named {}, and {} has none. It holds {}. Drop "
        "--dataset_name to detect class folders, idx files or other TFRecords",
        set->name, set->pattern, folder.string(), describe_contents(folder));
  }
  files->slim = set;
  return *files;
}

std::optional<RecordFiles> detect_record_files(const fs::path& folder, const std::string& split) {
  return group_into_splits(folder, split, list_shards);
}

std::optional<RecordFiles> group_into_splits(const fs::path& folder, const std::string& split,
                                             ListShards list) {
  const Names files = list(folder);
  if (files.empty()) return detect_in_split_folders(folder, list);
  if (const Names chosen = files_matching(split, files); !chosen.empty()) {
    return as_one_split(folder, chosen, split);
  }

  Grouping grouping = group_files(folder, files, parse_slim_name);
  if (!has_usual_or_wanted_split(grouping.sets, split)) {
    grouping = group_files(folder, files, parse_free_name);
  }
  if (grouping.sets.empty()) return as_train_or_by_name(folder, files, split);
  RecordFiles set = merge(folder, grouping.sets);
  add_other_splits(folder, grouping.others, split, set);
  return set;
}

}  // namespace tic
