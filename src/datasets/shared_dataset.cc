#include "datasets/shared_dataset.h"

#include <utility>

namespace tic {
namespace {

class SharedDataset final : public Dataset {
 public:
  SharedDataset(std::unique_ptr<Dataset> stored, DatasetInfo info)
      : stored_(std::move(stored)), info_(std::move(info)) {}

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return stored_->size(); }
  int64_t label(int64_t index) const override { return stored_->label(index); }
  std::string location(int64_t index) const override { return stored_->location(index); }
  std::vector<int64_t> shard_sizes() const override { return stored_->shard_sizes(); }

  EncodedExample read(int64_t index) const override {
    EncodedExample example = stored_->read(index);
    example.other_labels.resize(info_.other_class_names.size(), example.label);
    return example;
  }

  std::shared_ptr<const Dataset> share() const override {
    return std::make_shared<SharedDataset>(*this);
  }

 private:
  std::shared_ptr<const Dataset> stored_;
  DatasetInfo info_;
};

}  // namespace

std::unique_ptr<Dataset> shareable(std::unique_ptr<Dataset> dataset) {
  DatasetInfo info = dataset->info();
  return std::make_unique<SharedDataset>(std::move(dataset), std::move(info));
}

std::unique_ptr<Dataset> in_colour(std::unique_ptr<Dataset> dataset) {
  DatasetInfo info = dataset->info();
  info.channels = 3;
  return std::make_unique<SharedDataset>(std::move(dataset), std::move(info));
}

std::unique_ptr<Dataset> for_heads(std::unique_ptr<Dataset> dataset, size_t heads) {
  DatasetInfo info = dataset->info();
  info.other_class_names.assign(heads - 1, info.class_names);
  return std::make_unique<SharedDataset>(std::move(dataset), std::move(info));
}

}  // namespace tic
