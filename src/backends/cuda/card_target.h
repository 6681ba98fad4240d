#pragma once

#include <memory>

#include "backends/cuda/cards.h"
#include "runtime/gpu_platform.h"

namespace tic::cuda {

// It prepares the very kernels that such a card would get. The options have their precision set.
NamedCard make_card_target(const Card& card, const GpuOptions& options);

}  // namespace tic::cuda
