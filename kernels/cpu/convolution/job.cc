#include "kernels/cpu/convolution/job.h"

#include <algorithm>

#include "kernels/cpu/convolution/pairs.h"

namespace tic::kernels::cpu {
namespace {

using formulas::Range;

Stack take_stack(ScratchAllocator& memory, const Plan& plan, int64_t width) {
  const int64_t point_step = pitch_for(plan.block * pitch_for(width));
  return {{memory.take(plan.points() * point_step), pitch_for(width)}, point_step};
}

// The pixels of a tensor that lie as far into it as these cells do into theirs, and `lead` further.
template <typename Image>
void look_ahead_in(const Image& image, int64_t pixels, int64_t lead, const Plan& plan, Range cells,
                   Lookahead& ahead) {
  const double pixels_per_cell = static_cast<double>(pixels) / plan.cells();
  const auto place_of = [&](int64_t cell) {
    return std::min(static_cast<int64_t>(cell * pixels_per_cell) + lead, pixels);
  };
  image.look_ahead(place_of(cells.begin), place_of(cells.end) - place_of(cells.begin), ahead);
}

}  // namespace

Job::Job(const Plan& plan, Products products, int64_t index, ScratchAllocator& memory)
    : plan_(plan),
      products_(products),
      cells_(plan.cells_of(index)),
      channels_(plan.channels_of(index)),
      layout_(plan.inner(), length(channels_)),
      weights_layout_(divide_up(plan.inner(), plan.factors == Factors::kPairs ? 2 : 1),
                      length(channels_)),
      matrix_step_(pitch_for(layout_.size())),
      weights_(
          memory.take(products.results ? plan.points() * pitch_for(weights_layout_.size()) : 0)),
      dweights_(memory.take(products.dweights ? plan.points() * matrix_step_ : 0)),
      patches_(take_stack(memory, plan, plan.inner())),
      results_(take_stack(memory, plan, length(channels_))) {
  if (plan.factors == Factors::kPairs) {
    const Panel largest = weights_layout_.panel(0);
    unpaired_panel_ = memory.take(2 * length(largest.rows) * largest.pitch);
    paired_patches_ = memory.take_rows(divide_up(plan.block, 2), plan.inner());
  }
  if (plan.tiling) {
    method_ = &winograd_.emplace(plan, channels_, memory);
  } else {
    method_ = &direct_.emplace(plan, channels_, memory);
  }
}

Stack Job::stack_of(const Panel& panel, float* matrices) const {
  return {{matrices + panel.offset, panel.pitch}, matrix_step_};
}

Range Job::channels_of(const Panel& panel) const {
  return {channels_.begin + panel.columns.begin, channels_.begin + panel.columns.end};
}

// Calls visit(cells along one row, their part of the stack).
template <typename Visit>
void Job::for_each_segment(Range cells, Stack stack, const Visit& visit) const {
  const int64_t across = plan_.cells_across();
  const int64_t down = plan_.cells_down();
  for (int64_t cell = cells.begin; cell < cells.end;) {
    const int64_t row = cell / across;
    const int64_t count = std::min(across - cell % across, cells.end - cell);
    visit(RowSegment{row / down, row % down, cell % across, count}, stack.from(cell - cells.begin));
    cell += count;
  }
}

// Prefetches this block's results, and what the next block reads. Tensors of which the job skips
// parts are left to the hardware prefetcher.
Lookahead Job::look_ahead(const PassOperands& io, Range block) const {
  const Pass& pass = plan_.pass;
  const auto& [batch, depth, rows, columns] = pass.sweep;
  const Range next{block.end, std::min(block.end + plan_.block, cells_.end)};
  Lookahead ahead;
  if (length(channels_) == pass.depth && pass.results.column_step == 1) {
    const int64_t pixels = batch * rows.output * columns.output;
    const int64_t lead = plan_.cell_height() > 1 ? plan_.cell_height() * columns.output : 0;
    look_ahead_in(io.results, pixels, lead, plan_, block, ahead);
    look_ahead_in(io.partner, pixels, lead, plan_, next, ahead);
  }
  if (rows.window >= rows.stride) {
    const int64_t rows_loaded = plan_.cell_height() + rows.window - 1 - rows.padding;
    const int64_t lead = pass.taps() > 1 ? rows_loaded * columns.input : 0;
    look_ahead_in(io.source, batch * rows.input * columns.input, lead, plan_, next, ahead);
  }
  return ahead;
}

void Job::read_weights(const float* weights) {
  for (int64_t index = 0; index < weights_layout_.panel_count(); ++index) {
    const Panel panel = weights_layout_.panel(index);
    const Stack to = stack_of(panel, weights_);
    if (plan_.factors == Factors::kFloats) {
      method_->read_weights(weights, panel.rows, channels_of(panel), to);
      continue;
    }
    const Range rows{2 * panel.rows.begin, std::min(2 * panel.rows.end, plan_.inner())};
    const Rows unpaired{unpaired_panel_, panel.pitch};
    method_->read_weights(weights, rows, channels_of(panel), {unpaired, 0});
    pair_rows(length(rows), panel.pitch, unpaired, to.rows);
  }
}

void Job::multiply_floats(Range block, Lookahead& ahead) {
  for (int64_t point = 0; point < plan_.points(); ++point) {
    if (products_.dweights) {
      correlate(Factors::kFloats, length(block), patches_.of(point), results_.of(point), layout_,
                dweights_ + point * matrix_step_, block.begin > cells_.begin, ahead);
    }
    if (products_.results) {
      multiply(Factors::kFloats, length(block), patches_.of(point), layout_,
               weights_ + point * matrix_step_, results_.of(point), ahead);
    }
  }
}

void Job::multiply_pairs(Range block, Lookahead& ahead) {
  const int64_t count = length(block);
  if (products_.dweights) {
    pair_rows(count, plan_.inner(), patches_.rows, paired_patches_);
    pair_rows(count, length(channels_), results_.rows, results_.rows);
    correlate(Factors::kPairs, divide_up(count, 2), paired_patches_, results_.rows, layout_,
              dweights_, block.begin > cells_.begin, ahead);
  }
  if (products_.results) {
    pair_columns(count, plan_.inner(), patches_.rows);
    multiply(Factors::kPairs, count, patches_.rows, weights_layout_, weights_, results_.rows,
             ahead);
  }
}

void Job::run_block(const PassOperands& io, Range block, ChannelSums& sums) {
  Lookahead ahead = look_ahead(io, block);
  for_each_segment(block, patches_,
                   [&](const RowSegment& cells, Stack to) { method_->read_patches(cells, to); });

  if (products_.dweights) {
    for_each_segment(block, results_, [&](const RowSegment& cells, Stack to) {
      method_->read_partner(io.partner, cells, to);
    });
  }
  if (plan_.factors == Factors::kPairs) {
    multiply_pairs(block, ahead);
  } else {
    multiply_floats(block, ahead);
  }
  if (products_.results) {
    for_each_segment(block, results_, [&](const RowSegment& cells, Stack from) {
      method_->write_results(from, cells, io.results, sums);
    });
  }
}

void Job::run(const PassOperands& io, ChannelSums& sums) {
  if (plan_.pass.taps() == 0) {
    std::fill_n(results_.rows.data, results_.point_step, 0);
    const auto write_zeros = [&](const RowSegment& cells, Stack zeros) {
      method_->write_results(zeros, cells, io.results, sums);
    };
    if (products_.results) for_each_segment(cells_, {{results_.rows.data, 0}, 0}, write_zeros);
    return;
  }

  if (products_.results) read_weights(io.weights);
  method_->start(io.source);
  for (int64_t first = cells_.begin; first < cells_.end; first += plan_.block) {
    run_block(io, {first, std::min(first + plan_.block, cells_.end)}, sums);
  }
}

void Job::add_dweights_of(const Job& other, int64_t index) {
  const Panel panel = layout_.panel(index);
  for (int64_t point = 0; point < plan_.points(); ++point) {
    float* sums = stack_of(panel, dweights_).of(point).data;
    const float* terms = stack_of(panel, other.dweights_).of(point).data;
    for (int64_t i = 0; i < length(panel.rows) * panel.pitch; ++i) sums[i] += terms[i];
  }
}

void Job::write_dweights(int64_t index, float* dweights) {
  const Panel panel = layout_.panel(index);
  method_->write_dweights(stack_of(panel, dweights_), panel.rows, channels_of(panel), dweights);
}

}  // namespace tic::kernels::cpu
