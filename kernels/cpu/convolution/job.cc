#include "kernels/cpu/convolution/job.h"

#include <algorithm>

namespace tic::kernels::cpu {
namespace {

using formulas::Range;

Stack take_stack(ScratchAllocator& memory, const Plan& plan, int64_t pitch) {
  const int64_t point_step = pitch_for(plan.block * pitch);
  return {{memory.take(plan.points() * point_step), pitch}, point_step};
}

Stack take_results(ScratchAllocator& memory, const Plan& plan, int64_t channels) {
  const bool is_dense = plan.arithmetic == Arithmetic::kOneDnn;
  return take_stack(memory, plan, is_dense ? whole_lines(channels) : pitch_for(channels));
}

Matrices take_dweights(ScratchAllocator& memory, const Plan& plan, Range channels) {
  const PanelLayout layout = plan.arithmetic == Arithmetic::kOneDnn
                                 ? PanelLayout::row_major(plan.inner(), length(channels))
                                 : PanelLayout(plan.inner(), length(channels));
  return {layout, plan.products.dweights ? plan.points() : 0, channels, memory};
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

Job::Job(const Plan& plan, int64_t index, ScratchAllocator& memory)
    : plan_(plan),
      cells_(plan.cells_of(index)),
      channels_(plan.channels_of(index)),
      dweights_(take_dweights(memory, plan, channels_)),
      patches_(take_stack(memory, plan, pitch_for(plan.inner()))),
      results_(take_results(memory, plan, length(channels_))) {
  if (plan.tiling) {
    method_ = &some_method_.emplace<WinogradMethod>(plan, channels_, memory);
  } else {
    method_ = &some_method_.emplace<DirectMethod>(plan, channels_, memory);
  }
  if (plan.arithmetic == Arithmetic::kOneDnn) {
    multiplier_ = &some_multiplier_.emplace<OneDnnMultiplier>(plan, channels_, memory);
  } else if (plan.arithmetic == Arithmetic::kPairs) {
    multiplier_ = &some_multiplier_.emplace<PairMultiplier>(plan, channels_, memory);
  } else {
    multiplier_ = &some_multiplier_.emplace<FloatMultiplier>(plan, channels_, memory);
  }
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

void Job::run_block(const PassOperands& io, Range block, ChannelSums& sums) {
  Lookahead ahead = look_ahead(io, block);
  for_each_segment(block, patches_,
                   [&](const RowSegment& cells, Stack to) { method_->read_patches(cells, to); });

  if (plan_.products.dweights) {
    for_each_segment(block, results_, [&](const RowSegment& cells, Stack to) {
      method_->read_partner(io.partner, cells, to);
    });
  }
  multiplier_->multiply({length(block), patches_, results_, block.begin == cells_.begin}, dweights_,
                        ahead);
  ahead.fetch_the_rest();  // A thin layer's products are too short to have fetched it all.
  if (plan_.products.results) {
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
    if (plan_.products.results) for_each_segment(cells_, {{results_.rows.data, 0}, 0}, write_zeros);
    return;
  }

  if (plan_.products.results) multiplier_->read_weights(*method_, io.weights);
  method_->start(io.source);
  for (int64_t first = cells_.begin; first < cells_.end; first += plan_.block) {
    run_block(io, {first, std::min(first + plan_.block, cells_.end)}, sums);
  }
}

void Job::add_dweights_of(const Job& other, int64_t index) {
  const Panel panel = dweights_.layout().panel(index);
  for (int64_t point = 0; point < plan_.points(); ++point) {
    float* sums = dweights_.stack_of(panel).of(point).data;
    const float* terms = other.dweights_.stack_of(panel).of(point).data;
    for (int64_t i = 0; i < length(panel.rows) * panel.pitch; ++i) sums[i] += terms[i];
  }
}

void Job::write_dweights(int64_t index, float* dweights) {
  const Panel panel = dweights_.layout().panel(index);
  method_->write_dweights(dweights_.stack_of(panel), panel.rows, dweights_.channels_of(panel),
                          dweights);
}

}  // namespace tic::kernels::cpu
