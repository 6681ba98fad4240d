#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/file_failure.h"
#include "base/folders.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "data/datasets/boxes/box_dataset.h"
#include "data/datasets/boxes/layouts.h"
#include "data/datasets/classes.h"
#include "data/datasets/pictures.h"
#include "io/detection/yolo.h"
#include "io/text/labels.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

using PicturesBySplit = std::map<std::string, std::vector<std::string>>;

// Under labels/ in place of the last images/, or else beside the picture.
std::optional<fs::path> label_file_of(const fs::path& picture) {
  const fs::path beside = fs::path(picture).replace_extension(".txt");
  std::string apart = "/" + beside.string();
  if (const size_t place = to_lower(apart).rfind("/images/"); place != std::string::npos) {
    apart.replace(place, std::string_view("/images/").size(), "/labels/");
    if (is_file(apart.substr(1))) return apart.substr(1);
  }
  return is_file(beside) ? std::optional(beside) : std::nullopt;
}

struct DescribedSet {
  fs::path file;
  YoloDescription description;
};

std::optional<DescribedSet> find_description(const FileTree& tree) {
  std::optional<DescribedSet> found;
  for (const char* ending : {".yaml", ".yml"}) {
    for (const fs::path& name : tree.with_ending(ending)) {
      if (name.has_parent_path()) continue;
      std::optional<YoloDescription> description = read_yolo_description(tree.top / name);
      if (!description) continue;
      if (found) {
        fail("both {} and {} describe a dataset. Give one of them as --dataset_dir",
             found->file.string(), (tree.top / name).string());
      }
      found = {tree.top / name, std::move(*description)};
    }
  }
  return found;
}

// Its paths are often those of another machine, or start one folder too high. So their first
// folders are dropped until what is left is here.
std::optional<fs::path> find_place(std::string path, const std::vector<fs::path>& bases) {
  std::ranges::replace(path, '\\', '/');
  for (size_t start = 0; start < path.size(); start = path.find('/', start) + 1) {
    for (const fs::path& base : bases) {
      fs::path place = (base / path.substr(start)).lexically_normal();
      if (is_folder(place) || is_file(place)) return place;
    }
    if (path.find('/', start) == std::string::npos) break;
  }
  return std::nullopt;
}

std::vector<std::string> pictures_in_list(const fs::path& list, const fs::path& top) {
  std::vector<std::string> pictures;
  for (const std::string& line : split_lines(decode_if_marked(read_file(list)))) {
    const std::string path(trim(line));
    if (path.empty()) continue;
    pictures.push_back(find_place(path, {list.parent_path(), top}).value_or(top / path));
  }
  return pictures;
}

// The folder that is here wins over the one that `path` names, which may be the original of a copy.
std::vector<std::string> described_pictures(const DescribedSet& set, const std::string& split) {
  const fs::path top = set.file.parent_path();
  std::vector<std::string> pictures;
  for (const std::string& entry : set.description.splits.at(split)) {
    const std::string inside = entry.starts_with("../") ? entry.substr(3) : entry;
    std::optional<fs::path> place = find_place(inside, {top, top / set.description.root});
    if (!place) place = find_place(entry, {top});
    if (!place) {
      fail("{}: {} is {}, which is not there. Correct it", set.file.string(), split, entry);
    }
    std::ranges::move(is_folder(*place) ? find_pictures(*place) : pictures_in_list(*place, top),
                      std::back_inserter(pictures));
  }
  return pictures;
}

// A picture with no label file has no objects, but only in a folder where others have one.
PicturesBySplit labelled_pictures(const FileTree& tree) {
  const std::vector<fs::path> pictures = tree.pictures();
  std::set<fs::path> labelled_folders;
  for (const fs::path& picture : pictures) {
    if (labelled_folders.contains(picture.parent_path())) continue;
    if (label_file_of(tree.top / picture)) labelled_folders.insert(picture.parent_path());
  }
  PicturesBySplit splits;
  for (const fs::path& picture : pictures) {
    if (!labelled_folders.contains(picture.parent_path())) continue;
    splits[split_of_path(picture)].push_back(tree.top / picture);
  }
  return splits;
}

// Darknet lists each split's pictures in train.txt and the like.
PicturesBySplit listed_pictures(const FileTree& tree) {
  PicturesBySplit splits;
  for (const fs::path& list : tree.with_ending(".txt")) {
    const std::string split(split_called(list.stem().string()));
    if (!split.empty()) splits[split] = pictures_in_list(tree.top / list, tree.top);
  }
  return splits.contains("train") ? splits : PicturesBySplit();
}

