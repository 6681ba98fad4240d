#include "data/convert/small_sets.h"

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/random.h"
#include "data/convert/sources.h"
#include "data/datasets/dataset.h"
#include "data/datasets/idx_dataset.h"
#include "data/datasets/open_dataset.h"
#include "io/archives/cifar.h"

namespace tic {
namespace {

class CifarDataset final : public Dataset {
 public:
  explicit CifarDataset(const std::string& split) : info_{"CIFAR-10's batches", split} {
    info_.add_label_target(
        {"airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"});
  }

  void add(const fs::path& file) {
    const CifarBatch batch = read_cifar_batch(file);
    if (const int highest = std::ranges::max(batch.labels); highest >= info_.num_classes()) {
      fail("{} has the label {}, but CIFAR-10's end at 9. Download it again", file.string(),
           highest);
    }
    all_.labels.insert(all_.labels.end(), batch.labels.begin(), batch.labels.end());
    all_.pixels += batch.pixels;
  }

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return std::ssize(all_.labels); }

  EncodedExample read(int64_t index) const override {
    return {.bytes = all_.pixels.substr(index * kCifarPictureBytes, kCifarPictureBytes),
            .raw = RawImageShape{kCifarSide, kCifarSide, 3},
            .targets = {label_target(all_.labels.at(index))}};
  }

  std::string location(int64_t index) const override {
    return fmt::format("CIFAR-10's split {}, picture {}", info_.split, index);
  }

 private:
  DatasetInfo info_;
  CifarBatch all_;
};

// The split train or test of CIFAR-10's batches in a folder, held in memory.
std::unique_ptr<Dataset> open_cifar_dataset(const fs::path& folder, const std::string& split) {
  const std::string stem = split == "train" ? "data_batch_" : "test_batch";
  auto dataset = std::make_unique<CifarDataset>(split);
  for (const std::string& file : list_folder(folder).files) {
    if (file.starts_with(stem)) dataset->add(folder / file);
  }
  if (dataset->size() == 0) {
    fail(
        "{} has no file {}*. It holds {}. Give --source CIFAR-10's binary or Python archive, or "
        "its folder",
        folder.string(), stem, describe_contents(folder));
  }
  return dataset;
}

using Names = std::vector<std::string>;

constexpr std::string_view kFlowersUrl =
    "https://storage.googleapis.com/download.tensorflow.org/example_images/";
constexpr std::string_view kCifarUrl = "https://www.cs.toronto.edu/~kriz/";
constexpr std::string_view kMnistUrl = "https://storage.googleapis.com/cvdf-datasets/mnist/";
constexpr std::string_view kFashionMnistUrl =
    "https://storage.googleapis.com/tensorflow/tf-keras-datasets/";

// The folder of a set that is published as one archive. `names` are what it may be called on disk,
// packed or not. The first is the one to download.
fs::path unpacked_set(const ReadContext& context, std::string_view url,
                      const std::vector<std::string_view>& names) {
  const fs::path source = context.options.source.directory;
  fs::path found =
      find_first({source.empty() ? fs::path(context.options.directory) : source}, names);
  if (found.empty()) found = source;
  if (found.empty()) found = download(context, url, {names.front()}) / names.front();
  fs::path folder = unpack_if_archive(found, context.scratch);
  if (!is_folder(folder)) {
    fail(
        "{} is neither a folder nor an archive. Delete it if a download went wrong, or give {} as "
        "--source",
        folder.string(), names.front());
  }
  return folder;
}

Collection read_idx_set(const ReadContext& context, std::string_view url, Names class_names) {
  fs::path folder = context.options.source.directory;
  if (folder.empty() && holds_idx_files(context.options.directory)) {
    folder = context.options.directory;
  } else if (folder.empty()) {
    folder = download(context, url,
                      {"train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz",
                       "t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"});
  }
  folder = unpack_if_archive(folder, context.scratch);
  if (!is_folder(folder) || !holds_idx_files(folder)) {
    fail(
        "there are no idx files in {}. Give --source the folder of train-images-idx3-ubyte.gz and "
        "the other three",
        context.options.source.directory);
  }

  Collection collection{.class_names = {std::move(class_names)}};
  for (const char* split : {"train", "test"}) {
    if (!context.wants(split)) continue;
    collection.splits.push_back(
        whole_split(split, open_idx_dataset({.directory = folder, .split = split})));
  }
  return collection;
}

}  // namespace

// Slim's choice for validation depends on the order in which a disk lists the files, so it cannot
// be repeated. Ours depends on their names alone.
Collection read_flowers(const ReadContext& context) {
  const fs::path folder =
      unpacked_set(context, kFlowersUrl, {"flower_photos.tgz", "flower_photos"});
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
  if (context.wants(train.name)) collection.splits.push_back(std::move(train));
  if (context.wants(validation.name)) collection.splits.push_back(std::move(validation));
  return collection;
}

Collection read_cifar10(const ReadContext& context) {
  const fs::path folder = unpacked_set(context, kCifarUrl,
                                       {"cifar-10-binary.tar.gz", "cifar-10-python.tar.gz",
                                        "cifar-10-batches-bin", "cifar-10-batches-py"});
  Collection collection;
  for (const char* split : {"train", "test"}) {
    if (!context.wants(split)) continue;
    collection.splits.push_back(whole_split(split, open_cifar_dataset(folder, split)));
    collection.class_names = {collection.splits.back().dataset->info().class_names()};
  }
  return collection;
}

Collection read_mnist(const ReadContext& context) {
  return read_idx_set(
      context, kMnistUrl,
      {"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"});
}

Collection read_fashion_mnist(const ReadContext& context) {
  return read_idx_set(context, kFashionMnistUrl,
                      {"T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt",
                       "Sneaker", "Bag", "Ankle boot"});
}

}  // namespace tic
