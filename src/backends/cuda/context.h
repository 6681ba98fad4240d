#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "backends/cuda/buffers.h"
#include "backends/cuda/convolution_plan.h"
#include "backends/cuda/gpu_specs.h"
#include "backends/cuda/watched_stream.h"
#include "base/tensor.h"
#include "runtime/gpu_platform.h"

namespace tic::cuda {

// The libraries load their kernels at the first step, into memory that must still be free then.
constexpr size_t kReservedForLibraries = 512 << 20;

// What one GPU's kernels are made with: the libraries' handles. cuDNN has one for each stream, and
// cuBLAS one for the main stream.
class Context {
 public:
  // The options have their precision set.
  Context(std::shared_ptr<WatchedStream> stream, Staging& staging, const cudaDeviceProp& properties,
          const GpuOptions& options);
  // For an offline GPU: no stream and no handles, so its kernels can never run.
  Context(const GpuSpec& spec, const GpuOptions& options);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  cudaStream_t stream() const { return stream_->handle(); }  // The selected one.
  cublasHandle_t cublas() const;
  bool forks() const { return planner_.options.streams; }

  kernels::cuda::GpuSize size() const { return size_; }
  Precision precision() const { return precision_; }
  Precision precision_for(DType images) const;  // Of the products of such images.
  int64_t max_convolved_values() const { return planner_.options.max_convolved_values; }
  int64_t max_attention_weights() const { return planner_.options.max_attention_weights; }

  // Made once for each shape.
  std::shared_ptr<ConvolutionPlan> plan(const Convolution& convolution);

 private:
  cudnnHandle_t new_cudnn(cudaStream_t on);

  Precision precision_;
  kernels::cuda::GpuSize size_;
  std::shared_ptr<WatchedStream> stream_;
  Buffer cublas_workspace_;
  SpotCheckMemory spot_check_memory_;
  std::shared_ptr<cublasContext> cublas_;
  std::vector<std::shared_ptr<cudnnContext>> cudnns_;
  std::optional<PlanCache> cache_;
  Planner planner_;
  std::map<std::string, std::shared_ptr<ConvolutionPlan>> plans_;
};

}  // namespace tic::cuda
