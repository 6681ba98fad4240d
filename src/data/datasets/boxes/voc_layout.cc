#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>

#include "base/file_failure.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "data/datasets/boxes/box_dataset.h"
#include "data/datasets/boxes/layouts.h"
#include "io/detection/voc.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

struct VocEntry {
  fs::path xml;  // From the top.
  VocAnnotation annotation;
  std::string problem;
};
using VocSplits = std::map<std::string, std::vector<const VocEntry*>>;

std::vector<VocEntry> read_voc_entries(const FileTree& tree) {
  std::vector<VocEntry> entries;
  for (const fs::path& xml : tree.with_ending(".xml")) {
    const Activity activity("reading", xml.native());
    try {
      if (auto found = read_voc_annotation(tree.top / xml)) entries.push_back({xml, *found});
    } catch (const FileFailure&) {
      throw;
    } catch (const Error& error) {
      entries.push_back({.xml = xml, .problem = error.what()});
    }
  }
  return entries;
}

// Main also has a list for each class, such as cat_train.txt, which is no split.
std::vector<fs::path> image_sets_in(const FileTree& tree) {
  std::vector<fs::path> lists = tree.with_ending(".txt");
  std::erase_if(lists, [](const fs::path& list) {
    const std::string name = to_lower(list.stem().string());
    const std::string folder = to_lower(list.parent_path().string());
    return !(folder.ends_with("imagesets/main") || folder.ends_with("imagesets")) ||
           (split_called(name).empty() && name != "trainval");
  });
  return lists;
}

// A name is that of an annotation near the list, as VOC2007 and VOC2012 may lie side by side.
void add_listed(const FileTree& tree, const fs::path& list, const std::vector<VocEntry>& entries,
                std::vector<const VocEntry*>& split) {
  const std::string root = list.native().substr(0, to_lower(list.native()).rfind("imagesets"));
  std::unordered_map<std::string, const VocEntry*> by_stem;
  for (const VocEntry& entry : entries) {
    if (entry.xml.native().starts_with(root)) by_stem[entry.xml.stem()] = &entry;
  }
  std::set<const VocEntry*> listed;
  const fs::path file = tree.top / list;
  for (int number = 0; const std::string& line : split_lines(decode_if_marked(read_file(file)))) {
    ++number;
    const std::string name(trim(line));
    if (name.empty()) continue;
    auto found = by_stem.find(name);
    if (found == by_stem.end()) found = by_stem.find(fs::path(name).stem());
    if (found == by_stem.end()) {
      fail("{}, line {}: there is no {:.200}.xml. Add that, or remove the line", file.string(),
           number, name);
    }
    listed.insert(found->second);
  }
  split.insert(split.end(), listed.begin(), listed.end());
}

std::vector<std::string> names_of_image_sets(const std::vector<fs::path>& lists) {
  std::set<std::string> names;
  for (const fs::path& list : lists) names.insert(to_lower(list.stem().string()));
  if (names.contains("trainval") && names.size() == 1 + names.count("test")) names.insert("train");
  return {names.begin(), names.end()};
}

// Only the chosen split's lists are read, since a test split is often published with no XML.
std::vector<const VocEntry*> listed_entries(const FileTree& tree, const std::string& split,
                                            const std::vector<VocEntry>& entries) {
  const std::vector<fs::path> lists = image_sets_in(tree);
  const auto name_of = [](const fs::path& list) { return to_lower(list.stem().string()); };
  const std::string name = std::ranges::count(lists, split, name_of) > 0 ? split : "trainval";
  std::vector<const VocEntry*> listed;
  for (const fs::path& list : lists) {
    if (name_of(list) == name) add_listed(tree, list, entries, listed);
  }
  return listed;
}

// Finds an annotation's picture by the XML file's own name, or else by its <filename>, which goes
// stale when files are renamed.
class VocPictures {
 public:
  explicit VocPictures(const FileTree& tree) : top_(tree.top) {
    for (const fs::path& picture : tree.pictures()) by_stem_[picture.stem()].push_back(picture);
  }

  void find_for(const VocEntry& entry, AnnotatedPicture& picture) const {
    const fs::path stated = file_name_in(entry.annotation.filename);
    auto found = by_stem_.find(entry.xml.stem());
    if (found == by_stem_.end()) found = by_stem_.find(stated.stem());
    if (found == by_stem_.end()) {
      picture.problem = fmt::format("{}: there is no picture called {} in {}", picture.location,
                                    entry.xml.stem().string(), top_.string());
      return;
    }
    const auto nearness = [&](const fs::path& file) {
      return nearness_of(file, entry.xml, stated);
    };
    const fs::path best = std::ranges::max(found->second, {}, nearness);
    picture.file = top_ / best;
    if (std::ranges::count(found->second, nearness(best), nearness) > 1) {
      picture.problem =
          fmt::format("{}: several pictures could be its own, such as {}. Rename them",
                      picture.location, picture.file);
    }
  }

