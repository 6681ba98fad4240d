#include "data/datasets/dataset.h"

#include <set>

#include "base/text.h"

namespace tic {

std::vector<int32_t> classes_of(std::span<const LabelledBox> boxes) {
  std::set<int32_t> ids;
  for (const LabelledBox& object : boxes) ids.insert(object.label);
  return {ids.begin(), ids.end()};
}

std::vector<int32_t> classes_shown(const TargetInfo& info, const Tensor& target) {
  return info.has_boxes ? classes_of(boxes_in(target)) : class_ids_in(target);
}

std::vector<int64_t> class_counts(const Dataset& dataset) {
  std::vector<int64_t> counts(dataset.info().num_classes());
  for (int64_t index = 0; index < dataset.size(); ++index) {
    for (const int32_t id : dataset.tags(index)) ++counts[id];
  }
  return counts;
}

std::vector<int32_t> strata_of(const Dataset& dataset) {
  const bool is_multi_label =
      dataset.info().has_boxes() ||
      (!dataset.info().targets.empty() && dataset.info().targets.front().is_multi_label);
  const std::vector<int64_t> counts =
      is_multi_label ? class_counts(dataset) : std::vector<int64_t>();
  std::vector<int32_t> strata(dataset.size());
  for (int64_t index = 0; index < dataset.size(); ++index) {
    if (!is_multi_label) {
      strata[index] = static_cast<int32_t>(dataset.label(index));
    } else if (const std::vector<int32_t> tags = dataset.tags(index); tags.empty()) {
      strata[index] = static_cast<int32_t>(counts.size());
    } else {
      strata[index] = std::ranges::min(tags, {}, [&](int32_t id) { return counts[id]; });
    }
  }
  return strata;
}

std::string class_name_of(const Dataset& dataset, int64_t index) {
  std::vector<std::string> names;
  for (const int32_t id : dataset.tags(index)) names.push_back(dataset.info().class_names()[id]);
  return join(names, ", ");
}

}  // namespace tic
