#include "kernels/cpu/convolution/row_ring.h"

#include <algorithm>

namespace tic::kernels::cpu {

// The line at the end lets whole vectors be read from the last pixel.
RowRing::RowRing(const Layout& layout, ScratchAllocator& memory)
    : layout_(layout),
      left_margin_(round_up(layout.margin * layout.depth, kCacheLineFloats)),
      rows_(memory.take_rows(layout.slots + 1,
                             2 * left_margin_ + layout.width * layout.depth + kCacheLineFloats)),
      slot_rows_(memory.take<int64_t>(layout.slots)) {}

void RowRing::start(const Source& source, int64_t first_channel) {
  source_ = &source;
  channels_ = {first_channel, first_channel + layout_.depth};
  std::fill(rows_[0], rows_[layout_.slots + 1], 0);
  std::fill_n(slot_rows_, layout_.slots, -1);
}

const float* RowRing::row(int64_t image, int64_t y, Lookahead* ahead) {
  if (y < 0 || y >= layout_.height) return first_pixel(layout_.slots);
  const int64_t row = image * layout_.height + y;
  const int64_t slot = row % layout_.slots;
  if (slot_rows_[slot] != row) {
    source_->load({row * layout_.width, layout_.width, channels_, 1, ahead},
                  {first_pixel(slot), layout_.depth});
    slot_rows_[slot] = row;
  }
  return first_pixel(slot);
}

}  // namespace tic::kernels::cpu
