#include "data/datasets/flat_splits.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/file_failure.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/file_list.h"
#include "data/datasets/folder_names.h"
#include "data/datasets/list_files.h"
#include "data/datasets/list_reader.h"
#include "data/datasets/splits.h"

namespace tic {
namespace {

FileList read_single_labels(const fs::path& file, const DatasetOptions& options) {
  FileList list = read_file_list(file, {.image_key = options.image_key, .multi_label = false});
  list.require_one_label_a_row(/*head=*/0);
  return list;
}

// Caffe's train.txt gives the id of each class folder, and its val.txt has only those ids.
std::map<std::string, std::string> folder_of_each_label(const FileList& list,
                                                        const SplitFolder& train) {
  const LabelColumn& labels = list.labels.front();
  std::map<std::string, std::string> folders;
  for (size_t row = 0; row < list.paths.size(); ++row) {
    const std::string& label = labels.values[labels.entries[row]];
    if (folders.contains(label)) continue;
    const fs::path path = list.file.parent_path() / list.paths[row];
    const fs::path within = fs::absolute(path).lexically_normal().lexically_relative(
        fs::absolute(train.path).lexically_normal());
    if (!within.empty() && train.pictures.contains(*within.begin()))
      folders[label] = *within.begin();
  }
  return folders;
}

// Those of one split, since another may write the same numbers otherwise.
std::vector<std::string> names_to_match(const PictureFolders& folders) {
  const auto train = folders.splits.find("train");
  return train != folders.splits.end() ? train->second.class_names() : folders.class_names();
}

SplitFolder sorted_by_list(const fs::path& file, const ListFiles& at_the_top,
                           const DatasetOptions& options, const PictureFolders& folders) {
  const FileList list = read_single_labels(file, options);
  const LabelColumn& labels = list.labels.front();
  std::vector<std::string> names = labels.values;
  std::map<std::string, std::string> folder_of;
  if (at_the_top.contains("train") && folders.splits.contains("train")) {
    folder_of = folder_of_each_label(read_single_labels(at_the_top.at("train"), options),
                                     folders.splits.at("train"));
  }
  if (folder_of.empty()) folder_of = match_whole_numbers(names, names_to_match(folders));
  for (std::string& name : names) {
    if (const auto found = folder_of.find(name); found != folder_of.end()) name = found->second;
  }

  std::set<std::string> known;
  for (const std::string& name : folders.class_names()) known.insert(class_name_key(name));
  const auto is_unknown = [&](const auto& name) { return !known.contains(class_name_key(name)); };
  if (2 * std::ranges::count_if(names, is_unknown) > std::ssize(names)) {
    fail("{} has labels such as \"{}\", which no class folder is called. Write the folders' names",
         file.string(), *std::ranges::find_if(names, is_unknown));
  }
  SplitFolder split{fs::absolute(file).parent_path()};
  for (size_t row = 0; row < list.paths.size(); ++row) {
    split.pictures[names[labels.entries[row]]].add(list.paths[row]);
  }
  return split;
}

}  // namespace

void label_flat_splits(const DatasetOptions& options, PictureFolders& folders) {
  const fs::path directory = options.directory;
  for (const std::string& name : std::vector(folders.others)) {
    const std::string split(split_in_name(name).split);
    if (split.empty() || find_split(split, split_names(folders.splits))) continue;
    try {
      const ListFiles at_the_top = lists_named_after_splits(directory);
      std::optional<fs::path> file = list_inside(directory / name);
      if (!file && at_the_top.contains(split)) file = at_the_top.at(split);
      if (!file) continue;
      SplitFolder labelled = sorted_by_list(*file, at_the_top, options, folders);
      folders.splits[split] = std::move(labelled);
      std::erase(folders.others, name);
    } catch (const FileFailure&) {
      throw;
    } catch (const Error& error) {
      // Competitions publish test lists with no labels, and no flaw should stop the other splits.
      if (split_in_name(options.split).split == split && split != "test") throw;
      log_info("Leaving the split {} out: {}", split, error.what());
    }
  }
}

}  // namespace tic
