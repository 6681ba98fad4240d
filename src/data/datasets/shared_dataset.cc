#include "data/datasets/shared_dataset.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace tic {
namespace {

class DatasetView final : public Dataset {
 public:
  struct Changes {
    DatasetInfo info;
    Indices indices{};  // Empty for all.
    size_t renumbered_head = 0;
    std::vector<int> ids{};  // Empty to keep the labels.
    std::optional<LevelMapping> levels{};
  };

  DatasetView(std::shared_ptr<const Dataset> stored, Changes changes)
      : stored_(std::move(stored)), changes_(std::make_shared<const Changes>(std::move(changes))) {}

  const DatasetInfo& info() const override { return changes_->info; }
  int64_t size() const override {
    return is_whole() ? stored_->size() : std::ssize(changes_->indices);
  }
  std::string location(int64_t index) const override { return stored_->location(stored(index)); }
  std::string_view file(int64_t index) const override { return stored_->file(stored(index)); }

  int64_t label(int64_t index) const override {
    return new_label(/*head=*/0, stored_->label(stored(index)));
  }

  std::vector<int32_t> tags(int64_t index) const override {
    std::vector<int32_t> ids = stored_->tags(stored(index));
    for (int32_t& id : ids) id = static_cast<int32_t>(new_label(/*head=*/0, id));
    std::ranges::sort(ids);
    return ids;
  }

  LabelledBoxes boxes(int64_t index) const override {
    LabelledBoxes all = stored_->boxes(stored(index));
    for (LabelledBox& object : all) {
      object.label = static_cast<int32_t>(new_label(/*head=*/0, object.label));
    }
    return all;
  }

  EncodedExample read(int64_t index) const override {
    EncodedExample example = stored_->read(stored(index));
    if (changes_->levels) example.levels = *changes_->levels;
    while (example.targets.size() < info().targets.size()) {
      example.targets.push_back(example.targets.front());
    }
    if (changes_->ids.empty()) return example;
    if (info().has_boxes()) {
      example.targets = {boxes_target(boxes(index))};
    } else {
      const size_t head = changes_->renumbered_head;
      Tensor& target = example.targets[head];  // Heads may share its memory.
      std::vector<int32_t> ids(target.values<int32_t>().begin(), target.values<int32_t>().end());
      for (int32_t& id : ids) id = static_cast<int32_t>(new_label(head, id));
      target = Tensor::of(target.shape(), ids);
    }
    return example;
  }

  std::vector<int64_t> shard_sizes() const override {
    if (is_whole()) return stored_->shard_sizes();
    std::vector<int64_t> sizes;
    auto first = changes_->indices.begin();
    for (int64_t end_of_shard = 0; const int64_t stored_size : stored_->shard_sizes()) {
      end_of_shard += stored_size;
      const auto end = std::lower_bound(first, changes_->indices.end(), end_of_shard);
      if (end != first) sizes.push_back(end - first);
      first = end;
    }
    return sizes;
  }

  std::shared_ptr<const Dataset> share() const override {
    return std::make_shared<DatasetView>(*this);
  }

 private:
  bool is_whole() const { return changes_->indices.empty(); }
  int64_t stored(int64_t index) const { return is_whole() ? index : changes_->indices.at(index); }

  int64_t new_label(size_t head, int64_t label) const {
    const bool changes = head == changes_->renumbered_head && !changes_->ids.empty();
    return changes && label != kUnknownLabel ? changes_->ids[label] : label;
  }

  std::shared_ptr<const Dataset> stored_;
  std::shared_ptr<const Changes> changes_;
};

std::unique_ptr<Dataset> view_of(std::shared_ptr<const Dataset> dataset,
                                 const std::function<void(DatasetView::Changes&)>& change) {
  DatasetView::Changes changes{dataset->info()};
  change(changes);
  return std::make_unique<DatasetView>(std::move(dataset), std::move(changes));
}

}  // namespace

std::unique_ptr<Dataset> shareable(std::shared_ptr<const Dataset> dataset) {
  return view_of(std::move(dataset), [](auto& /*changes*/) {});
}

std::unique_ptr<Dataset> in_colour(std::shared_ptr<const Dataset> dataset) {
  return view_of(std::move(dataset), [](auto& changes) { changes.info.channels = 3; });
}

bool drops_alpha(const DatasetInfo& info) { return info.layout.starts_with("TFRecords"); }

std::unique_ptr<Dataset> with_levels(std::shared_ptr<const Dataset> dataset, LevelMapping levels) {
  if (drops_alpha(dataset->info())) levels.composites_alpha = false;
  return view_of(std::move(dataset), [&](auto& changes) { changes.levels = levels; });
}

std::unique_ptr<Dataset> for_heads(std::shared_ptr<const Dataset> dataset, size_t heads) {
  return view_of(std::move(dataset), [&](auto& changes) {
    DatasetInfo& info = changes.info;
    while (info.targets.size() < heads) info.add_label_target(info.class_names());
  });
}

std::unique_ptr<Dataset> subset_of(std::shared_ptr<const Dataset> dataset, Indices indices,
                                   std::string split) {
  ensure(!indices.empty(), "a split has an example");
  return view_of(std::move(dataset), [&](auto& changes) {
    changes.indices = std::move(indices);
    changes.info.split = std::move(split);
  });
}

std::unique_ptr<Dataset> as_multi_label(std::shared_ptr<const Dataset> dataset, size_t head) {
  return view_of(std::move(dataset),
                 [&](auto& changes) { changes.info.targets[head].is_multi_label = true; });
}

std::unique_ptr<Dataset> renumbered(std::shared_ptr<const Dataset> dataset, size_t head,
                                    std::vector<int> ids, const std::vector<std::string>& names) {
  return view_of(std::move(dataset), [&](auto& changes) {
    changes.info.targets[head].class_names = names;
    changes.renumbered_head = head;
    changes.ids = std::move(ids);
  });
}

}  // namespace tic
