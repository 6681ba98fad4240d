#pragma once

#include <cstdint>

#include "kernels/cpu/convolution/method.h"

namespace tic::kernels::cpu {

// A job's weights or their gradients: a matrix for each point, stored as panels.
class Matrices {
 public:
  // The matrices' columns are these channels of the results.
  Matrices(const PanelLayout& layout, int64_t points, formulas::Range channels,
           ScratchAllocator& memory)
      : layout_(layout),
        first_channel_(channels.begin),
        point_step_(pitch_for(layout.size())),
        values_(memory.take(points * point_step_)) {}

  const PanelLayout& layout() const { return layout_; }
  float* of(int64_t point) const { return values_ + point * point_step_; }

  Stack stack_of(const Panel& panel) const {
    return {{values_ + panel.offset, panel.pitch}, point_step_};
  }
  formulas::Range channels_of(const Panel& panel) const {
    return {first_channel_ + panel.columns.begin, first_channel_ + panel.columns.end};
  }

  void read(Method& method, const float* weights) const {
    for (int64_t index = 0; index < layout_.panel_count(); ++index) {
      const Panel panel = layout_.panel(index);
      method.read_weights(weights, panel.rows, channels_of(panel), stack_of(panel));
    }
  }

 private:
  PanelLayout layout_;
  int64_t first_channel_;
  int64_t point_step_;
  float* values_;
};

// The cells that a job has in cache, each a row of both stacks.
struct Block {
  int64_t cells;
  Stack patches;
  Stack results;  // Holds the partner first.
  bool is_first;
};

// Does one job's matrix products, in one kind of Arithmetic.
class Multiplier {
 public:
  virtual ~Multiplier() = default;

  virtual void read_weights(Method& method, const float* weights) = 0;
  // Adds to dweights and makes the results, as far as the plan wants them. It may write over the
  // patches.
  virtual void multiply(const Block& block, const Matrices& dweights, Lookahead& ahead) = 0;
};

}  // namespace tic::kernels::cpu
