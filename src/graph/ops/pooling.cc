#include "graph/ops/pooling.h"

namespace tic {

Values MaxPool::gradient(const Backward& b) const {
  return {emit(MaxPoolGrad{window}, {b.output_gradients[0], b.inputs[0]})};
}

Values AvgPool::gradient(const Backward& b) const {
  return {emit(AvgPoolGrad{window, b.inputs[0].shape()}, {b.output_gradients[0]})};
}

}  // namespace tic
