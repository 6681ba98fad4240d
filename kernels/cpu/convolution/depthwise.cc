#include "kernels/cpu/convolution/depthwise.h"

#include <algorithm>
#include <span>

#include "kernels/cpu/convolution/depthwise_rows.h"
#include "kernels/cpu/convolution/row_ring.h"
#include "kernels/cpu/parallel.h"

namespace tic::kernels::cpu {
namespace {

using formulas::Range;
using formulas::Sweep;

int64_t weight_count(const Sweep& sweep) {
  return sweep.rows.window * sweep.columns.window * sweep.channels;
}

// Holds rows of x going forward, and of dy going backward. A window fits in either margin.
RowRing::Layout ring_of(const Sweep& sweep, int64_t height, int64_t width, int64_t depth) {
  return {sweep.rows.window, height, width, sweep.columns.window, depth};
}

// One worker's scratch memory, which its ring follows.
struct Workspace {
  Workspace(const Sweep& sweep, ScratchAllocator& memory)
      : dweights(memory.take(weight_count(sweep))),
        row(memory.take(sweep.columns.input * sweep.channels)),
        taps(memory.take<Tap>(sweep.rows.window * sweep.columns.window)) {}

  float* dweights;
  float* row;  // Of x; and of y or dx, where those cannot be computed in place.
  Tap* taps;
};

size_t worker_bytes(const Sweep& sweep) {
  ScratchAllocator counter;
  const Workspace work(sweep, counter);
  const RowRing larger_ring(ring_of(sweep, sweep.rows.input, sweep.columns.input, sweep.channels),
                            counter);
  return counter.taken();
}

// Some channels of some rows, which count through the batch.
struct Piece {
  Range rows;
  Range channels;
};

// Workers take whole rows if each then has a few. Otherwise the channels are cut into slabs too,
// and the items to share out are the rows of one slab after another.
class Division {
 public:
  Division(int64_t rows, int64_t channels) : rows_(rows), channels_(channels) {
    constexpr int64_t kMinRows = 4;  // With fewer, a worker mostly loads its neighbours' rows.
    constexpr int64_t kUnit = 32;    // A line of the cache, in either element type.
    const int64_t slabs = divide_up(kMinRows * worker_count(), rows);
    depth_ = std::min(round_up(divide_up(channels, slabs), kUnit), channels);
  }

  int64_t items() const { return rows_ * divide_up(channels_, depth_); }
  int64_t depth() const { return depth_; }

  template <typename Visit>
  void for_each_piece(const Share& share, const Visit& visit) const {
    for (int64_t slab = share.begin / rows_; slab * rows_ < share.end; ++slab) {
      visit(Piece{{std::max<int64_t>(share.begin - slab * rows_, 0),
                   std::min(share.end - slab * rows_, rows_)},
                  {slab * depth_, std::min((slab + 1) * depth_, channels_)}});
    }
  }

 private:
  int64_t rows_;
  int64_t channels_;
  int64_t depth_;
};

// The ChannelSums of all workers, and then a piece for each.
struct Scratch {
  Scratch(const Sweep& sweep, std::byte* start)
      : sums(start),
        pieces(start + ChannelSums::scratch_bytes(worker_count(), sweep.channels)),
        piece_bytes(worker_bytes(sweep)) {}

  ScratchAllocator of(int worker) const { return ScratchAllocator(pieces + worker * piece_bytes); }

