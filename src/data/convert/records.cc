#include "data/convert/records.h"

#include <utility>

#include "base/error.h"
#include "data/convert/stored_picture.h"
#include "data/datasets/class_folders.h"
#include "data/datasets/fingerprints.h"
#include "data/datasets/record_example.h"
#include "io/records/example.h"
#include "io/records/tfrecord.h"

namespace tic {
namespace {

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
  for (size_t k = 0; k < collection.other_label_keys.size(); ++k) {
    example[collection.other_label_keys[k]] = integer(source.label(k + 1));
  }
  return frame_record(serialize_example(example));
}

void check_other_label_keys(const std::vector<std::string>& keys) {
  const Example taken = slims_features({}, 0, "any name");
  for (const std::string& key : keys) {
    if (!taken.contains(key)) continue;
    fail_usage("--other_label_keys has {}, which every record has already. Leave it out", key);
  }
}

}  // namespace tic
