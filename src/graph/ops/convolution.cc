#include "graph/ops/convolution.h"

namespace tic {
namespace {

Shape weight_shape(const Window& window, const TensorType& images, int64_t depth) {
  return {window.size.height, window.size.width, images.shape.back(), depth};
}

}  // namespace

Types Conv::infer(const Types& in) const {
  const int64_t depth = in[1].shape.back();
  ensure(in[1].shape == weight_shape(window, in[0], depth), "the weights fit the window and input");
  return {window.output_type(in[0], depth)};
}

// The weights' gradient comes first: x is then free, and dx can take its memory.
Values Conv::gradient(const Backward& b) const {
  const Value dy = b.output_gradients[0];
  const Value dweights = emit(ConvWeightGrad{window}, {dy, b.inputs[0]});
  return {emit(ConvInputGrad{window, b.inputs[0].shape()}, {dy, b.inputs[1]}), dweights};
}

Types ConvWeightGrad::infer(const Types& in) const {
  return {floats(weight_shape(window, in[1], in[0].shape.back()))};
}

Types Depthwise::infer(const Types& in) const {
  const int64_t multiplier = in[1].shape.back();
  Shape fitting = weight_shape(window, in[0], multiplier);
  fitting[2] /= multiplier;
  ensure(in[1].shape == fitting && in[0].shape.back() % multiplier == 0,
         "the weights fit the window and input");
  return {window.output_type(in[0], in[0].shape.back())};
}

Values Depthwise::gradient(const Backward& b) const {
  return emit_all(DepthwiseGrad{window}, {b.output_gradients[0], b.inputs[0], b.inputs[1]});
}

Types Dense::infer(const Types& in) const {
  const int64_t batch = in[0].shape[0];
  ensure(in[1].shape.size() == 2 && batch * in[1].shape[0] == in[0].elements(),
         "the weights have a row for each value of an example");
  return {in[0].reshaped({batch, 1, 1, in[1].shape[1]})};
}

Values Dense::gradient(const Backward& b) const {
  const Value dy = b.output_gradients[0];
  const Value dweights = emit(DenseWeightGrad{}, {dy, b.inputs[0]});
  return {emit(DenseInputGrad{b.inputs[0].shape()}, {dy, b.inputs[1]}), dweights};
}

Types DenseWeightGrad::infer(const Types& in) const {
  return {floats({in[1].elements() / in[1].shape[0], in[0].shape.back()})};
}

}  // namespace tic