  std::byte* sums;
  std::byte* pieces;
  size_t piece_bytes;
};

// Prefetches what the next row reads and writes. Rows count through the batch.
Lookahead look_ahead(const Sweep& sweep, const Forward& io, int64_t row) {
  const auto& [batch, channels, rows, columns] = sweep;
  const auto end_of_x = [&](int64_t at) {
    const int64_t in_image = inputs_of(sweep.rows, at % sweep.rows.output).end;
    return (at / sweep.rows.output * sweep.rows.input + in_image) * sweep.columns.input;
  };
  Lookahead ahead;
  if (row + 1 == batch * rows.output) return ahead;
  io.x.look_ahead(end_of_x(row), end_of_x(row + 1) - end_of_x(row), ahead);
  io.y.look_ahead((row + 1) * columns.output, columns.output, ahead);
  return ahead;
}

Lookahead look_ahead(const Sweep& sweep, const Backward& io, int64_t row) {
  const auto& [batch, channels, rows, columns] = sweep;
  const auto end_of_dy = [&](int64_t at) {
    const int64_t in_image = outputs_of(sweep.rows, at % sweep.rows.input).end;
    return (at / sweep.rows.input * sweep.rows.output + in_image) * sweep.columns.output;
  };
  Lookahead ahead;
  if (row + 1 == batch * rows.input) return ahead;
  io.x.look_ahead((row + 1) * columns.input, columns.input, ahead);
  io.dy.look_ahead(end_of_dy(row), end_of_dy(row + 1) - end_of_dy(row), ahead);
  io.dx.look_ahead((row + 1) * columns.input, columns.input, ahead);
  return ahead;
}

// The taps of the first pixel of one row of y.
std::span<const Tap> forward_taps(const Sweep& sweep, int64_t row, int64_t depth, RowRing& x,
                                  Tap* taps, Lookahead& ahead) {
  const auto& [batch, channels, rows, columns] = sweep;
  const int64_t out_y = row % rows.output;
  Tap* next_tap = taps;
  const Range covered = inputs_of(rows, out_y);
  for (int64_t in_y = covered.begin; in_y < covered.end; ++in_y) {
    const float* pixels = x.row(row / rows.output, in_y, &ahead);
    const int64_t first_tap = tap_of(rows, out_y, in_y) * columns.window;
    for (int64_t k = 0; k < columns.window; ++k) {
      *next_tap++ = {pixels + (k - columns.padding) * depth, (first_tap + k) * channels};
    }
  }
  return {taps, next_tap};
}

// `memory` is what follows the workspace.
void forward_piece(const Sweep& sweep, const Forward& io, const Piece& piece, const Workspace& work,
                   ScratchAllocator memory, ChannelSums& sums) {
  const auto& [batch, channels, rows, columns] = sweep;
  const int64_t depth = length(piece.channels);
  const float* weights = io.weights + piece.channels.begin;
  RowRing x(ring_of(sweep, rows.input, columns.input, depth), memory);
  x.start(io.x, piece.channels.begin);

  for (int64_t row = piece.rows.begin; row < piece.rows.end; ++row) {
    Lookahead ahead = depth == channels ? look_ahead(sweep, io, row) : Lookahead();
    const std::span<const Tap> taps = forward_taps(sweep, row, depth, x, work.taps, ahead);
    const Run run{row * columns.output, columns.output, piece.channels, 1, &ahead};
    const Rows y = io.y.place_of(run).value_or(Rows{work.row, depth});
    convolve_row({columns.output, depth, columns.stride, taps, weights}, y.data, ahead);
    io.y.store(run, y, sums);
  }
}

// The taps that meet one pixel of x, in the given row of the batch. Every stride-th pixel after it
// meets the same ones, at consecutive pixels of dy.
std::span<const Tap> backward_taps(const Sweep& sweep, int64_t row, int64_t in_x, int64_t depth,
                                   RowRing& dy, Tap* taps, Lookahead& ahead) {
  const auto& [batch, channels, rows, columns] = sweep;
  const int64_t in_y = row % rows.input;
  const int64_t padded_x = in_x + columns.padding;
  Tap* next_tap = taps;
  const Range covering = outputs_of(rows, in_y);
  for (int64_t out_y = covering.begin; out_y < covering.end; ++out_y) {
    const float* pixels = dy.row(row / rows.input, out_y, &ahead);
    const int64_t first_tap = tap_of(rows, out_y, in_y) * columns.window;
    int64_t out_x = padded_x / columns.stride;
    for (int64_t k = padded_x % columns.stride; k < columns.window; k += columns.stride) {
      *next_tap++ = {pixels + out_x-- * depth, (first_tap + k) * channels};
    }
  }
  return {taps, next_tap};
}

void backward_piece(const Sweep& sweep, const Backward& io, const Piece& piece,
                    const Workspace& work, ScratchAllocator memory, ChannelSums& sums) {
  const auto& [batch, channels, rows, columns] = sweep;
  const int64_t depth = length(piece.channels);
  const float* weights = io.weights + piece.channels.begin;
  RowRing dy(ring_of(sweep, rows.output, columns.output, depth), memory);
  dy.start(io.dy, piece.channels.begin);

  for (int64_t row = piece.rows.begin; row < piece.rows.end; ++row) {
    Lookahead ahead = depth == channels ? look_ahead(sweep, io, row) : Lookahead();
    const Run run{row * columns.input, columns.input, piece.channels, 1, &ahead};
    const Rows x{work.row, depth};
    const Rows dx = io.dx.place_of(run).value_or(x);
    io.x.load(run, x);
    for (int64_t first = 0; first < std::min(columns.stride, columns.input); ++first) {
      const int64_t count = divide_up(columns.input - first, columns.stride);
      const std::span<const Tap> taps =
          backward_taps(sweep, row, first, depth, dy, work.taps, ahead);
      convolve_row_backward({count, depth, columns.stride, taps, weights}, x[first], dx[first],
                            work.dweights + piece.channels.begin, ahead);
    }
    io.dx.store(run, dx, sums);
  }
}

void sum_weight_grads(const Sweep& sweep, const Scratch& scratch, int workers, float* dweights) {
  parallel_for(weight_count(sweep), workers, [&](const Share& share) {
    std::fill(dweights + share.begin, dweights + share.end, 0);
    for (int worker = 0; worker < workers; ++worker) {
      ScratchAllocator memory = scratch.of(worker);
      const float* part = Workspace(sweep, memory).dweights;
      for (int64_t i = share.begin; i < share.end; ++i) dweights[i] += part[i];
    }
  });
}

}  // namespace

size_t depthwise_scratch_bytes(const Sweep& sweep) {
  return ChannelSums::scratch_bytes(worker_count(), sweep.channels) +
         worker_count() * worker_bytes(sweep);
}

void depthwise(const Sweep& sweep, const Forward& io, std::byte* scratch) {
  const Scratch workspaces(sweep, scratch);
  const int64_t rows = sweep.batch * sweep.rows.output;
  const Division division(rows, sweep.channels);
  const int workers = parallel_for(
      division.items(), sweep.columns.input * division.depth(), [&](const Share& share) {
        ScratchAllocator memory = workspaces.of(share.worker);
        const Workspace work(sweep, memory);
        ChannelSums sums(workspaces.sums, share.worker, sweep.channels);
        division.for_each_piece(share, [&](const Piece& piece) {
          forward_piece(sweep, io, piece, work, memory, sums);
        });
      });
  io.y.finish(scratch, workers, rows * sweep.columns.output);
}

void depthwise(const Sweep& sweep, const Backward& io, std::byte* scratch) {
  const Scratch workspaces(sweep, scratch);
  const int64_t rows = sweep.batch * sweep.rows.input;
  const Division division(rows, sweep.channels);
  const int workers = parallel_for(
      division.items(), sweep.columns.input * division.depth(), [&](const Share& share) {
        ScratchAllocator memory = workspaces.of(share.worker);
        const Workspace work(sweep, memory);
        ChannelSums sums(workspaces.sums, share.worker, sweep.channels);
        std::fill_n(work.dweights, weight_count(sweep), 0);
        division.for_each_piece(share, [&](const Piece& piece) {
          backward_piece(sweep, io, piece, work, memory, sums);
        });
      });
  sum_weight_grads(sweep, workspaces, workers, io.dweights);
  io.dx.finish(scratch, workers, rows * sweep.columns.input);
}

}  // namespace tic::kernels::cpu
