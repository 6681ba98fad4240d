#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "backends/cuda/convolution_graph.h"
#include "backends/cuda/staging.h"
#include "kernels/cuda/spot_check.h"

namespace tic::cuda {

// What a GPU's spot checks share. They run one at a time, and each waits for its answers.
struct SpotCheckMemory {
  static constexpr int64_t kMostParts = 16384;
  static constexpr size_t kBytes = kMostParts * sizeof(kernels::cuda::SumOfProducts);

  Buffer on_gpu;
  Staging* staging = nullptr;
};

// Some of cuDNN's engines are wrong for some shapes, and say nothing of it. On an H100,
// version 9.19 was off by a fifth in the weights' gradient of a ViT's first layer. So before an
// engine is trusted, a sample of its result is compared with sums that our own kernel makes of the
// same operands.
class SpotCheck {
 public:
  SpotCheck(const Convolution& convolution, const ConvolutionData& data, WatchedStream& stream,
            const SpotCheckMemory& memory);

  // `execute` runs the engine on the data. Returns its relative error, if that is beyond rounding.
  std::optional<double> fault_of(const std::function<void()>& execute) const;

  // Otherwise any engine passes, as on operands that are zeros.
  bool is_telling() const;
  std::vector<std::span<std::byte>> operands() const;  // On the GPU.

 private:
  template <typename T>
  std::vector<T> download(int64_t count) const;

  Convolution convolution_;
  kernels::cuda::Spots spots_;
  WatchedStream& stream_;
  const SpotCheckMemory& memory_;
  std::vector<double> expected_;
  double size_ = 0;  // The norm that errors are measured against.
};

}  // namespace tic::cuda
