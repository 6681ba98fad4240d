#include "tasks/classification/mixing.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/random.h"
#include "graph/ops/image.h"

namespace tic {
namespace {

using formulas::Mix;

// In (0, 1], so that it has a logarithm.
double draw_unit(Random& random) {
  return static_cast<double>((random.bits() >> 11) + 1) * 0x1p-53;
}

double draw_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(draw_unit(random)));
  return radius * std::cos(2 * std::numbers::pi * draw_unit(random));
}

// Marsaglia and Tsang's method, for a shape one larger and then scaled back. The value itself would
// underflow for small shapes.
double draw_log_of_gamma(Random& random, double shape) {
  const double scaling_back = std::log(draw_unit(random)) / shape;
  const double d = shape + 2.0 / 3;
  while (true) {
    const double x = draw_normal(random);
    const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(draw_unit(random)) < x * x / 2 + d * (1 - v + std::log(v))) {
      return std::log(d * v) + scaling_back;
    }
  }
}

double draw_beta(Random& random, double alpha) {
  const double first = draw_log_of_gamma(random, alpha);
  return 1 / (1 + std::exp(draw_log_of_gamma(random, alpha) - first));
}

// The box may be centred anywhere, so the picture's edge may clip it.
std::pair<float, float> draw_side(Random& random, int64_t size, double share, bool is_even) {
  auto length = static_cast<int64_t>(size * share);
  if (is_even) length -= length % 2;
  const int64_t begin = random.below(size) - length / 2;
  return {std::max<int64_t>(begin, 0), std::min(begin + length, size)};
}

Mix draw_mix(const MixingOptions& options, uint64_t example_key, int64_t rows, int64_t columns) {
  Random random(derive_key(example_key, "mixing"));
  if (draw_unit(random) > options.probability) return {};
  const bool blends = options.cutmix_alpha == 0 || (options.mixup_alpha > 0 && random.coin());
  if (blends) return {.own_share = static_cast<float>(draw_beta(random, options.mixup_alpha))};

  const double side_share = std::sqrt(1 - draw_beta(random, options.cutmix_alpha));
  const bool has_even_sides = options.mode == "batch";  // timm rounds so in this mode alone.
  const auto [top, bottom] = draw_side(random, rows, side_share, has_even_sides);
  const auto [left, right] = draw_side(random, columns, side_share, has_even_sides);
  return {.top = top, .left = left, .bottom = bottom, .right = right};
}

}  // namespace

NamedTensors mixing_inputs(const MixingOptions& options, const Batch& batch) {
  if (!options.is_on()) return {};
  const Shape& shape = batch.images.shape();
  const Tensor of_images = Tensor::zeros(MixPairs::mixes_type(shape[0]));
  const Tensor of_targets = Tensor::zeros(of_images.type());
  for (int64_t pair = 0; 2 * pair < shape[0]; ++pair) {
    const int64_t key = batch.keys.values<int64_t>()[options.mode == "batch" ? 0 : 2 * pair];
    const Mix mix = draw_mix(options, key, shape[1], shape[2]);
    const float swapped = (mix.bottom - mix.top) * (mix.right - mix.left) / (shape[1] * shape[2]);
    reinterpret_cast<Mix*>(of_images.data())[pair] = mix;
    reinterpret_cast<Mix*>(of_targets.data())[pair] = {.own_share = mix.own_share * (1 - swapped)};
  }
  return {{kImageMixes, of_images}, {kTargetMixes, of_targets}};
}

}  // namespace tic
