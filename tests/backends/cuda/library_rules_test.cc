#include <thread>

#include "backends/cuda/context.h"
#include "graph/ops/window.h"
#include "tests/backends/cuda/rules.h"

namespace tic {
namespace {

using cuda::Descriptor;

class CublasRule : public DoubleRule {
 protected:
  CublasRule() {
    cublasCreate(&cublas);
    bind(stream);
  }

  void bind(cudaStream_t to) {
    cublasSetStream(cublas, to);
    cublasSetWorkspace(cublas, workspace, kBytes);
  }

  // Of two matrices of 4 x 4.
  void multiply(int leading = 4, cublasComputeType_t precision = CUBLAS_COMPUTE_32F) {
    const float one = 1;
    const float zero = 0;
    cublasGemmEx(cublas, CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &one, factor, CUDA_R_32F, leading,
                 factor, CUDA_R_32F, 4, &zero, product, CUDA_R_32F, 4, precision,
                 CUBLAS_GEMM_DEFAULT);
  }

  cublasHandle_t cublas = nullptr;
  float* workspace = on_gpu();
  float* factor = on_gpu();
  float* product = on_gpu();
};

TEST_F(CublasRule, AHandleBelongsToTheCurrentDevice) {
  multiply();
  cudaSetDevice(1);
  EXPECT_BREAKS_RULE(multiply(), "a handle belongs");
}

TEST_F(CublasRule, OneThreadAtATimeUsesAHandle) {
  const auto keep_calling = [&] {
    for (;;) bind(stream);
  };
  EXPECT_BREAKS_RULE((std::thread(keep_calling).detach(), keep_calling()), "one thread at a time");
}

TEST_F(CublasRule, AWorkspaceIsGivenAndServesOneStreamAtATime) {
  multiply();
  cudaStream_t other = new_stream();
  bind(other);
  EXPECT_BREAKS_RULE(multiply(), "serves one stream at a time");
  cudaEvent_t done = new_event();
  cudaEventRecord(done, stream);
  cudaStreamWaitEvent(other, done);
  multiply();
  cublasSetStream(cublas, stream);
  EXPECT_BREAKS_RULE(multiply(), "given its workspace");
}

TEST_F(CublasRule, AProductSumsInFloatAndIsWithinItsMemory) {
  EXPECT_BREAKS_RULE(multiply(3), "leading dimension");
  EXPECT_BREAKS_RULE(multiply(100), "long enough");
  EXPECT_BREAKS_RULE(multiply(4, CUBLAS_COMPUTE_32F_FAST_16BF), "sums in float");
}

class CudnnRule : public DoubleRule {
 protected:
  static constexpr size_t kEnough = 16 << 20;

  static cudnnHandle_t new_handle(cudaStream_t on) {
    cudnnHandle_t made = nullptr;
    cudnnCreate(&made);
    cudnnSetStream(made, on);
    return made;
  }

  cudnnHandle_t cudnn = new_handle(stream);
  cuda::Convolution convolution{cuda::Direction::kWeightGrad,
                                Window{.size = {3, 3}}.sweep({4, 16, 16, 32}), 32};
};

TEST_F(CudnnRule, TensorsAndTheWorkspaceAreLongEnoughAndAligned) {
  convolution.sweep.batch = 256;  // So many that the sum is split, which takes a workspace.
  const auto watched = std::make_shared<cuda::WatchedStream>(0, "GPU 0", /*timeout_secs=*/60);
  cuda::Staging staging(watched);
  const cuda::SpotCheckMemory memory{cuda::allocate_on(watched, cuda::SpotCheckMemory::kBytes),
                                     &staging};
  cuda::ConvolutionPlan plan({.options = {.deterministic = true},
                              .cudnn = new_handle(watched->handle()),
                              .stream = watched.get(),
                              .spot_check_memory = &memory},
                             convolution);
  const size_t needed = plan.workspace_bytes();
  ASSERT_GT(needed, 0);
  float* room = on_gpu(kEnough);
  plan.run({room, on_gpu(kEnough), room, on_gpu(needed)});
  EXPECT_BREAKS_RULE(plan.run({room, room, room, on_gpu(needed - 1)}), "long enough");
  EXPECT_BREAKS_RULE(plan.run({on_gpu(), room, room, on_gpu(needed)}), "long enough");
  EXPECT_BREAKS_RULE(plan.run({room + 1, room, room, on_gpu(needed)}), "aligned as declared");
  cudaSetDevice(1);
  EXPECT_BREAKS_RULE(plan.run({room, room, room, room}), "a handle belongs");
}

TEST_F(CudnnRule, AFilterIsNotInTensorFlowsOrder) {
  Descriptor filter(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
  filter.set_all<int64_t>(CUDNN_ATTR_TENSOR_DIMENSIONS, {8, 4, 3, 3})
      .set_all<int64_t>(CUDNN_ATTR_TENSOR_STRIDES, {1, 8, 96, 32});
  EXPECT_BREAKS_RULE(filter.finalize(), "filters OHWI");
}

TEST_F(CudnnRule, APlanRunsOnItsOwnDevice) {
  const Descriptor pack = cuda::variant_pack({on_gpu(), on_gpu(), on_gpu(), on_gpu()});
  Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
  plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, cudnn);
  cudaSetDevice(1);
  EXPECT_BREAKS_RULE(cudnnBackendExecute(new_handle(new_stream()), plan.handle(), pack.handle()),
                     "the device it was made for");
}

TEST_F(CudnnRule, ADescriptorOutlivesItsUse) {
  cudnnBackendDescriptor_t gone = Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR).handle();
  EXPECT_BREAKS_RULE(cudnnBackendFinalize(gone), "not destroyed before its use");
}

TEST_F(CudnnRule, AConvolutionIsPlain) {
  Descriptor window(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
  EXPECT_BREAKS_RULE(window.set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_CONVOLUTION),
                     "plain cross-correlation");
  EXPECT_BREAKS_RULE(window.set_all<int64_t>(CUDNN_ATTR_CONVOLUTION_DILATIONS, {2, 2}),
                     "plain cross-correlation");
  Descriptor operation(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
  EXPECT_BREAKS_RULE(operation.set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, 1.0F),
                     "plain cross-correlation");
}

}  // namespace
}  // namespace tic
