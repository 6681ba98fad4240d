#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

// oneDNN's matrix products of bfloat16, for one shape and on the calling thread. Matrices are
// stored row after row with no gaps, which its AMX kernels require. Threads may share an object.
namespace tic::kernels::cpu {

bool has_amx();
bool has_onednn_bfloat16();  // With AMX or without.

class OneDnnProducts {
 public:
  OneDnnProducts(int64_t rows, int64_t inner, int64_t columns);
  ~OneDnnProducts();

  size_t packed_weights_bytes() const;
  size_t scratch_bytes() const;

  // From [inner, columns].
  void pack_weights(const float* weights, void* packed, std::byte* scratch) const;
  // out = a * weights, where a is [rows, inner].
  void multiply(const void* a, const void* packed, float* out, std::byte* scratch) const;
  // sums += transpose(a) * b, where b is [rows, columns].
  void correlate(const void* a, const void* b, float* sums, std::byte* scratch) const;

 private:
  struct Primitives;
  std::unique_ptr<const Primitives> primitives_;
};

}  // namespace tic::kernels::cpu
