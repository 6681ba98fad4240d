#include "data/convert/imagenet_pictures.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "data/convert/imagenet_labels.h"
#include "data/convert/in_order.h"
#include "data/convert/logged_progress.h"
#include "data/datasets/listing.h"
#include "data/datasets/pictures.h"

namespace tic {
namespace {

std::vector<TarMember> only_pictures(std::vector<TarMember> members) {
  std::erase_if(members, [](const TarMember& member) {
    return member.name.starts_with('.') || !has_picture_extension(member.name);
  });
  members.shrink_to_fit();
  return members;
}

std::vector<TarMember> as_members(const std::vector<std::string>& files) {
  std::vector<TarMember> members;
  members.reserve(files.size());
  for (const std::string& file : files) members.push_back({.name = file});
  return members;
}

// A class's folder, or its archive, which may lie inside another.
struct ClassLocation {
  std::string synset;
  fs::path path;
  std::optional<TarMember> inner_archive;
};

PictureGroup read_class(const ClassLocation& place) {
  if (is_folder(place.path)) {
    return {place.path, false, place.synset,
            only_pictures(as_members(list_folder(place.path).files))};
  }
  const InputFile file(place.path);
  return {
      place.path, true, place.synset,
      only_pictures(place.inner_archive ? index_tar(file, *place.inner_archive) : index_tar(file))};
}

// Where a class has both, the archive counts, since its unpacking may have been cut short.
std::vector<ClassLocation> find_classes(const fs::path& place, bool is_archive,
                                        const std::vector<TarMember>& files) {
  std::vector<ClassLocation> classes;
  for (const TarMember& file : files) {
    const fs::path name = file.name;
    if (name.extension() != ".tar" || !is_synset(name.stem().string())) continue;
    classes.push_back(is_archive ? ClassLocation{name.stem(), place, file}
                                 : ClassLocation{name.stem(), place / name});
  }
  if (is_archive) return classes;
  for (const std::string& name : list_folder(place).folders) {
    if (is_synset(name) && !is_file(place / (name + ".tar"))) {
      classes.push_back({name, place / name});
    }
  }
  return classes;
}

class GroupedPictures final : public Dataset {
 public:
  GroupedPictures(std::vector<PictureGroup> groups, std::vector<LabelledPicture> pictures)
      : groups_(std::move(groups)), pictures_(std::move(pictures)) {
    const auto key = [&](const LabelledPicture& picture) {
      return std::pair(std::string_view(member_of(picture).name), picture.label);
    };
    std::ranges::sort(pictures_, {}, key);
    if (const auto duplicate = std::ranges::adjacent_find(pictures_, {}, key);
        duplicate != pictures_.end()) {
      fail("{} is there twice: in {} and in {}. Remove one", member_of(*duplicate).name,
           groups_[duplicate[0].group].container.string(),
           groups_[duplicate[1].group].container.string());
    }
  }

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return std::ssize(pictures_); }

  std::string location(int64_t index) const override {
    return groups_[pictures_.at(index).group].container;
  }

  EncodedExample read(int64_t index) const override {
    const LabelledPicture& picture = pictures_.at(index);
    const PictureGroup& group = groups_[picture.group];
    const TarMember& member = member_of(picture);
    return {.bytes = group.is_archive ? InputFile(group.container).read(member.offset, member.size)
                                      : read_picture_file(group.container / member.name),
            .targets = {label_target(picture.label)},
            .stored_name = member.name};
  }

 private:
  const TarMember& member_of(const LabelledPicture& picture) const {
    return groups_[picture.group].pictures[picture.number];
  }

  DatasetInfo info_{.layout = "ImageNet's files"};
  std::vector<PictureGroup> groups_;
  std::vector<LabelledPicture> pictures_;
};

}  // namespace

std::vector<PictureGroup> find_picture_groups(const fs::path& place, int threads) {
  const bool is_archive = !is_folder(place);
  std::vector<TarMember> files =
      is_archive ? index_tar(InputFile(place)) : as_members(list_folder(place).files);
  const std::vector<ClassLocation> classes = find_classes(place, is_archive, files);

  std::vector<PictureGroup> groups = {{place, is_archive, "", only_pictures(std::move(files))}};
  LoggedProgress progress("Listing classes", std::ssize(classes));
  parallel_map_in_order(
      std::ssize(classes), threads, [&](int64_t i) { return read_class(classes[i]); },
      [&](int64_t /*i*/, PictureGroup group) {
        groups.push_back(std::move(group));
        progress.count_one();
      });
  std::erase_if(groups, [](const PictureGroup& group) { return group.pictures.empty(); });
  return groups;
}

std::unique_ptr<Dataset> open_picture_groups(std::vector<PictureGroup> groups,
                                             std::vector<LabelledPicture> pictures) {
  return std::make_unique<GroupedPictures>(std::move(groups), std::move(pictures));
}

}  // namespace tic
