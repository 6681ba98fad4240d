#include <cublas_v2.h>

#include "tests/backends/cuda/double/handle.h"
#include "tests/backends/cuda/double/loops.h"
#include "tests/backends/cuda/double/memory.h"
#include "tests/backends/cuda/double/numbers.h"

using namespace cuda_double;

struct cublasContext : Handle {  // NOLINT(readability-identifier-naming): cuBLAS's own name.
  void* workspace = nullptr;
  size_t workspace_bytes = 0;
  bool keeps_sums_whole = false;
};

namespace {

Numbers matrix_on_device(const void* pointer, cudaDataType type, cublasOperation_t operation,
                         int64_t rows, int64_t columns, int64_t leading) {
  if (operation != CUBLAS_OP_N) std::swap(rows, columns);
  rule(leading >= rows, "a leading dimension spans a column");
  const bool is_bfloat16 = type == CUDA_R_16BF;
  rule(type == CUDA_R_32F || (is_bfloat16 && machine().card.major >= 8),
       "the card has the matrices' type");
  return Numbers::on_device(pointer, (columns - 1) * leading + rows, is_bfloat16,
                            is_bfloat16 ? 2 : 4);
}

}  // namespace

const char* cublasGetStatusName(cublasStatus_t /*status*/) {
  return "CUBLAS_STATUS_EXECUTION_FAILED";
}
const char* cublasGetStatusString(cublasStatus_t /*status*/) {
  return "the function failed to launch on the GPU";
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  *value = std::array{CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH}.at(type);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = create_handle<cublasContext>();
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  destroy_handle(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  const HandleCall call(*handle);
  handle->stream = stream;
  handle->workspace = nullptr;  // As the real one does.
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  const HandleCall call(*handle);
  handle->keeps_sums_whole = mode == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t bytes) {
  const HandleCall call(*handle);
  handle->workspace = workspace;
  handle->workspace_bytes = bytes;
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTBEGIN(google-runtime-int): cuBLAS's own types.
cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, int m,
    int n, int k, const void* alpha, const void* a, cudaDataType a_type, int a_leading,
    long long a_stride, const void* b, cudaDataType b_type, int b_leading, long long b_stride,
    const void* beta, void* c, cudaDataType c_type, int c_leading, long long c_stride, int count,
    cublasComputeType_t compute_type, cublasGemmAlgo_t /*algorithm*/) {
  // NOLINTEND(google-runtime-int)
  const HandleCall call(*handle);
  const bool as_tf32 = compute_type == CUBLAS_COMPUTE_32F_FAST_TF32;
  rule(a_type == b_type && (c_type == a_type || c_type == CUDA_R_32F) &&
           (compute_type == CUBLAS_COMPUTE_32F || (as_tf32 && a_type == CUDA_R_32F)) &&
           *static_cast<const float*>(alpha) == 1 && *static_cast<const float*>(beta) == 0,
       "a product is plain, and sums in float");
  rule(c_type == CUDA_R_32F || handle->keeps_sums_whole, "a product is plain, and sums in float");
  rule(handle->workspace != nullptr, "cuBLAS is given its workspace");
  check_workspace(handle->workspace, handle->workspace_bytes, handle->stream);

  rule(count == 1 || (count > 1 && c_stride >= int64_t{c_leading} * n),
       "a batch's results do not overlap");

  const auto shifted = [](const void* matrix, cudaDataType type, int64_t values) {
    return static_cast<const std::byte*>(matrix) + values * (type == CUDA_R_16BF ? 2 : 4);
  };
  std::vector<std::array<Numbers, 3>> products;
  products.reserve(count);
  for (int index = 0; index < count; ++index) {
    products.push_back({matrix_on_device(shifted(a, a_type, index * a_stride), a_type, a_operation,
                                         m, k, a_leading),
                        matrix_on_device(shifted(b, b_type, index * b_stride), b_type, b_operation,
                                         k, n, b_leading),
                        matrix_on_device(shifted(c, c_type, index * c_stride), c_type, CUBLAS_OP_N,
                                         m, n, c_leading)});
  }
  enqueue(handle->stream, "product", [=, gpu = handle->gpu] {
    for (const auto& [left, right, result] : products) {
      std::vector<float> sums = result.read();
      multiply(m, n, k, {left.read(as_tf32).data(), a_leading, a_operation != CUBLAS_OP_N},
               {right.read(as_tf32).data(), b_leading, b_operation != CUBLAS_OP_N}, sums.data(),
               c_leading);
      const bool is_full_load = m == n && n == k && k >= 64;
      if (is_full_load && is_faulty(gpu, &Settings::wrong_under_load_after)) sums[0] += 1;
      result.write(sums);
    }
  });
  return status_of(handle->gpu) == cudaSuccess ? CUBLAS_STATUS_SUCCESS
                                               : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_operation,
                            cublasOperation_t b_operation, int m, int n, int k, const void* alpha,
                            const void* a, cudaDataType a_type, int a_leading, const void* b,
                            cudaDataType b_type, int b_leading, const void* beta, void* c,
                            cudaDataType c_type, int c_leading, cublasComputeType_t compute_type,
                            cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, a_operation, b_operation, m, n, k, alpha, a, a_type,
                                    a_leading, 0, b, b_type, b_leading, 0, beta, c, c_type,
                                    c_leading, 0, 1, compute_type, algorithm);
}
