#pragma once

#include "kernels/cuda/fused_convolution.h"

// A depthwise convolution, with the batch norms on either side of it. The weights are [window rows,
// window columns, channels]. These launchers take any window, and tiled_depthwise.h has faster ones
// for the usual windows.
namespace tic::kernels::cuda {

size_t depthwise_scratch_bytes(const formulas::Sweep& sweep);
PairSums depthwise(const formulas::Sweep& sweep, const ConvForward& io, std::byte* scratch,
                   Stream stream);

// The launch for the weights comes first, and reads each pixel of dy once. So it is the one that
// takes dy through its batch norm, and leaves the result in `dz`, an image like dy, for the launch
// that gives dx. That reads each pixel several times. There are three launches in all.
size_t depthwise_grad_scratch_bytes(const formulas::Sweep& sweep);
PairSums depthwise_grad(const formulas::Sweep& sweep, const ConvBackward& io, ImageOut dz,
                        std::byte* scratch, Stream stream);

}  // namespace tic::kernels::cuda
