#include "run/plan/binary_heads.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/log.h"
#include "run/plan/fine_tuning.h"
#include "step/names.h"
#include "tasks/class_matching.h"

namespace tic {
namespace {

// Where either side has no names, it is class 1, as in PyTorch's labels.
std::optional<int> positive_class_among(const std::vector<std::string>& names,
                                        const std::vector<std::string>& stored) {
  if (names.size() != 2) return std::nullopt;
  if (stored.empty()) return 1;
  const NameMatch match = match_names(names, stored);
  const auto positive = std::ranges::find(match.ids, std::ssize(stored) - 1);
  if (positive != match.ids.end() && match.unclaimed.empty()) {
    return static_cast<int>(positive - match.ids.begin());
  }
  const bool are_ids =
      !are_named(names) || stored == std::vector<std::string>{"LABEL_0", "LABEL_1"};
  return are_ids ? std::optional(1) : std::nullopt;
}

// Classes are the last axis. The other class gets zeros.
CheckpointReader with_two_logits(const CheckpointReader& checkpoint, const Names& variables,
                                 int positive) {
  StoredTypes types = checkpoint.types();
  for (const std::string& variable : variables) {
    for (const std::string& name : {variable, average_of(variable)}) {
      const auto found = types.find(name);
      if (found == types.end() || found->second.dtype != DType::kFloat32) continue;
      Shape& shape = found->second.shape;
      if (!shape.empty() && shape.back() == 1) shape.back() = 2;
    }
  }
  const auto read = [checkpoint, types, positive](const std::string& name) {
    Tensor stored = checkpoint.read(name);
    if (stored.type() == types.at(name)) return stored;
    Tensor both = Tensor::zeros(types.at(name));
    const std::span<const float> values = stored.values<float>();
    for (size_t k = 0; k < values.size(); ++k) both.values<float>()[2 * k + positive] = values[k];
    return both;
  };
  return {checkpoint.prefix(), {types, read}};
}

}  // namespace

Pretrained with_binary_heads_for(const DatasetInfo& dataset, const ModelSpec& spec,
                                 Pretrained pretrained) {
  for (const size_t head : std::exchange(pretrained.binary_heads, {})) {
    std::vector<std::string>& stored = pretrained.class_names[head];
    const std::vector<std::string>& names = dataset.class_names(head);
    if (dataset.targets[head].is_multi_label) {
      if (stored.size() == 2) stored.erase(stored.begin());
    } else if (const std::optional<int> positive = positive_class_among(names, stored)) {
      log_info(R"(The checkpoint's one logit{} is taken to mean "{}" above 0, and "{}" below)",
               for_head(spec, head), names[*positive], names[1 - *positive]);
      pretrained.checkpoint =
          with_two_logits(pretrained.checkpoint, head_variables(spec, head), *positive);
      stored = names;
    } else {
      pretrained.binary_heads.push_back(head);
    }
  }
  return pretrained;
}

}  // namespace tic
