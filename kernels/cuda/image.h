#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/formulas/colour.h"

namespace tic::kernels::cuda {

struct Images {
  int64_t batch;
  Pixels each;  // With one channel, or three.
  const formulas::Jitter* jitter;
};

// Level is uint8_t or float.
template <typename Level>
void convert_pixels(Images images, const Level* levels, formulas::PixelScaling scaling,
                    ImageOut out, Stream stream);

void standardize(Images images, const float* in, float* out, Stream stream);

}  // namespace tic::kernels::cuda
