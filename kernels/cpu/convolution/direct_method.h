#pragma once

#include <optional>

#include "kernels/cpu/convolution/method.h"
#include "kernels/cpu/convolution/row_ring.h"

namespace tic::kernels::cpu {

// A cell is a pixel, and its row is all the values under its window.
class DirectMethod final : public Method {
 public:
  DirectMethod(const Plan& plan, formulas::Range channels, ScratchAllocator& memory);

  void start(const Source& source) override;
  void read_patches(const RowSegment& cells, Stack to) override;
  void read_partner(const Source& partner, const RowSegment& cells, Stack to) override;
  void write_results(Stack from, const RowSegment& cells, const Sink& sink,
                     ChannelSums& sums) override;
  void read_weights(const float* weights, formulas::Range rows, formulas::Range channels,
                    Stack to) override;
  void write_dweights(Stack from, formulas::Range rows, formulas::Range channels,
                      float* dweights) override;

 private:
  const Pass& pass_;
  formulas::Range channels_;
  const Source* source_ = nullptr;
  std::optional<RowRing> ring_;  // None where a window is one pixel of the source.
};

}  // namespace tic::kernels::cpu
