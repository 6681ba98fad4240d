#include "graph/ops/image.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "backends/reference/families.h"

namespace tic::reference {
namespace {

using formulas::Jitter;

template <typename Level>
Kernel convert_levels(const ConvertPixels& op, const Shape& shape) {
  const int64_t channels = shape[3];
  auto* convert = formulas::convert_pixel<1, 1, Level>;
  if (channels == 3) convert = formulas::convert_pixel<3, 1, Level>;
  if (op.channels == 3) convert = formulas::convert_pixel<3, 3, Level>;
  return {[=, pixels = shape[1] * shape[2]](const Operands& io) {
    for (int64_t i = 0; i < shape[0] * pixels; ++i) {
      convert(io.in<Level>(0) + i * channels, io.in<Jitter>(1)[i / pixels], op.scaling,
              io.out(0) + i * op.channels);
    }
  }};
}

Kernel convert_pixels(const ConvertPixels& op, const Signature& types) {
  const auto& [dtype, shape] = types.in[0];
  return dtype == DType::kUint8 ? convert_levels<uint8_t>(op, shape)
                                : convert_levels<float>(op, shape);
}

void standardize_image(const float* in, int64_t pixels, int64_t channels, float contrast,
                       float* out) {
  const int64_t count = pixels * channels;
  std::array<double, 3> channel_means{};
  double mean = 0;
  for (int64_t c = 0; c < channels; ++c) {
    for (int64_t i = c; i < count; i += channels) channel_means.at(c) += in[i];
    channel_means[c] /= pixels;
    mean += channel_means[c] / channels;
  }

  // Contrast moves no channel's mean.
  const auto for_each_centred = [&](const auto& visit) {
    for (int64_t c = 0; c < channels; ++c) {
      for (int64_t i = c; i < count; i += channels) {
        visit(i, (in[i] - channel_means[c]) * contrast + channel_means[c] - mean);
      }
    }
  };
  double squares = 0;
  for_each_centred([&](int64_t, double value) { squares += value * value; });
  const double factor = 1 / std::sqrt(std::max(squares, 1.0) / count);
  for_each_centred([&](int64_t i, double value) { out[i] = value * factor; });
}

Kernel standardize(const Standardize& /*op*/, const Signature& types) {
  return {[shape = types.in[0].shape](const Operands& io) {
    const int64_t pixels = shape[1] * shape[2];
    for (int64_t image = 0; image < shape[0]; ++image) {
      const int64_t first = image * pixels * shape[3];
      standardize_image(io.in(0) + first, pixels, shape[3], io.in<Jitter>(1)[image].contrast,
                        io.out(0) + first);
    }
  }};
}

Kernel mix_pairs(const MixPairs& /*op*/, const Signature& types) {
  return {[shape = MixPairs::as_images(types.in[0].shape)](const Operands& io) {
    const int64_t size = element_count(shape) / shape[0];
    for (int64_t first = 0; first < shape[0]; first += 2) {
      const bool is_alone = first + 1 == shape[0];
      const formulas::Mix mix = is_alone ? formulas::Mix{} : io.in<formulas::Mix>(1)[first / 2];
      const int64_t gap = is_alone ? 0 : size;
      int64_t i = first * size;
      for (int64_t row = 0; row < shape[1]; ++row) {
        for (int64_t column = 0; column < shape[2]; ++column) {
          const float share = own_share_at(mix, row, column);
          for (const int64_t end = i + shape[3]; i < end; ++i) {
            const float a = io.in(0)[i];
            const float b = io.in(0)[i + gap];
            io.out(0)[i] = formulas::blend(share, a, b);
            io.out(0)[i + gap] = formulas::blend(share, b, a);
          }
        }
      }
    }
  }};
}

}  // namespace

void add_image(KernelTable& table) { table.add(convert_pixels, standardize, mix_pairs); }

}  // namespace tic::reference
