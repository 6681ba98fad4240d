#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "data/image/image.h"

// The SIMD loops of resizing, a row at a time. Every target gives the same bits.
namespace tic {

// The horizontal loops load an RGB pixel as four lanes. So they read one byte past the source row,
// and write one past their output.
constexpr int64_t kRowPadding = 1;

// The rows of an image, each with kRowPadding behind it that may be read.
class PaddedRows {
 public:
  explicit PaddedRows(const ImageView& image)
      : image_(image), last_row_(image.row_length() + kRowPadding) {
    std::copy_n(image.row(image.size.height - 1), image.row_length(), last_row_.data());
  }

  const uint8_t* operator[](int64_t y) const {
    return y + 1 < image_.size.height ? image_.row(y) : last_row_.data();
  }
  int channels() const { return image_.channels; }

 private:
  ImageView image_;
  std::vector<uint8_t> last_row_;
};

// TensorFlow's bilinear: the two source rows, or columns, that make one of the output. The defaults
// give padding.
struct Tap {
  int32_t low = 0;
  int32_t high = 0;
  float low_weight = 0;
  float high_weight = 0;
};

void interpolate_horizontal(const uint8_t* source, int channels, std::span<const Tap> columns,
                            float* out);
void interpolate_vertical(const float* low, const float* high, Tap tap, std::span<float> out);
void interpolate_vertical(const float* low, const float* high, Tap tap, std::span<uint8_t> out);

// Pillow's resize sums in fixed point, and rounds to whole levels after each axis. Both show in
// its output.
constexpr int kFractionBits = 22;

// For each row, or column, of the output, the run of the source's that makes it. Weights of zero
// bring all runs to one length, which keeps the loops' branches predictable.
struct FilterWeights {
  int64_t length = 0;
  std::vector<int32_t> firsts;
  std::vector<int32_t> weights;  // [firsts.size(), length]

  std::span<const int32_t> weights_of(int64_t i) const {
    return std::span(weights).subspan(i * length, length);
  }
};

void filter_horizontal(const uint8_t* source, int channels, const FilterWeights& columns,
                       uint8_t* out);

// `source` has a row as long as `out` for each weight, with no gaps between them.
void filter_vertical(const uint8_t* source, std::span<const int32_t> weights,
                     std::span<uint8_t> out);

}  // namespace tic
