#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/formulas/colour.h"
#include "kernels/formulas/mixing.h"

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

struct Pairs {
  int64_t batch;
  int64_t rows;
  int64_t columns;
  const formulas::Mix* mixes;
};

void mix_pairs(Pairs pairs, ImageIn x, ImageOut mixed, Stream stream);

}  // namespace tic::kernels::cuda
