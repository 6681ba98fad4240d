#include "kernels/cpu/convolution/winograd_method.h"

#include <algorithm>

namespace tic::kernels::cpu {
namespace {

using formulas::Range;
using winograd::Kind;
using winograd::Lines;

// Of each point, so that a few tiles stay in L1 between the two axes.
constexpr int64_t kFloatsAtATime = 256;

RowRing::Layout ring_of(const Plan& plan) {
  const auto& [batch, depth, rows, columns] = plan.pass.sweep;
  const int64_t reach = plan.cells_across() * plan.cell_width() + columns.window - 1;
  const int64_t margin =
      std::max({columns.padding, reach - columns.padding - columns.input, int64_t{0}});
  return {plan.tiling->down->points(), rows.input, columns.input, margin, depth};
}

// Calls visit(a few of the rows, their part of the stack).
template <typename Visit>
void in_chunks(Range rows, Stack stack, const Visit& visit) {
  const int64_t most = std::max<int64_t>(kFloatsAtATime / stack.rows.pitch, 1);
  for (int64_t first = rows.begin; first < rows.end; first += most) {
    visit(Range{first, std::min(first + most, rows.end)}, stack.from(first - rows.begin));
  }
}

template <typename Visit>
void in_chunks(const RowSegment& cells, Stack stack, const Visit& visit) {
  in_chunks(Range{cells.column, cells.column + cells.count}, stack, [&](Range columns, Stack part) {
    visit(RowSegment{cells.image, cells.row, columns.begin, length(columns)}, part);
  });
}

}  // namespace

WinogradMethod::WinogradMethod(const Plan& plan, Range channels, ScratchAllocator& memory)
    : pass_(plan.pass),
      down_(*plan.tiling->down),
      across_(*plan.tiling->across),
      channels_(channels),
      ring_(ring_of(plan), memory),
      line_length_(pitch_for(
          std::max({kFloatsAtATime, pitch_for(plan.inner()), pitch_for(length(channels))}))),
      pixel_row_(memory.take(across_.points() * line_length_)),
      halfway_(memory.take(plan.points() * line_length_)) {}

// row_of(y) gives the pixels of one row of the tiles.
template <typename RowOf>
void WinogradMethod::to_points(Kind kind, Tiles tiles, const RowOf& row_of, Stack to) {
  const int64_t row_step = across_.points() * line_length_;
  for (int64_t y = 0; y < tiles.height; ++y) {
    transform(across_, kind, tiles.count, tiles.width, row_of(y),
              {halfway_ + y * row_step, line_length_, to.rows.pitch});
  }
  transform(down_, kind, across_.points(), (tiles.count - 1) * to.rows.pitch + tiles.width,
            {halfway_, row_step, line_length_},
            {to.rows.data, across_.points() * to.point_step, to.point_step});
}

// Calls take(y, the pixels of that row of the tiles).
template <typename Take>
void WinogradMethod::from_points(Kind kind, Tiles tiles, Stack from, int64_t pixels_across,
                                 const Take& take) {
  const int64_t row_step = across_.points() * line_length_;
  transform(down_, kind, across_.points(), (tiles.count - 1) * from.rows.pitch + tiles.width,
            {from.rows.data, across_.points() * from.point_step, from.point_step},
            {halfway_, row_step, line_length_});
  const Rows pixels{pixel_row_, round_up(tiles.width, kCacheLineFloats)};
  for (int64_t y = 0; y < tiles.height; ++y) {
    transform(across_, kind, tiles.count, tiles.width,
              {halfway_ + y * row_step, line_length_, from.rows.pitch},
              {pixels.data, pixels.pitch, pixels_across * pixels.pitch});
    take(y, pixels);
  }
}

RowSegment WinogradMethod::pixels_of(const RowSegment& cells, int64_t row) const {
  const int64_t y = cells.row * down_.outputs + row;
  const int64_t x = cells.column * across_.outputs;
  const int64_t count = std::min(cells.count * across_.outputs, pass_.sweep.columns.output - x);
  return {cells.image, y, x, y < pass_.sweep.rows.output ? count : 0};
}

void WinogradMethod::read_patches(const RowSegment& cells, Stack to) {
  const formulas::Sweep& sweep = pass_.sweep;
  const int64_t depth = sweep.channels;
  const float* rows[winograd::kMaxPoints];
  for (int y = 0; y < down_.points(); ++y) {
    rows[y] = ring_.row(cells.image, cells.row * down_.outputs - sweep.rows.padding + y);
  }
  in_chunks(cells, to, [&](const RowSegment& chunk, Stack part) {
    const int64_t left = chunk.column * across_.outputs - sweep.columns.padding;
    const auto row_of = [&](int64_t y) {
      return Lines<const float>{rows[y] + left * depth, depth, across_.outputs * depth};
    };
    to_points(Kind::kInput, {chunk.count, down_.points(), depth}, row_of, part);
  });
}

void WinogradMethod::read_partner(const Source& partner, const RowSegment& cells, Stack to) {
  const Rows row{pixel_row_, round_up(length(channels_), kCacheLineFloats)};
  in_chunks(cells, to, [&](const RowSegment& chunk, Stack part) {
    const auto row_of = [&](int64_t y) {
      const RowSegment pixels = pixels_of(chunk, y);
      if (pixels.count > 0) partner.load(pass_.results.run_of(pixels, channels_), row);
      std::fill(row[pixels.count], row[chunk.count * across_.outputs], 0);
      return Lines<const float>{row.data, row.pitch, across_.outputs * row.pitch};
    };
    to_points(Kind::kOutputBack, {chunk.count, down_.outputs, length(channels_)}, row_of, part);
  });
}

void WinogradMethod::write_results(Stack from, const RowSegment& cells, const Sink& sink,
                                   ChannelSums& sums) {
  const int64_t height =
      std::min<int64_t>(down_.outputs, pass_.sweep.rows.output - cells.row * down_.outputs);
  in_chunks(cells, from, [&](const RowSegment& chunk, Stack part) {
    const auto take = [&](int64_t y, Rows pixels) {
      sink.store(pass_.results.run_of(pixels_of(chunk, y), channels_), pixels, sums);
    };
    from_points(Kind::kOutput, {chunk.count, height, length(channels_)}, part, across_.outputs,
                take);
  });
}

// The window is one tile, and a few rows of the panel together are each tap's pixel.
void WinogradMethod::read_weights(const float* weights, Range rows, Range channels, Stack to) {
  in_chunks(rows, to, [&](Range chunk, Stack part) {
    const auto row_of = [&](int64_t y) {
      for (int64_t x = 0; x < across_.taps; ++x) {
        pass_.weights.pack(weights + pass_.weights.offset_of_tap(y, x), chunk, channels,
                           {pixel_row_ + x * line_length_, part.rows.pitch});
      }
      return Lines<const float>{pixel_row_, line_length_, 0};
    };
    to_points(Kind::kWeights, {1, down_.taps, length(chunk) * part.rows.pitch}, row_of, part);
  });
}

void WinogradMethod::write_dweights(Stack from, Range rows, Range channels, float* dweights) {
  in_chunks(rows, from, [&](Range chunk, Stack part) {
    const auto take = [&](int64_t y, Rows taps) {
      for (int64_t x = 0; x < across_.taps; ++x) {
        pass_.weights.unpack({taps[x], part.rows.pitch}, chunk, channels,
                             dweights + pass_.weights.offset_of_tap(y, x));
      }
    };
    from_points(Kind::kWeightsBack, {1, down_.taps, length(chunk) * part.rows.pitch}, part,
                across_.taps, take);
  });
}

}  // namespace tic::kernels::cpu
