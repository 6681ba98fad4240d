#include "graph/ops/fused.h"

#include "graph/ops/basic.h"

namespace tic {

std::vector<int> FusedConcat::part_inputs() const {
  std::vector<int> indices;
  for (int index = 0; const std::optional<Activation>& affine : affines) {
    indices.push_back(index);
    index += affine ? 3 : 1;
  }
  return indices;
}

Types FusedConcat::infer(const Types& in) const {
  Types parts;
  for (const int index : part_inputs()) parts.push_back(in[index]);
  return Concat{}.infer(parts);
}

Types FusedConv::infer(const Types& in) const {
  const Types plain = {in.front(), in.back()};
  Types out = is_depthwise ? Depthwise{window}.infer(plain) : Conv{window}.infer(plain);
  if (moments) out.resize(3, per_channel(out[0]));
  return out;
}

Types FusedConvGrad::infer(const Types& in) const {
  Types out;
  if (dx) out.push_back(in[0].reshaped(*dx));
  if (dweights) out.push_back(floats(*dweights));
  if (coefficients_grad) out.resize(out.size() + 2, per_channel(out[0]));
  return out;
}

}  // namespace tic
