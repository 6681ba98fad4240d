#include "backends/cuda/context.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "graph/passes/plan_streams.h"

namespace tic::cuda {
namespace {

// What cuBLAS's manual advises for Hopper, which wants the most.
constexpr size_t kCublasWorkspaceBytes = 32 << 20;

}  // namespace

Context::Context(std::shared_ptr<WatchedStream> stream, Staging& staging,
                 const cudaDeviceProp& properties, const GpuOptions& options)
    : precision_(*options.precision),
      size_{properties.multiProcessorCount, static_cast<int>(properties.sharedMemPerBlockOptin)},
      stream_(std::move(stream)),
      cublas_workspace_(allocate_on(stream_, kCublasWorkspaceBytes)),
      spot_check_memory_{allocate_on(stream_, SpotCheckMemory::kBytes), &staging} {
  stream_->attempt("starting cuBLAS", [&] {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle));
    cublas_ = own(stream_, handle, cublasDestroy);
    // Partial sums of bfloat16 products stay in float.
    check(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    // In this order, since setting the stream resets the workspace.
    check(cublasSetStream(handle, stream_->handle()));
    check(cublasSetWorkspace(handle, cublas_workspace_.get(), kCublasWorkspaceBytes));
  });
  planner_ = {options,      stream_->gpu_name(), new_cudnn(stream_->handle()),
              std::nullopt, stream_.get(),       &spot_check_memory_};
  for (int side = 1; options.streams && side < kStreams; ++side) {
    planner_.side_cudnns.push_back(new_cudnn(stream_->new_kernel_stream()));
  }
  if (options.caches_plans && !options.deterministic)
    planner_.cache = &cache_.emplace(properties.name);
}

Context::Context(const GpuSpec& spec, const GpuOptions& options)
    : precision_(*options.precision), size_{spec.sm_count, spec.shared_kib << 10} {
  const std::string json = cudnn_description(spec);
  Descriptor description(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR);
  description.set_all(CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                      std::vector(json.begin(), json.end()));
  planner_ = {.options = options,
              .gpu_name = std::string(spec.name),
              .offline_gpu = description.finalize()};
}

cudnnHandle_t Context::new_cudnn(cudaStream_t on) {
  cudnnHandle_t handle = nullptr;
  stream_->attempt("starting cuDNN", [&] {
    check(cudnnCreate(&handle));
    cudnns_.push_back(own(stream_, handle, cudnnDestroy));
    check(cudnnSetStream(handle, on));
  });
  return handle;
}

cublasHandle_t Context::cublas() const {
  ensure(stream_->selected() == 0, "cuBLAS is called on the main stream");
  return cublas_.get();
}

Precision Context::precision_for(DType images) const {
  if (images == DType::kBfloat16) return Precision::kBfloat16;
  return precision_ == Precision::kTf32 ? Precision::kTf32 : Precision::kFloat32;
}

std::shared_ptr<ConvolutionPlan> Context::plan(const Convolution& convolution) {
  std::shared_ptr<ConvolutionPlan>& plan = plans_[name_of(convolution)];
  if (!plan) plan = std::make_shared<ConvolutionPlan>(planner_, convolution);
  return plan;
}

}  // namespace tic::cuda
