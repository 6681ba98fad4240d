#include "data/image/mean_colour.h"

#include <cmath>
#include <numeric>

namespace tic {

Colour mean_colour(const Canvas& canvas, const Preprocessing& preprocessing) {
  formulas::Rgb mean = preprocessing.scaling.mean;
  if (preprocessing.standardize) {
    const int64_t sum = std::accumulate(canvas.levels.begin(), canvas.levels.end(), int64_t{0});
    const float level = static_cast<float>(sum) / static_cast<float>(canvas.levels.size());
    mean = {level, level, level};
  }
  const auto rounded = [](float level) {
    return static_cast<uint8_t>(std::lround(formulas::clip_level(level)));
  };
  return {rounded(canvas.channels == 1 ? formulas::gray_average(mean) : mean.r), rounded(mean.g),
          rounded(mean.b)};
}

}  // namespace tic
