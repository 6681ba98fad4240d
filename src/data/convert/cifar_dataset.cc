#include "data/convert/cifar_dataset.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/folders.h"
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

}  // namespace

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

}  // namespace tic
