#include "models/zoo/timm_parts.h"

#include <cmath>

namespace tic::timm {

Trunk trunk_of(const Layer& stem, const std::vector<Layers>& stages, const Layers& last) {
  Trunk trunk = {{stem}};
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (size_t index = 0; const Layer& block : stages[stage]) {
      trunk.stages.emplace_back(in_scope(fmt::format("blocks/{}/{}", stage, index++), {block}));
    }
    trunk.stages.push_back(end_point(fmt::format("blocks_{}", stage)));
  }
  trunk.stages.emplace_back("conv_head", last);
  return trunk;
}

// timm has no dropout unless it is asked for, as with --dropout_keep_prob.
Layers classifier(int classes) {
  return {global_avg_pool(), dropout("dropout", 1),
          logits_conv("classifier", classes, uniform(1 / std::sqrt(classes)))};
}

}  // namespace tic::timm
