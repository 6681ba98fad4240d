#include "step/update_spans.h"

namespace tic {

std::vector<UpdateSpan> update_spans(const StepSettings& settings) {
  std::vector<UpdateSpan> spans;
  size_t offset = 0;
  for (const VariableGroup& group : settings.groups) {
    if (!group.trained) continue;
    for (const VariableGroup::Member& member : group.members) {
      const float factor =
          settings.rate_factors.empty() ? 1 : settings.rate_factors.at(member.name);
      const auto has_other_decay = [&](const UpdateSpan& last) {
        return last.decay_factor > 0 && last.decay_factor != group.decay_factor;
      };
      if (spans.empty() || spans.back().rate_factor != factor || has_other_decay(spans.back())) {
        spans.push_back({fmt::format("flat/span_{}", spans.size()), offset, factor});
      }
      UpdateSpan& span = spans.back();
      const auto length = static_cast<int64_t>(align_up(member.type.bytes()) / sizeof(float));
      // As in timm, only variables under weight decay have a trust ratio.
      span.variables.push_back({length, group.is_decayed() && settings.options.weight_decay > 0});
      span.length += length;
      span.decay_factor = group.decay_factor;
      if (!group.is_decayed()) span.undecayed += length;
      offset += length * sizeof(float);
    }
  }
  return spans;
}

}  // namespace tic
