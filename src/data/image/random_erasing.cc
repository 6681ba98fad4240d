#include "data/image/random_erasing.h"

#include <cmath>

#include "base/named.h"
#include "data/image/mean_colour.h"

namespace tic {
namespace {

template <typename LevelOfChannel>
void paint(const Canvas& canvas, Rect patch, LevelOfChannel level_of) {
  for (int64_t y = patch.top; y < patch.bottom(); ++y) {
    uint8_t* out = canvas.row(y) + patch.left * canvas.channels;
    for (int64_t x = 0; x < patch.size.width; ++x) {
      for (int channel = 0; channel < canvas.channels; ++channel) *out++ = level_of(channel);
    }
  }
}

void fill_with_mean(const Canvas& canvas, Rect patch, const Preprocessing& preprocessing,
                    Random& /*random*/) {
  const Colour mean = mean_colour(canvas, preprocessing);
  paint(canvas, patch, [&](int channel) { return mean[channel]; });
}

void fill_with_noise(const Canvas& canvas, Rect patch, const Preprocessing& /*preprocessing*/,
                     Random& random) {
  paint(canvas, patch, [&](int /*channel*/) { return static_cast<uint8_t>(random.bits()); });
}

struct NamedFill {
  std::string_view name;
  EraseFill fill;
};

constexpr NamedFill kFills[] = {{"mean", fill_with_mean}, {"noise", fill_with_noise}};

}  // namespace

std::optional<Rect> random_patch(Size image, Random& random) {
  constexpr int kTries = 10;
  for (int i = 0; i < kTries; ++i) {
    const float area = image.area() * random.uniform(0.02F, 0.33F);
    const float tallness = std::exp(random.uniform(std::log(0.3F), std::log(3.3F)));
    const Size size{std::lrint(std::sqrt(area * tallness)), std::lrint(std::sqrt(area / tallness))};
    if (size.height < image.height && size.width < image.width) {
      return Rect{random.below(image.height - size.height + 1),
                  random.below(image.width - size.width + 1), size};
    }
  }
  return std::nullopt;
}

EraseFill find_erase_fill(std::string_view name) {
  return find_named(kFills, name, "random_erase_fill").fill;
}

}  // namespace tic
