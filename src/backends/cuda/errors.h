#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>

#include <stdexcept>
#include <string>

namespace tic::cuda {

// An error from an NVIDIA library. WatchedStream::attempt adds the GPU and the op.
struct LibraryError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// "CUDA says: out of memory (cudaErrorMemoryAllocation)".
std::string reason(cudaError_t status);
// Includes cuDNN's last error string, so call it at once, on the thread that got the status.
std::string reason(cudnnStatus_t status);
std::string reason(cublasStatus_t status);

// Each library's success is zero.
template <typename Status>
void check(Status status) {
  if (status != Status{}) throw LibraryError(reason(status));
}

}  // namespace tic::cuda
