#include "graph/ops/normalization.h"

namespace tic {

TensorType per_channel(const TensorType& x) { return floats({x.shape.back()}); }

int64_t values_per_channel(const TensorType& x) { return x.elements() / x.shape.back(); }

Values Moments::gradient(const Backward& b) const {
  const Value z = b.inputs[0];
  const Values slope_and_offset =
      emit_all(MomentsGrad{values_per_channel(z.type())},
               {b.output_gradients[0], b.output_gradients[1], b.outputs[0]});
  return {emit(Affine{kLinear}, {z, slope_and_offset[0], slope_and_offset[1]})};
}

Values BatchNormCoefficients::gradient(const Backward& b) const {
  return emit_all(BatchNormCoefficientsGrad{epsilon}, {b.output_gradients[0], b.output_gradients[1],
                                                       b.inputs[0], b.inputs[1], b.inputs[2]});
}

Types Affine::infer(const Types& in) const {
  ensure(in[1] == per_channel(in[0]) && in[2] == in[1], "each channel has a scale and a shift");
  return {in[0]};
}

// The activation's mask is recomputed from z, so that y need not be kept.
Values Affine::gradient(const Backward& b) const {
  const Values operands = {b.output_gradients[0], b.inputs[0], b.inputs[1], b.inputs[2]};
  const Values coefficients = emit_all(AffineCoefficientsGrad{activation}, operands);
  return {emit(AffineInputGrad{activation}, operands), coefficients[0], coefficients[1]};
}

Types LayerNorm::infer(const Types& in) const {
  return {in[0], floats({values_per_channel(in[0])})};
}

// From the results alone, so that x need not be kept.
Values LayerNorm::gradient(const Backward& b) const {
  return {emit(LayerNormGrad{}, {b.output_gradients[0], b.outputs[0], b.outputs[1]})};
}

Values LocalResponseNorm::gradient(const Backward& b) const {
  return {emit(LocalResponseNormGrad{norm}, {b.output_gradients[0], b.inputs[0]})};
}

}  // namespace tic
