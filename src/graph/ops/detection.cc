#include "graph/ops/detection.h"

namespace tic {

Types SsdLoss::infer(const Types& in) const {
  const int64_t anchors = in[1].elements();
  ensure(in[0].elements() % anchors == 0 && in[0].elements() / anchors > formulas::kCodeSize,
         "each anchor has a code and logits");
  ensure(in[2].elements() == anchors * formulas::kCodeSize && in[3].elements() == anchors,
         "each anchor has a target and a weight");
  return {floats({}), floats({})};
}

Values SsdLoss::gradient(const Backward& b) const {
  Values inputs = b.inputs;
  inputs.insert(inputs.end(), b.output_gradients.begin(), b.output_gradients.end());
  return {emit(SsdLossGrad{rule}, inputs)};
}

formulas::AnchorBatch anchor_batch(const Types& in, const std::vector<std::byte*>& inputs) {
  return {.pictures = in[1].shape[0],
          .anchors = in[1].shape[1],
          .columns = in[0].elements() / in[1].elements() - formulas::kCodeSize,
          .predictions = reinterpret_cast<const float*>(inputs[0]),
          .labels = reinterpret_cast<const int32_t*>(inputs[1]),
          .target_codes = reinterpret_cast<const float*>(inputs[2]),
          .weights = reinterpret_cast<const float*>(inputs[3])};
}

}  // namespace tic
