#include "graph/ops/loss.h"

namespace tic {
namespace {

Values dloss_and_inputs(const Backward& b) {
  Values values = b.inputs;
  values.insert(values.begin(), b.output_gradients[0]);
  return values;
}

}  // namespace

Types CrossEntropy::infer(const Types& in) const {
  ensure(in[0].elements() == in[1].elements() && in[0].shape.back() == in[1].shape.back(),
         "there is a target for each logit");
  ensure(in.size() == 2 || in[2] == floats({in[0].shape.back()}), "each class has a weight");
  return {floats({})};
}

Values CrossEntropy::gradient(const Backward& b) const {
  return {emit(CrossEntropyGrad{weight}, dloss_and_inputs(b))};
}

Values SigmoidLoss::gradient(const Backward& b) const {
  return {emit(SigmoidLossGrad{*this}, dloss_and_inputs(b))};
}

}  // namespace tic
