#include "graph/ops/window.h"

#include <algorithm>

#include "base/error.h"

namespace tic {
namespace {

formulas::Axis make_axis(int64_t input, int64_t window, int64_t stride, Padding padding) {
  if (padding == kValid) {
    ensure(input >= window, "a window fits its input");
    return {input, (input - window) / stride + 1, window, stride, 0};
  }
  const int64_t output = (input + stride - 1) / stride;
  if (padding == kCentred) return {input, output, window, stride, (window - 1) / 2};
  const int64_t total_padding = std::max<int64_t>((output - 1) * stride + window - input, 0);
  return {input, output, window, stride, total_padding / 2};
}

}  // namespace

formulas::Sweep Window::sweep(const Shape& images) const {
  ensure(images.size() == 4, "images are [batch, height, width, channels]");
  return {.batch = images[0],
          .channels = images[3],
          .rows = make_axis(images[1], size.height, stride, padding),
          .columns = make_axis(images[2], size.width, stride, padding)};
}

TensorType Window::output_type(const TensorType& images, int64_t depth) const {
  const formulas::Sweep over = sweep(images.shape);
  return images.reshaped({over.batch, over.rows.output, over.columns.output, depth});
}

}  // namespace tic
