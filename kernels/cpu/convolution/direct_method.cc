#include "kernels/cpu/convolution/direct_method.h"

#include <algorithm>

#include "kernels/cpu/copy.h"

namespace tic::kernels::cpu {
namespace {

using formulas::Axis;
using formulas::Range;

bool needs_no_padding(const Axis& axis) {
  return axis.window == 1 && axis.padding == 0 && (axis.output - 1) * axis.stride < axis.input;
}

// Calls visit(the tap's offset, its source channels, the first of their rows) within `rows`.
template <typename Visit>
void for_each_tap(const Pass& pass, Range rows, const Visit& visit) {
  const int64_t depth = pass.sweep.channels;
  const int64_t width = pass.sweep.columns.window;
  for (int64_t row = rows.begin; row < rows.end;) {
    const int64_t tap = row / depth;
    const Range channels{row % depth, std::min(depth, rows.end - tap * depth)};
    visit(pass.weights.offset_of_tap(tap / width, tap % width), channels, row - rows.begin);
    row += length(channels);
  }
}

}  // namespace

DirectMethod::DirectMethod(const Plan& plan, Range channels, ScratchAllocator& memory)
    : pass_(plan.pass), channels_(channels) {
  const auto& [batch, depth, rows, columns] = pass_.sweep;
  if (pass_.taps() == 0 || (needs_no_padding(rows) && needs_no_padding(columns))) return;
  const int64_t reach = (columns.output - 1) * columns.stride + columns.window - columns.padding;
  const int64_t margin = std::max({columns.padding, reach - columns.input, int64_t{0}});
  ring_.emplace(RowRing::Layout{rows.window, rows.input, columns.input, margin, depth}, memory);
}

void DirectMethod::start(const Source& source) {
  source_ = &source;
  if (ring_) ring_->start(source);
}

void DirectMethod::read_patches(const RowSegment& cells, Stack to) {
  const auto& [batch, depth, rows, columns] = pass_.sweep;
  const int64_t top = cells.row * rows.stride - rows.padding;
  const int64_t left = cells.column * columns.stride - columns.padding;
  if (!ring_) {
    const int64_t first = (cells.image * rows.input + top) * columns.input + left;
    return source_->load({first, cells.count, {0, depth}, columns.stride}, to.rows);
  }
  const int64_t width = columns.window * depth;
  for (int64_t y = 0; y < rows.window; ++y) {
    const ConstRows windows{ring_->row(cells.image, top + y) + left * depth,
                            columns.stride * depth};
    copy_rows(cells.count, width, windows, to.rows.from(0, y * width));
  }
}

void DirectMethod::read_partner(const Source& partner, const RowSegment& cells, Stack to) {
  partner.load(pass_.results.run_of(cells, channels_), to.rows);
}

void DirectMethod::write_results(Stack from, const RowSegment& cells, const Sink& sink,
                                 ChannelSums& sums) {
  sink.store(pass_.results.run_of(cells, channels_), from.rows, sums);
}

void DirectMethod::read_weights(const float* weights, Range rows, Range channels, Stack to) {
  for_each_tap(pass_, rows, [&](int64_t tap, Range source_channels, int64_t row) {
    pass_.weights.pack(weights + tap, source_channels, channels, to.rows.from(row));
  });
}

void DirectMethod::write_dweights(Stack from, Range rows, Range channels, float* dweights) {
  for_each_tap(pass_, rows, [&](int64_t tap, Range source_channels, int64_t row) {
    pass_.weights.unpack(from.rows.from(row), source_channels, channels, dweights + tap);
  });
}

}  // namespace tic::kernels::cpu