 private:
  static fs::path file_name_in(const std::string& path) {
    return path.substr(path.find_last_of("/\\") + 1);
  }

  // Masks have their pictures' names too.
  static std::tuple<bool, int64_t, bool, bool> nearness_of(const fs::path& file,
                                                           const fs::path& xml,
                                                           const fs::path& stated) {
    const std::string folder = to_lower(file.parent_path().string());
    const auto is_in_folder = [&](const char* word) {
      return folder.find(word) != std::string::npos;
    };
    const bool is_mask = std::ranges::any_of(std::array{"segment", "mask", "trimap"}, is_in_folder);
    const auto shared_folders = std::ranges::count_if(
        file.parent_path(),
        [&](const fs::path& name) { return std::ranges::count(xml.parent_path(), name) > 0; });
    return {!is_mask, shared_folders, file.parent_path() == xml.parent_path(),
            file.filename() == stated};
  }

  fs::path top_;
  std::unordered_map<std::string, std::vector<fs::path>> by_stem_;
};

// Of all splits, so that they agree.
LabelMap classes_in_voc(const std::vector<VocEntry>& entries) {
  std::set<std::string> names;
  for (const VocEntry& entry : entries) {
    for (const VocObject& object : entry.annotation.objects) names.insert(object.name);
  }
  return map_of_names({names.begin(), names.end()}, "the annotations");
}

AnnotatedPicture picture_of(const VocEntry& entry, const VocPictures& pictures,
                            const LabelMap& classes, const DatasetOptions& options) {
  AnnotatedPicture picture{.location = fs::path(options.directory) / entry.xml,
                           .size = entry.annotation.size};
  pictures.find_for(entry, picture);
  if (!entry.problem.empty()) picture.problem = entry.problem;
  if (!picture.problem.empty()) return picture;
  if (!picture.size) picture.size = size_of_picture(picture.file, options);
  if (!picture.size) return picture;  // Reading it tells why.
  for (const auto& [name, box] : entry.annotation.objects) {
    picture.add(box, class_called(name, classes, picture.location));
  }
  return picture;
}

// Beside folders that are named after splits, other annotations are usually those that the splits
// were copied from.
VocSplits splits_by_folder(const std::vector<VocEntry>& entries) {
  VocSplits splits;
  for (const VocEntry& entry : entries) splits[split_of_path(entry.xml)].push_back(&entry);
  if (!splits.contains("")) return splits;
  if (splits.contains("train")) {
    log_info("Leaving out {}, such as {}, as no folder puts them in a split",
             count_of(splits[""].size(), "annotation"), splits[""].front()->xml.string());
  } else {
    splits["train"] = splits[""];
  }
  splits.erase("");
  return splits;
}

}  // namespace

bool holds_voc(const FileTree& tree) {
  constexpr int64_t kStart = 1024;
  constexpr size_t kFilesTried = 20;
  const std::vector<fs::path> files = tree.with_ending(".xml");
  return std::ranges::any_of(files | std::views::take(kFilesTried), [&](const fs::path& xml) {
    const InputFile file(tree.top / xml);
    std::string start = file.read(0, std::min(file.size(), kStart));
    std::erase(start, '\0');  // Of UTF-16.
    return start.find("<annotation") != std::string::npos;
  });
}

std::unique_ptr<Dataset> open_voc(const FileTree& tree, const DatasetOptions& options) {
  const std::vector<VocEntry> entries = read_voc_entries(tree);
  if (entries.empty()) fail("no XML file in {} is in Pascal VOC's format", options.directory);
  BoxSplit split{.layout = "Pascal VOC"};
  std::vector<const VocEntry*> chosen;
  if (const std::vector<fs::path> lists = image_sets_in(tree); !lists.empty()) {
    split.choice = choose_split(options, names_of_image_sets(lists), "ImageSets/Main/<split>.txt");
    chosen = listed_entries(tree, split.choice.split, entries);
  } else {
    const VocSplits splits = splits_by_folder(entries);
    const bool is_unsplit = splits.size() == 1 && split_of_path(entries.front().xml).empty();
    split.choice = choose_split(options, split_names(splits), "<split>/*.xml", is_unsplit);
    chosen = splits.at(split.choice.split);
  }

  const LabelMap classes = given_label_map(options).value_or(classes_in_voc(entries));
  const VocPictures pictures(tree);
  split.class_names = classes.names;
  split.pictures.reserve(chosen.size());
  for (const VocEntry* entry : chosen) {
    const Activity activity("finding the picture of", entry->xml.native());
    split.pictures.push_back(picture_of(*entry, pictures, classes, options));
  }
  return dataset_of_files(std::move(split), options);
}

}  // namespace tic
