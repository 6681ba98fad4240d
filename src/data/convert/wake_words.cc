#include "data/convert/wake_words.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/folders.h"
#include "base/log.h"
#include "base/named.h"
#include "base/text.h"
#include "data/convert/imagenet_pictures.h"
#include "data/convert/sources.h"
#include "io/detection/coco.h"

namespace tic {
namespace {

// COCO's folders, or the zip archives that they come in.
class CocoFiles {
 public:
  explicit CocoFiles(const ReadContext& context) : scratch_(context.scratch) {
    const ConvertOptions& options = context.options;
    const fs::path shards = options.directory;
    places_ = {shards / options.wake_words.coco_dirname, shards};
    if (!options.source.directory.empty())
      places_ = {unpack_if_archive(options.source.directory, scratch_)};

    // Slim takes those of 2014. Later ones have the same pictures, split otherwise.
    for (const char* year : {"2014", "2017"}) {
      year_ = year;
      for (const char* split : {"train", "val"}) {
        if (!context.wants(split)) continue;
        const fs::path file = find_first(
            places_, {"annotations/" + annotations_name(split), annotations_name(split)});
        if (file.empty()) continue;
        annotations_ = file.parent_path();
        return;
      }
      const fs::path archive =
          find_first(places_, {fmt::format("annotations_trainval{}.zip", year)});
      if (archive.empty()) continue;
      annotations_ = unpack_if_archive(archive, scratch_);
      return;
    }
    fail(
        "visualwakewords is made from COCO's files, and {} has no "
        "annotations/instances_*2014.json. Get train2014.zip, val2014.zip and "
        "annotations_trainval2014.zip (19 GB) from https://cocodataset.org, and put them there, or "
        "give their folder as --source",
        places_.front().string());
  }

  fs::path annotations(const std::string& split) const {
    const fs::path file = annotations_ / annotations_name(split);
    if (!is_file(file)) refuse_missing(file.string());
    return file;
  }

  // The archive comes before a folder that it may have been half unpacked into.
  fs::path pictures(const std::string& split) const {
    const std::string name = split + year_;
    const fs::path place = find_first(places_, {name + ".zip", name, "images/" + name});
    if (place.empty())
      refuse_missing(fmt::format("{0}/ or {0}.zip", (places_.front() / name).string()));
    return place;
  }

 private:
  std::string annotations_name(std::string_view split) const {
    return fmt::format("instances_{}{}.json", split, year_);
  }

  [[noreturn]] static void refuse_missing(const std::string& what) {
    fail(
        "there is no {}. Get it from https://cocodataset.org, or convert one split with "
        "--dataset_split_name",
        what);
  }

  fs::path scratch_;
  std::vector<fs::path> places_;
  std::string year_;
  fs::path annotations_;
};

// In the order of the pictures.
std::vector<LabelledPicture> label_by_objects(const CocoInstances& coco,
                                              const WakeWordOptions& options,
                                              const fs::path& file) {
  const int64_t category =
      find_named(coco.categories, options.foreground_class, "foreground_class_of_interest").id;
  std::vector<LabelledPicture> pictures;
  std::map<std::string_view, int32_t> numbers;
  for (int32_t number = 0; number < std::ssize(coco.pictures); ++number) {
    pictures.push_back({.number = number});
    if (numbers.emplace(coco.pictures[number].id, number).second) continue;
    fail("{} gives two pictures the id {}. Give each its own", file.string(),
         coco.pictures[number].id);
  }
  for (const CocoObject& object : coco.objects) {
    const auto found = numbers.find(object.picture_id);
    if (object.category_id != category || found == numbers.end()) continue;
    const CocoPicture& picture = coco.pictures[found->second];
    if (object.box.area / (picture.height * picture.width) > options.area_threshold)
      pictures[found->second].label = 1;
  }
  return pictures;
}

Split read_wake_word_split(const std::string& split, const CocoFiles& files,
                           const ReadContext& context) {
  const WakeWordOptions& options = context.options.wake_words;
  const fs::path file = files.annotations(split);
  log_info("Reading {}", file.string());
  const CocoInstances coco = read_coco_instances(file, CocoNeed::kArea);
  std::vector<LabelledPicture> labelled = label_by_objects(coco, options, file);
  log_info("{}: the label is {} for {} of {}", split, options.foreground_class,
           with_commas(std::ranges::count(labelled, 1, &LabelledPicture::label)),
           count_of(std::ssize(labelled), "picture"));

  PictureGroup group{.container = unpack_if_archive(files.pictures(split), context.scratch)};
  for (const CocoPicture& picture : coco.pictures)
    group.pictures.push_back({.name = picture.file_name});
  return whole_split(split, open_picture_groups({std::move(group)}, std::move(labelled)));
}

}  // namespace

Collection read_visual_wake_words(const ReadContext& context) {
  const CocoFiles files(context);
  Collection collection{
      .class_names = {{"background", context.options.wake_words.foreground_class}}};
  for (const char* split : {"train", "val"}) {
    if (context.wants(split))
      collection.splits.push_back(read_wake_word_split(split, files, context));
  }
  return collection;
}

}  // namespace tic
