#include "data/convert/imagenet.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "data/convert/imagenet_labels.h"
#include "data/convert/imagenet_pictures.h"
#include "data/convert/sources.h"

namespace tic {
namespace {

using Groups = std::vector<PictureGroup>;

constexpr int64_t kValidationPictures = 50'000;

// The archive comes before the folders that it may have been half unpacked into.
Groups find_split_pictures(const fs::path& source, const std::string& split, int threads) {
  const std::string word = split == "train" ? "train" : "val";
  const std::string published = "ILSVRC2012_img_" + word;
  const fs::path place = find_first({source, source / "ILSVRC/Data/CLS-LOC"},
                                    {published + ".tar", published, word, split});
  if (place.empty()) {
    fail(
        "{} has no {}.tar, {}/ or ILSVRC/Data/CLS-LOC/{}/. It holds {}. Give --source the folder "
        "that ImageNet was downloaded to, or convert one split with --dataset_split_name",
        source.string(), published, word, word, describe_contents(source));
  }
  log_info("Listing the pictures in {}", place.string());
  Groups groups = find_picture_groups(place, threads);
  if (groups.empty()) {
    fail(
        "{} has no pictures, neither loose nor in folders or archives named like n01440764. "
        "Download it again",
        place.string());
  }
  return groups;
}

// By its folder or archive, or else by its name: n01440764_18.JPEG, ILSVRC2012_val_00000293.JPEG.
std::string synset_of(const PictureGroup& group, const std::string& name,
                      const ImageNetLabels& labels) {
  if (!group.synset.empty()) return group.synset;
  if (std::string start = name.substr(0, name.find('_')); is_synset(start)) return start;
  const int64_t number = validation_number(name);
  if (const auto found = labels.validation.find(number); found != labels.validation.end()) {
    return found->second;
  }
  const std::string picture = with_stored_name(group.container, name);
  if (number == 0) fail("{} is not named as ImageNet's pictures are. Move it away", picture);
  if (!labels.validation_file.empty()) {
    fail("{} is not among the {} of {}. Download that file again", picture,
         count_of(std::ssize(labels.validation), "picture"), labels.validation_file.string());
  }
  fail(
      "nothing gives the class of {}. Put one of these in --source or in --dataset_dir: "
      "ILSVRC2012_devkit_t12.tar.gz, Kaggle's LOC_val_solution.csv, or Slim's "
      "imagenet_2012_validation_synset_labels.txt",
      picture);
}

// A list that lacks a line gives all later pictures the wrong class.
void check_ground_truth(const ImageNetLabels& labels) {
  if (labels.validation_file.empty() || labels.validation.size() == kValidationPictures) return;
  fail(
      "{} gives the classes of {}, but ImageNet has {} for validation. Download it again, or add "
      "--allow_subset if that is meant",
      labels.validation_file.string(), count_of(std::ssize(labels.validation), "picture"),
      with_commas(kValidationPictures));
}

// A subset keeps the whole set's labels, if any file says what the whole set's classes are.
std::set<std::string> all_synsets(const std::map<std::string, Groups>& splits,
                                  const ImageNetLabels& labels) {
  std::set<std::string> synsets(labels.synsets.begin(), labels.synsets.end());
  if (!synsets.empty()) return synsets;
  for (const auto& [number, synset] : labels.validation) synsets.insert(synset);
  for (const auto& [split, groups] : splits) {
    for (const PictureGroup& group : groups) {
      for (const TarMember& picture : group.pictures) {
        synsets.insert(synset_of(group, picture.name, labels));
      }
    }
  }
  return synsets;
}

// `synsets` is sorted, with the background's empty one first.
std::vector<LabelledPicture> label_pictures(const Groups& groups, const ImageNetLabels& labels,
                                            const std::vector<std::string>& synsets) {
  std::vector<LabelledPicture> pictures;
  for (int32_t g = 0; g < std::ssize(groups); ++g) {
    for (int32_t number = 0; number < std::ssize(groups[g].pictures); ++number) {
      const std::string& name = groups[g].pictures[number].name;
      const std::string synset = synset_of(groups[g], name, labels);
      const auto found = std::ranges::lower_bound(synsets, synset);
      if (found == synsets.end() || *found != synset) {
        fail(
            "{} is of the class {}, which is not one of ILSVRC 2012's. Move it away, or convert "
            "the folders without --dataset_name=imagenet",
            with_stored_name(groups[g].container, name), synset);
      }
      pictures.push_back({g, number, static_cast<int32_t>(found - synsets.begin())});
    }
  }
  return pictures;
}

}  // namespace

Collection read_imagenet(const ReadContext& context) {
  const ConvertOptions& options = context.options;
  const fs::path source =
      options.source.directory.empty() ? options.directory : options.source.directory;
  if (!is_folder(source)) {
    fail(
        "--source={} is a file. Give the folder that has ImageNet's tar archives, or unpack it if "
        "it is Kaggle's zip archive",
        source.string());
  }
  const ImageNetLabels labels = find_imagenet_labels({source, options.directory}, context.scratch);
  if (!options.allow_subset) check_ground_truth(labels);

  std::map<std::string, Groups> splits;
  for (const char* split : {"validation", "train"}) {  // The quicker one to fail comes first.
    if (context.wants(split)) splits[split] = find_split_pictures(source, split, context.threads);
  }

  Collection collection{.class_names = {{"background"}}, .synsets = {""}};
  for (const std::string& synset : all_synsets(splits, labels)) {
    const auto named = labels.names.find(synset);
    const bool has_name = named != labels.names.end() && !named->second.empty();
    collection.synsets.push_back(synset);
    collection.class_names.front().push_back(has_name ? named->second : synset);
  }
  for (auto& [split, groups] : splits) {
    std::vector<LabelledPicture> pictures = label_pictures(groups, labels, collection.synsets);
    collection.splits.push_back(
        whole_split(split, open_picture_groups(std::move(groups), std::move(pictures))));
  }
  return collection;
}

}  // namespace tic
