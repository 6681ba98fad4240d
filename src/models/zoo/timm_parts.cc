#include "models/zoo/timm_parts.h"

#include <cmath>

namespace tic::timm {

Layer with_shortcut(const Layers& branch, int stride) {
  return [=](const Scope& s, Value in) {
    const Value x = chain(s, in, branch);
    return stride == 1 && x.depth() == in.depth() ? drop_path(s, x) + in : x;
  };
}

Trunk trunk_of(const Layer& stem, const std::vector<Layers>& stages, const Layer& after_pool) {
  Trunk trunk = {{stem}};
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (size_t index = 0; const Layer& block : stages[stage]) {
      trunk.stages.emplace_back(in_scope(fmt::format("blocks/{}/{}", stage, index++), {block}));
    }
    trunk.stages.push_back(end_point(fmt::format("blocks_{}", stage)));
  }
  trunk.stages.emplace_back("conv_head", Layers{global_avg_pool(), after_pool});
  return trunk;
}

// timm has no dropout unless it is asked for, as with --dropout_keep_prob.
Layers classifier(int classes) {
  return {dropout("dropout", 1),
          logits_conv("classifier", classes, uniform(1 / std::sqrt(classes)))};
}

}  // namespace tic::timm