std::vector<std::string> choose_pictures(const FileTree& tree,
                                         const std::optional<DescribedSet>& set,
                                         const DatasetOptions& options, SplitChoice& choice) {
  if (set && !set->description.splits.empty()) {
    choice = choose_split(options, split_names(set->description.splits), "<split>: in its YAML");
    return described_pictures(*set, choice.split);
  }
  PicturesBySplit splits = labelled_pictures(tree);
  bool is_unsplit = splits.size() == 1 && splits.contains("");
  if (PicturesBySplit listed = is_unsplit ? listed_pictures(tree) : PicturesBySplit();
      !listed.empty()) {
    splits = std::move(listed);
    is_unsplit = false;
  }
  if (splits.contains("") && !splits.contains("train")) splits["train"] = splits[""];
  splits.erase("");
  choice = choose_split(options, split_names(splits), "images/<split>", is_unsplit);
  return splits.at(choice.split);
}

// labelImg and Darknet have these. Empty if there is none.
std::vector<std::string> names_in_list(const FileTree& tree) {
  for (const fs::path& file : tree.files) {
    if (file.filename() == "classes.txt" || file.extension() == ".names") {
      return read_labels(tree.top / file);
    }
  }
  return {};
}

class YoloClasses {
 public:
  YoloClasses(std::vector<std::string> names, std::optional<LabelMap> map)
      : names_(std::move(names)), map_(std::move(map)) {
    if (names_.empty() && map_) names_ = map_->names;
    are_named_ = !names_.empty();
  }

  int32_t class_of(const YoloObject& object, const fs::path& file) {
    const auto place = [&] { return fmt::format("{}, line {}", file.string(), object.line); };
    if (object.label >= std::ssize(names_)) {
      if (are_named_) {
        fail("{}: the class is {}, and those with names are 0 to {}. Name it, or correct it",
             place(), object.label, names_.size() - 1);
      }
      names_ = numbered_names(object.label + 1);
    }
    return map_ ? class_called(names_[object.label], *map_, place()) : object.label;
  }

  const std::vector<std::string>& names() const { return map_ ? map_->names : names_; }

 private:
  std::vector<std::string> names_;
  std::optional<LabelMap> map_;
  bool are_named_ = false;
};

AnnotatedPicture read_yolo_picture(const std::string& file, bool has_key_points,
                                   YoloClasses& classes) {
  const Activity activity("reading the labels of", file);
  const std::optional<fs::path> labels = label_file_of(file);
  AnnotatedPicture picture{.location = labels.value_or(file), .file = file};
  std::vector<YoloObject> objects;
  try {
    if (labels) objects = read_yolo_labels(*labels, has_key_points);
  } catch (const FileFailure&) {
    throw;
  } catch (const Error& error) {
    picture.problem = error.what();
  }
  for (const YoloObject& object : objects)
    picture.add(object.box, classes.class_of(object, *labels));
  return picture;
}

}  // namespace

bool holds_yolo(const FileTree& tree) {
  constexpr size_t kPicturesTried = 1000;
  const std::vector<fs::path> pictures = tree.pictures();
  const auto has_boxes = [&](const fs::path& picture) {
    const std::optional<fs::path> labels = label_file_of(tree.top / picture);
    try {
      return labels && !read_yolo_labels(*labels, /*has_key_points=*/true).empty();
    } catch (const Error&) {
      return false;  // A caption, perhaps.
    }
  };
  return std::ranges::any_of(pictures | std::views::take(kPicturesTried), has_boxes) ||
         (tree.files.size() == 1 && find_description(tree));
}

std::unique_ptr<Dataset> open_yolo(const FileTree& tree, const DatasetOptions& options) {
  const std::optional<DescribedSet> set = find_description(tree);
  BoxSplit split{.layout = "YOLO"};
  YoloClasses classes(set ? set->description.names : names_in_list(tree), given_label_map(options));
  for (const std::string& file : choose_pictures(tree, set, options, split.choice)) {
    split.pictures.push_back(
        read_yolo_picture(file, set && set->description.has_key_points, classes));
  }
  split.class_names = classes.names();
  return dataset_of_files(std::move(split), options);
}

}  // namespace tic
