#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/formulas/sweep.h"

namespace tic::kernels::cuda {

// A formulas::Axis in 32 bits, in which a GPU computes far faster.
struct ShortAxis {
  __device__ explicit ShortAxis(const formulas::Axis& axis)
      : input(axis.input),
        output(axis.output),
        window(axis.window),
        stride(axis.stride),
        padding(axis.padding) {}

  __device__ int taps_in_phase(int phase) const { return (window - phase + stride - 1) / stride; }

  int input;
  int output;
  int window;
  int stride;
  int padding;
};

}  // namespace tic::kernels::cuda
