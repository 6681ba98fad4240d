#pragma once

#include "kernels/cpu/convolution/method.h"
#include "kernels/cpu/convolution/row_ring.h"
#include "kernels/cpu/convolution/winograd_transform.h"

namespace tic::kernels::cpu {

// A cell is a tile of pixels, and its row at each point holds the channels of its transform.
class WinogradMethod final : public Method {
 public:
  WinogradMethod(const Plan& plan, formulas::Range channels, ScratchAllocator& memory);

  void start(const Source& source) override { ring_.start(source); }
  void read_patches(const RowSegment& cells, Stack to) override;
  void read_partner(const Source& partner, const RowSegment& cells, Stack to) override;
  void write_results(Stack from, const RowSegment& cells, const Sink& sink,
                     ChannelSums& sums) override;
  void read_weights(const float* weights, formulas::Range rows, formulas::Range channels,
                    Stack to) override;
  void write_dweights(Stack from, formulas::Range rows, formulas::Range channels,
                      float* dweights) override;

 private:
  // Tiles side by side, each with `height` rows of pixels that are `width` floats wide.
  struct Tiles {
    int64_t count;
    int64_t height;
    int64_t width;
  };

  template <typename RowOf>
  void to_points(winograd::Kind kind, Tiles tiles, const RowOf& row_of, Stack to);
  template <typename Take>
  void from_points(winograd::Kind kind, Tiles tiles, Stack from, int64_t pixels_across,
                   const Take& take);

  // The pixels in one row of these cells, without those past the edge.
  RowSegment pixels_of(const RowSegment& cells, int64_t row) const;

  const Pass& pass_;
  const winograd::Algorithm& down_;
  const winograd::Algorithm& across_;
  formulas::Range channels_;
  RowRing ring_;
  int64_t line_length_;
  float* pixel_row_;  // One row of a few tiles, as pixels.
  float* halfway_;    // Those tiles, transformed across but not down.
};

}  // namespace tic::kernels::cpu
