#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/boxes/box_dataset.h"
#include "data/datasets/boxes/layouts.h"
#include "io/detection/coco.h"

namespace tic {
namespace {

// Its lists come in any order, and any of them may be huge.
bool starts_as_coco(const fs::path& json) {
  constexpr int64_t kStart = 64 << 10;
  const InputFile file(json);
  std::string start = file.read(0, std::min(file.size(), kStart));
  std::erase(start, '\0');  // Of UTF-16.
  return std::ranges::any_of(std::array{"\"file_name\"", "\"category_id\"", "\"categories\""},
                             [&](const char* key) { return start.find(key) != std::string::npos; });
}

// COCO's own folder also has captions and key points, of the same pictures.
std::vector<fs::path> coco_files_in(const FileTree& tree) {
  constexpr size_t kMostFiles = 100;  // More are one for each picture, and of another format.
  std::vector<fs::path> files = tree.with_ending(".json");
  const auto is_of_instances = [](const fs::path& file) {
    return file.filename().string().starts_with("instances");
  };
  if (std::ranges::any_of(files, is_of_instances))
    std::erase_if(files, std::not_fn(is_of_instances));
  if (files.size() > kMostFiles) return {};
  std::erase_if(files, [&](const fs::path& file) { return !starts_as_coco(tree.top / file); });
  return files;
}

std::string split_of_coco_file(const fs::path& file) {
  const std::string named = split_named_in(file.stem());
  return named.empty() ? split_of_path(file) : named;
}

// From the likeliest: instances_val2017.json is of val2017/, and many lie among their pictures.
std::vector<fs::path> folders_for(const FileTree& tree, const fs::path& json) {
  const std::string stem = json.stem();
  const fs::path own = tree.top / json.parent_path();
  std::vector<fs::path> folders;
  for (const fs::path& base : {own, own / "..", tree.top}) {
    for (const std::string& name :
         {stem.substr(stem.rfind('_') + 1), stem, split_of_coco_file(json), std::string()}) {
      for (const fs::path& folder : {base / name, base / "images" / name, base / name / "images",
                                     base / name / "data", base / "JPEGImages" / name}) {
        if (is_folder(folder)) folders.push_back(folder.lexically_normal());
      }
    }
  }
  return folders;
}

// Tools write the path that a picture had on the annotator's machine.
fs::path picture_in(const fs::path& folder, std::string file_name) {
  std::ranges::replace(file_name, '\\', '/');
  const fs::path as_given = folder / file_name;
  const bool has_folders = file_name.find('/') != std::string::npos;
  return !has_folders || is_file(as_given) ? as_given : folder / as_given.filename();
}

fs::path folder_of_pictures(const FileTree& tree, const fs::path& json,
                            const std::vector<CocoPicture>& pictures) {
  constexpr size_t kPicturesTried = 20;
  const std::vector<fs::path> folders = folders_for(tree, json);
  const auto pictures_in = [&](const fs::path& folder) {
    return std::ranges::count_if(
        pictures | std::views::take(kPicturesTried),
        [&](const CocoPicture& picture) { return is_file(picture_in(folder, picture.file_name)); });
  };
  fs::path best = std::ranges::max(folders, {}, pictures_in);
  if (pictures_in(best) > 0) return best;
  fail("{} has pictures such as {:.200}, which are not in {}. Put them beside it, or in images/",
       (tree.top / json).string(), pictures.front().file_name, tree.top.string());
}

// By rising id, with no class for an id that is skipped.
LabelMap classes_in_coco(const std::map<int64_t, std::string>& categories) {
  std::vector<std::string> names;
  for (const std::string& name : categories | std::views::values) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return map_of_names(names, "the categories");
}

void read_coco_split(const FileTree& tree, const fs::path& json, const DatasetOptions& options,
                     BoxSplit& split) {
  const std::string file = tree.top / json;
  const CocoInstances coco = read_coco_instances(file, CocoNeed::kBox);
  std::map<int64_t, std::string> categories;
  for (const auto& [id, name] : coco.categories) categories[id] = name;
  const LabelMap classes = given_label_map(options).value_or(classes_in_coco(categories));
  split.class_names = classes.names;

  const fs::path folder = folder_of_pictures(tree, json, coco.pictures);
  std::unordered_map<std::string_view, size_t> index_of_id;
  split.pictures.reserve(coco.pictures.size());
  for (const auto& [id, file_name, height, width] : coco.pictures) {
    if (!index_of_id.emplace(id, split.pictures.size()).second) {
      fail("{}: two of \"images\" have the id {}. Give each its own", file, id);
    }
    split.pictures.push_back(
        {.location = fmt::format("{}, picture {}", file, id),
         .file = picture_in(folder, file_name),
         .size = Size{std::llround(std::ceil(height)), std::llround(std::ceil(width))}});
  }
  for (int64_t entry = 1; const auto& [picture_id, category_id, box] : coco.objects) {
    if (!index_of_id.contains(picture_id) || !categories.contains(category_id)) {
      const bool lacks_picture = !index_of_id.contains(picture_id);
      fail(
          R"({}: entry {} in "annotations" has the {} {}, which "{}" lacks. Add it, or remove that)",
          file, entry, lacks_picture ? "image_id" : "category_id",
          lacks_picture ? picture_id : std::to_string(category_id),
          lacks_picture ? "images" : "categories");
    }
    ++entry;
    AnnotatedPicture& picture = split.pictures[index_of_id[picture_id]];
    picture.add(box, class_called(categories[category_id], classes, picture.location));
  }
}

}  // namespace

bool holds_coco(const FileTree& tree) { return !coco_files_in(tree).empty(); }

std::unique_ptr<Dataset> open_coco(const FileTree& tree, const DatasetOptions& options) {
  std::map<std::string, std::vector<std::string>> files;
  for (const fs::path& file : coco_files_in(tree)) files[split_of_coco_file(file)].push_back(file);
  const bool is_unsplit = files.size() == 1 && files.contains("");
  if (files.contains("") && !files.contains("train")) files["train"] = files[""];
  files.erase("");

  BoxSplit split{"COCO", choose_split(options, split_names(files), "*<split>*.json", is_unsplit)};
  const std::vector<std::string>& chosen = files.at(split.choice.split);
  if (chosen.size() > 1) {
    fail("{} has several files for the split {}: {}. Move the others away", options.directory,
         split.choice.split, list_briefly(chosen));
  }
  read_coco_split(tree, chosen.front(), options, split);
  return dataset_of_files(std::move(split), options);
}

}  // namespace tic
