#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/image/huffman_table.h"

namespace tic {

// From the bits of a sequential JPEG's scan to its coefficients. Every block above or beside a crop
// has to pass through this stage, which makes it most of the cost of decoding one. It takes only
// flawless data, and so is quicker than libjpeg's, which is left to judge anything else.
class JpegScan {
 public:
  using Block = int16_t[HuffmanTable::kBlockSize];

  struct Component {
    HuffmanTable dc;
    HuffmanTable ac;
    int blocks = 1;  // In each unit, which JPEG calls an MCU.
  };

  struct Layout {
    std::vector<Component> components;
    int64_t unit_width = 0;  // In pixels.
    int64_t units_per_row = 0;
    int64_t units_per_interval = 0;  // Between restart markers. Zero: there are none.
  };

  // `bytes` start at the scan's data. Nothing if no marker ends it.
  static std::optional<JpegScan> open(std::string_view bytes, Layout layout);

  // From now on, units that lie outside these columns of pixels are skipped.
  void want_only_columns(int64_t left, int64_t right);

  // Into blocks of zeros, one for each of the unit's, in natural order. Null skips the unit.
  void decode_unit(Block* const* blocks);

  // If so, the blocks since the flaw are wrong or left as they were.
  bool met_a_flaw() const { return met_a_flaw_; }

 private:
  JpegScan() = default;

  void start_next_interval();

  Layout layout_;
  std::string data_;  // Without markers and stuffed bytes, and padded.
  std::vector<size_t> interval_ends_;
  int64_t wanted_begin_ = 0;  // Of each row's units.
  int64_t wanted_end_ = 0;

  size_t interval_ = 0;
  int64_t units_in_interval_ = 0;
  int64_t column_ = 0;
  std::vector<int16_t> last_dc_;  // Of each component.
  size_t bits_read_ = 0;
  bool met_a_flaw_ = false;
};

}  // namespace tic
