#include "data/convert/records.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/tensor_type.h"
#include "data/convert/options.h"
#include "data/datasets/class_folders.h"
#include "data/datasets/dataset.h"
#include "data/datasets/fingerprints.h"
#include "data/datasets/record_example.h"
#include "data/image/alpha.h"
#include "data/image/decode.h"
#include "data/image/resize.h"
#include "io/pictures/encode_picture.h"
#include "io/pictures/exif.h"
#include "io/pictures/picture_headers.h"
#include "io/records/example.h"
#include "io/records/tfrecord.h"

namespace tic {
namespace {

// A picture as a record holds it: upright, and a PNG or a JPEG of gray or RGB, which every version
// of TensorFlow decodes.
struct StoredPicture {
  std::string bytes;
  Size size;
  bool is_jpeg = false;
};

Size limited(Size size, std::optional<int> shorter_side) {
  const int64_t shorter = std::min(size.height, size.width);
  if (!shorter_side || shorter <= *shorter_side) return size;
  const double scale = static_cast<double>(*shorter_side) / shorter;
  return {std::llround(size.height * scale), std::llround(size.width * scale)};
}

Image resized(const Image& image, Size size) {
  Image result = black_image(size, image.channels);
  resample(image, {.resized = size, .window = whole(size)}, Interpolation::kBicubic,
           std::span(result.levels));
  return result;
}

bool needs_rotation(const EncodedExample& example) {
  return example.exif_rotation && exif_orientation(example.bytes) != Orientation();
}

// TFRecords are read with their alpha dropped, so it must be applied before.
bool needs_compositing(const EncodedExample& example) {
  return example.levels.composites_alpha && is_transparent(example);
}

// Keeps all 16 bits, for training to find their range.
StoredPicture store_deep_picture(const EncodedExample& example, DeepImage image,
                                 const PictureOptions& options) {
  const Size size = limited(image.size, options.shorter_side);
  if (picture_format(example.bytes) == "PNG" && size == image.size && !needs_rotation(example) &&
      !needs_compositing(example)) {
    return {example.bytes, size};
  }
  const auto [low, high] = example.levels.range;
  const int background = low + ((high - low + 1) * kBackgroundLevel + UINT8_MAX) / 256;
  image = without_alpha(std::move(image), example.levels.composites_alpha, background);
  if (size != image.size) image = shrunk(image, size);
  return {encode_16_bit_png(image.levels, size, image.channels), size};
}

// Decodes the whole picture, so a corrupt one fails, with a message that lacks its location. The
// file's own bytes are kept if they need no change. Otherwise a JPEG stays one, and all else
// becomes a lossless PNG, unless `only_jpeg`.
StoredPicture store_picture(const EncodedExample& example, int channels,
                            const PictureOptions& options, bool only_jpeg) {
  if (std::optional<DeepImage> deep = only_jpeg ? std::nullopt : decode_deep_image(example)) {
    return store_deep_picture(example, std::move(*deep), options);
  }
  Image image = decode_image(example, channels, whole, JpegDct::kAccurate);
  const Size size = limited(image.size, options.shorter_side);
  const std::string_view format = example.raw ? "" : picture_format(example.bytes);
  const bool is_jpeg = only_jpeg || format == "JPEG";
  const bool is_right_format =
      is_jpeg ? format == "JPEG" && !has_four_inks(example.bytes) : format == "PNG";
  if (is_right_format && size == image.size && !needs_rotation(example) &&
      !needs_compositing(example)) {
    return {example.bytes, size, is_jpeg};
  }

  if (size != image.size) image = resized(image, size);
  return {is_jpeg ? encode_jpeg(image.levels, size, channels, options.jpeg_quality)
                  : encode_png(image.levels, size, channels),
          size, is_jpeg};
}

Feature integer(int64_t value) { return std::vector<int64_t>{value}; }
Feature bytes(std::string value) { return std::vector<std::string>{std::move(value)}; }

Example slims_features(StoredPicture picture, int64_t label, const std::string& file_name) {
  Example example = {{"image/format", bytes(picture.is_jpeg ? "jpg" : "png")},
                     {"image/height", integer(picture.size.height)},
                     {"image/width", integer(picture.size.width)},
                     {"image/class/label", integer(label)}};
  example["image/encoded"] = bytes(std::move(picture.bytes));
  if (!file_name.empty()) example["image/filename"] = bytes(file_name);
  return example;
}

void add_imagenets_features(const Collection& collection, int64_t label, Example& example) {
  example["image/format"] = bytes("JPEG");
  example["image/colorspace"] = bytes("RGB");
  example["image/channels"] = integer(3);
  example["image/class/synset"] = bytes(collection.synsets[label]);
  example["image/class/text"] = bytes(collection.class_names.front()[label]);
}

// Tags are marked, since their count need not show what they are, and [0, 1] could be a vector.
void add_labels(const Collection& collection, const EncodedExample& source, Example& example) {
  std::vector<std::string> tag_keys;
  for (size_t head = 0; head <= collection.other_label_keys.size(); ++head) {
    const std::string key = head == 0 ? "image/class/label" : collection.other_label_keys[head - 1];
    const std::vector<int32_t> ids = class_ids_in(source.targets.at(head));
    example[key] = std::vector<int64_t>(ids.begin(), ids.end());
    const auto has_tags = [&](const Split& split) {
      const std::vector<TargetInfo>& targets = split.dataset->info().targets;
      return head < targets.size() && targets[head].is_multi_label;
    };
    if (std::ranges::any_of(collection.splits, has_tags)) tag_keys.push_back(key);
  }
  if (!tag_keys.empty()) example[std::string(kTagKeysKey)] = std::move(tag_keys);
}

// A picture in class folders goes by its own folder and its name.
std::string file_name_of(const Dataset& dataset, int64_t index, const EncodedExample& source) {
  if (dataset.info().layout != kClassFoldersLayout) return source.stored_name;
  const fs::path path = dataset.location(index);
  return path.parent_path().filename() / path.filename();
}

}  // namespace

std::string make_record(const Collection& collection, const Dataset& dataset, int64_t index,
                        const PictureOptions& options) {
  const bool is_imagenet = !collection.synsets.empty();
  const EncodedExample source = dataset.read(index);
  StoredPicture picture;
  try {
    picture = store_picture(source, dataset.info().channels, options, /*only_jpeg=*/is_imagenet);
  } catch (const Error& error) {
    throw BadExample(with_stored_name(dataset.location(index), source.stored_name) + ": " +
                     error.what());
  }

  const bool is_the_source = source.source_hash == 0 && picture.bytes == source.bytes;
  Example example =
      slims_features(std::move(picture), source.label(), file_name_of(dataset, index, source));
  if (!is_the_source) {
    example[std::string(kSourceHashKey)] = integer(static_cast<int64_t>(hash_of_source(source)));
  }
  if (is_imagenet) add_imagenets_features(collection, source.label(), example);
  add_labels(collection, source, example);
  return frame_record(serialize_example(example));
}

void check_other_label_keys(const std::vector<std::string>& keys) {
  const Example taken = slims_features({}, 0, "any name");
  for (const std::string& key : keys) {
    if (!taken.contains(key) && key != kTagKeysKey) continue;
    fail_usage("--other_label_keys has {}, which every record has already. Leave it out", key);
  }
}

}  // namespace tic
