#include "data/datasets/boxes/box_dataset.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/datasets/pictures.h"
#include "data/image/decode.h"
#include "io/pictures/exif.h"

namespace tic {
namespace {

using ReadPicture = std::function<EncodedExample(const AnnotatedPicture&, int64_t index)>;

class BoxDataset final : public Dataset {
 public:
  BoxDataset(BoxSplit split, DatasetInfo info, std::vector<int64_t> shard_sizes, ReadPicture read)
      : info_(std::move(info)),
        pictures_(std::move(split.pictures)),
        shard_sizes_(std::move(shard_sizes)),
        read_(std::move(read)) {
    info_.layout = split.layout;
    info_.folder = fs::current_path();
    split.choice.describe_in(info_);
    size_t most_boxes = 0;
    for (AnnotatedPicture& picture : pictures_) {
      most_boxes = std::max(most_boxes, picture.boxes.size());
      std::ranges::move(picture.clipped, std::back_inserter(info_.clipped_boxes));
    }
    if (most_boxes == 0) refuse_split_without_boxes();
    info_.add_boxes_target(std::move(split.class_names), static_cast<int64_t>(most_boxes));
  }

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return std::ssize(pictures_); }
  std::string location(int64_t index) const override { return pictures_.at(index).location; }
  std::string_view file(int64_t index) const override { return pictures_.at(index).file; }
  std::vector<int64_t> shard_sizes() const override { return shard_sizes_; }
  LabelledBoxes boxes(int64_t index) const override { return pictures_.at(index).boxes; }

  std::vector<int32_t> tags(int64_t index) const override {
    return classes_of(pictures_.at(index).boxes);
  }

  int64_t label(int64_t index) const override {
    const std::vector<int32_t> ids = tags(index);
    return ids.empty() ? kUnknownLabel : ids.front();
  }

  EncodedExample read(int64_t index) const override {
    const AnnotatedPicture& picture = pictures_.at(index);
    if (!picture.problem.empty()) throw BadExample(picture.problem);
    EncodedExample example = read_(picture, index);
    example.targets = {boxes_target(picture.boxes)};
    return example;
  }

 private:
  [[noreturn]] void refuse_split_without_boxes() const {
    for (const AnnotatedPicture& picture : pictures_) {
      if (picture.problem.empty()) continue;
      fail("{}. The split {} has no box that can be used. Mend them", picture.problem, info_.split);
    }
    fail("the split {} of {} has no boxes. Check --dataset_dir, or choose another split",
         info_.split, info_.layout);
  }

  DatasetInfo info_;
  std::vector<AnnotatedPicture> pictures_;
  std::vector<int64_t> shard_sizes_;
  ReadPicture read_;
};

std::optional<Size> size_if_known(const EncodedExample& example) {
  try {
    return picture_size(example);
  } catch (const Error&) {
    return std::nullopt;  // Decoding reports it.
  }
}

// Pictures are often made smaller after they were annotated, which leaves the fractions right.
bool have_the_same_shape(Size a, Size b) {
  constexpr double kForRounding = 0.02;
  const double width_in_proportion = static_cast<double>(b.height) * a.width / a.height;
  return std::abs(b.width - width_in_proportion) <= 1 + kForRounding * b.width;
}

// Some tools show a photo upright, and others as it is stored. The size that they state tells.
void match_annotated_size(const AnnotatedPicture& picture, EncodedExample& example) {
  const std::optional<Size> size = picture.size ? size_if_known(example) : std::nullopt;
  if (!size || have_the_same_shape(*picture.size, *size)) return;
  if (exif_orientation(example.bytes).transposes &&
      have_the_same_shape(*picture.size, {size->width, size->height})) {
    example.exif_rotation = !example.exif_rotation;
    return;
  }
  throw BadExample(fmt::format(
      "{}: its boxes are for a picture {} wide and {} high, but {} is {} wide and {} high. Correct "
      "the size, or the boxes",
      picture.location, picture.size->width, picture.size->height, picture.file, size->width,
      size->height));
}

EncodedExample read_annotated_file(const AnnotatedPicture& picture, bool exif_rotation) {
  const std::string place = picture.location == picture.file ? "" : picture.location + ": ";
  EncodedExample example{.exif_rotation = exif_rotation,
                         .stored_name = place.empty() ? "" : picture.file};
  try {
    example.bytes = read_picture_file(picture.file);
  } catch (const BadExample& bad) {
    throw BadExample(place + bad.what());
  } catch (const Error& error) {
    fail("{}{}", place, error.what());
  }
  match_annotated_size(picture, example);
  return example;
}

}  // namespace

std::unique_ptr<Dataset> dataset_of_files(BoxSplit split, const DatasetOptions& options) {
  std::vector<int64_t> as_one_shard = {std::ssize(split.pictures)};
  const auto read = [turns = options.exif_rotation.value_or(true)](const AnnotatedPicture& picture,
                                                                   int64_t /*index*/) {
    return read_annotated_file(picture, turns);
  };
  return std::make_unique<BoxDataset>(std::move(split), DatasetInfo{.is_loose = true},
                                      std::move(as_one_shard), read);
}

std::unique_ptr<Dataset> dataset_of_records(BoxSplit split, std::vector<int64_t> shard_sizes,
                                            std::vector<BadFile> bad_files,
                                            std::function<EncodedExample(int64_t)> read) {
  return std::make_unique<BoxDataset>(
      std::move(split), DatasetInfo{.bad_files = std::move(bad_files)}, std::move(shard_sizes),
      [read = std::move(read)](const AnnotatedPicture&, int64_t index) { return read(index); });
}

std::optional<Size> size_of_picture(const std::string& file, const DatasetOptions& options) {
  try {
    return size_if_known(read_annotated_file({.file = file}, options.exif_rotation.value_or(true)));
  } catch (const BadExample&) {
    return std::nullopt;
  }
}

std::optional<LabelMap> given_label_map(const DatasetOptions& options) {
  if (options.label_map_path.empty()) return std::nullopt;
  return read_label_map(options.label_map_path);
}

}  // namespace tic
