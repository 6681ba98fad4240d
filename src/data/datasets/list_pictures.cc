#include "data/datasets/list_pictures.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/process/activity.h"

namespace tic {
namespace {

using StartsBySplit = std::map<std::string_view, PathStart>;

std::map<std::string_view, std::vector<std::string>> first_cells_by_split(const FileList& list) {
  std::map<std::string_view, std::vector<std::string>> cells;
  for (size_t row = 0; row < list.paths.size(); ++row) {
    std::vector<std::string>& first = cells[list.split_of(row)];
    if (first.size() < kFilesLookedFor) first.emplace_back(list.paths[row]);
  }
  return cells;
}

bool is_listed_for_training(const FileList& list, const std::vector<std::string>& cells) {
  for (size_t row = 0; row < list.paths.size(); ++row) {
    if (list.split_of(row) == "train" && std::ranges::count(cells, list.paths[row]) > 0)
      return true;
  }
  return false;
}

[[noreturn]] void refuse_two_folders(const FileList& list, const std::string& cell,
                                     const std::string& one, const std::string& other) {
  fail("{}: {} and the pictures after it are both in {} and in {}. Write the folder in each path",
       list.file.string(), cell, one, other);
}

StartsBySplit locate_splits(const FileList& list, ListPaths& paths) {
  StartsBySplit starts;
  const auto first_cells = first_cells_by_split(list);
  for (const auto& [split, cells] : first_cells) {
    const LocatedPaths located = paths.locate(cells, split);
    const std::string& folder = located.start.folder;
    if (!located.rival.empty()) refuse_two_folders(list, cells.front(), folder, located.rival);
    if (!folder.empty()) {
      log_info("The {}{}pictures of {} are taken from {}", split, split.empty() ? "" : " ",
               list.file.string(), folder);
    }
    starts.emplace(split, located.start);
  }
  if (!starts.contains("train")) return starts;

  // A split may have been carved out of train/, beside a test/ whose files have the same names.
  const PathStart& training = starts.at("train");
  const auto is_there = [&](const std::string& cell) {
    return paths.path_of(cell, training).exists;
  };
  for (const auto& [split, cells] : first_cells) {
    const std::string& folder = starts.at(split).folder;
    if (folder == training.folder) continue;
    if (std::ranges::all_of(cells, is_there) && !is_listed_for_training(list, cells)) {
      refuse_two_folders(list, cells.front(), folder, training.folder);
    }
  }
  return starts;
}

// One mistake in the paths would otherwise come out as thousands of bad examples.
void require_pictures(const FileList& list) {
  if (list.paths.empty()) fail("{} lists no pictures. Add a row for each", list.file.string());
  const auto path_of = [&](size_t row) { return list.file.parent_path() / list.paths[row]; };
  for (size_t row = 0; row < std::min(list.paths.size(), kFilesLookedFor); ++row) {
    if (is_file(path_of(row))) return;
  }
  fail(
      "{}: there is no file {}, nor any of those on the next rows. Write each path from the "
      "list's folder, or from the root",
      list.location(0), path_of(0).string());
}

}  // namespace

void find_listed_pictures(FileList& list, ListPaths& paths) {
  const StartsBySplit starts = locate_splits(list, paths);
  NameList files;
  for (size_t row = 0; row < list.paths.size(); ++row) {
    mark_progress();
    const FoundPath found =
        paths.path_of(std::string(list.paths[row]), starts.at(list.split_of(row)));
    if (!found.rival.empty()) {
      fail("{}: {} may mean {} or {}. Write the file's exact name", list.location(row),
           list.paths[row], found.path, found.rival);
    }
    files.add(found.path);
  }
  list.paths = std::move(files);
  require_pictures(list);
}

}  // namespace tic
