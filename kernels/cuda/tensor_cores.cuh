#pragma once

#include "kernels/cuda/loops.cuh"

// Products of bfloat16 matrices in shared memory, by a warp, in squares of 16 x 16. Before Ampere,
// and on the host, each thread computes its own share of a square with plain loops.
namespace tic::kernels::cuda {

#if __CUDA_ARCH__ >= 800
#define TIC_HAS_TENSOR_CORES
#endif

constexpr int kWarpThreads = 32;
constexpr int kSquare = 16;

__device__ inline int warp_index() { return threadIdx.x / kWarpThreads; }
__device__ inline int lane_index() { return threadIdx.x % kWarpThreads; }

struct SharedMatrix {
  int first;  // In values, from the start of shared memory.
  int stride;

  __device__ uint16_t* at(int row, int column) const {
    return shared_memory<uint16_t>() + (first + row * stride + column);
  }
  template <typename Pack>
  __device__ Fetched<Pack>& pack_at(int row, int column) const {
    return *reinterpret_cast<Fetched<Pack>*>(at(row, column));
  }
};

// Starts to copy 16 bytes into shared memory, without a register on the way.
__device__ inline void start_copy(const uint16_t* from, uint16_t* to) {
#ifdef TIC_HAS_TENSOR_CORES
  const uint32_t address = __cvta_generic_to_shared(to);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
#else
  *reinterpret_cast<uint4*>(to) = *reinterpret_cast<const uint4*>(from);
#endif
}

// Waits for those of the whole block.
__device__ inline void finish_copies() {
#ifdef TIC_HAS_TENSOR_CORES
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

// The axis of a stored matrix along which a product sums.
enum class Summed { kColumns, kRows };

// This thread's share of a square of a factor. `inner` is the summed axis, and `outer` the other.
template <Summed kSummed>
class Fragment {
 public:
  Fragment() = default;

#ifdef TIC_HAS_TENSOR_CORES
  // Each thread names one row of one of the square's four quarters.
  __device__ Fragment(SharedMatrix matrix, int outer, int inner) {
    const int row = lane_index() % 8;
    outer += lane_index() / 8 % 2 * 8;
    inner += lane_index() / 16 * 8;
    if constexpr (kSummed == Summed::kColumns) {
      const uint32_t address = __cvta_generic_to_shared(matrix.at(outer + row, inner));
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(quarters[0]), "=r"(quarters[1]), "=r"(quarters[2]), "=r"(quarters[3])
                   : "r"(address)
                   : "memory");
    } else {
      const uint32_t address = __cvta_generic_to_shared(matrix.at(inner + row, outer));
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(quarters[0]), "=r"(quarters[1]), "=r"(quarters[2]), "=r"(quarters[3])
                   : "r"(address)
                   : "memory");
    }
  }

  uint32_t quarters[4];
#else
  __device__ Fragment(SharedMatrix matrix, int outer, int inner)
      : corner_(kSummed == Summed::kColumns ? matrix.at(outer, inner) : matrix.at(inner, outer)),
        stride_(matrix.stride) {}

  __device__ float at(int outer, int inner) const {
    return lower_of(
        corner_[kSummed == Summed::kColumns ? outer * stride_ + inner : inner * stride_ + outer]);
  }

 private:
  const uint16_t* corner_;
  int stride_;
#endif
};

// This thread's share of a square of a product: in each quarter, a pair of neighbouring columns.
struct Accumulator {
  __device__ static int row(int lower) { return 8 * lower + lane_index() / 4; }
  __device__ static int column(int right) { return 8 * right + lane_index() % 4 * 2; }

  // The outer axis of `a` gives the rows, and that of `b` the columns.
  template <Summed kA, Summed kB>
  __device__ void add_product(const Fragment<kA>& a, const Fragment<kB>& b) {
    TIC_UNROLL
    for (int right = 0; right < 2; ++right) {
      float2(&half)[2] = pairs[right];
#ifdef TIC_HAS_TENSOR_CORES
      asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(half[0].x), "+f"(half[0].y), "+f"(half[1].x), "+f"(half[1].y)
          : "r"(a.quarters[0]), "r"(a.quarters[1]), "r"(a.quarters[2]), "r"(a.quarters[3]),
            "r"(b.quarters[right]), "r"(b.quarters[right + 2]));
#else
      float2 upper = half[0];
      float2 lower = half[1];
      TIC_KEEP_LOOP
      for (int k = 0; k < kSquare; ++k) {
        const float2 of_a{a.at(row(0), k), a.at(row(1), k)};
        const float2 of_b{b.at(column(right), k), b.at(column(right) + 1, k)};
        upper = {upper.x + of_a.x * of_b.x, upper.y + of_a.x * of_b.y};
        lower = {lower.x + of_a.y * of_b.x, lower.y + of_a.y * of_b.y};
      }
      half[0] = upper;
      half[1] = lower;
#endif
    }
  }

  float2 pairs[2][2];  // [left or right][upper or lower]
};

}  // namespace tic::kernels::cuda
