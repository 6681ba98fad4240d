#include "data/convert/small_sets.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/random.h"
#include "data/convert/cifar_dataset.h"
#include "data/convert/sources.h"
#include "data/datasets/idx_dataset.h"
#include "data/datasets/open_dataset.h"

namespace tic {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kFlowersUrl =
    "https://storage.googleapis.com/download.tensorflow.org/example_images/";
constexpr std::string_view kCifarUrl = "https://www.cs.toronto.edu/~kriz/";
constexpr std::string_view kMnistUrl = "https://storage.googleapis.com/cvdf-datasets/mnist/";
constexpr std::string_view kFashionMnistUrl =
    "https://storage.googleapis.com/tensorflow/tf-keras-datasets/";

// The folder of a set that is published as one archive. `names` are what it may be called on disk,
// packed or not. The first is the one to download.
fs::path unpacked_set(const Reading& reading, std::string_view url,
                      const std::vector<std::string_view>& names) {
  const fs::path source = reading.options.source.directory;
  fs::path found =
      find_first({source.empty() ? fs::path(reading.options.directory) : source}, names);
  if (found.empty()) found = source;
  if (found.empty()) found = download(reading, url, {names.front()}) / names.front();
  fs::path folder = unpack_if_archive(found, reading.scratch);
  if (!is_folder(folder)) {
    fail(
        "{} is neither a folder nor an archive. Delete it if a download went wrong, or give {} as "
        "--source",
        folder.string(), names.front());
  }
  return folder;
}

Collection read_idx_set(const Reading& reading, std::string_view url, Names class_names) {
  fs::path folder = reading.options.source.directory;
  if (folder.empty() && holds_idx_files(reading.options.directory)) {
    folder = reading.options.directory;
  } else if (folder.empty()) {
    folder = download(reading, url,
                      {"train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz",
                       "t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"});
  }
  folder = unpack_if_archive(folder, reading.scratch);
  if (!is_folder(folder) || !holds_idx_files(folder)) {
    fail(
        "there are no idx files in {}. Give --source the folder of train-images-idx3-ubyte.gz and "
        "the other three",
        reading.options.source.directory);
  }

  Collection collection{.class_names = {std::move(class_names)}};
  for (const char* split : {"train", "test"}) {
    if (!reading.wants(split)) continue;
    collection.splits.push_back(
        whole_split(split, open_idx_dataset({.directory = folder, .split = split})));
  }
  return collection;
}

}  // namespace

// Slim's choice for validation depends on the order in which a disk lists the files, so it cannot
// be repeated. Ours depends on their names alone.
Collection read_flowers(const Reading& reading) {
  const fs::path folder =
      unpacked_set(reading, kFlowersUrl, {"flower_photos.tgz", "flower_photos"});
  Split train = whole_split("train", open_dataset({.directory = folder,
                                                   .split = "train",
                                                   .validation_fraction = 0,
                                                   .exif_rotation = false}));
  const Dataset& photos = *train.dataset;
  std::ranges::stable_sort(train.indices, {}, [&](int64_t index) {
    return Random(stable_hash(fs::path(photos.location(index)).filename().string())).bits();
  });
  const int64_t kept =
      photos.size() * kFlowersForTraining / (kFlowersForTraining + kFlowersForValidation);
  Split validation{
      "validation", train.dataset, {train.indices.begin() + kept, train.indices.end()}};
  train.indices.resize(kept);

  Collection collection{.class_names = {photos.info().class_names()}};
  if (reading.wants(train.name)) collection.splits.push_back(std::move(train));
  if (reading.wants(validation.name)) collection.splits.push_back(std::move(validation));
  return collection;
}

Collection read_cifar10(const Reading& reading) {
  const fs::path folder = unpacked_set(reading, kCifarUrl,
                                       {"cifar-10-binary.tar.gz", "cifar-10-python.tar.gz",
                                        "cifar-10-batches-bin", "cifar-10-batches-py"});
  Collection collection;
  for (const char* split : {"train", "test"}) {
    if (!reading.wants(split)) continue;
    collection.splits.push_back(whole_split(split, open_cifar_dataset(folder, split)));
    collection.class_names = {collection.splits.back().dataset->info().class_names()};
  }
  return collection;
}

Collection read_mnist(const Reading& reading) {
  return read_idx_set(
      reading, kMnistUrl,
      {"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"});
}

Collection read_fashion_mnist(const Reading& reading) {
  return read_idx_set(reading, kFashionMnistUrl,
                      {"T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt",
                       "Sneaker", "Bag", "Ankle boot"});
}

}  // namespace tic
