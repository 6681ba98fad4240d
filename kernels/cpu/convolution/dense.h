#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/cpu/convolution/job.h"
#include "kernels/cpu/convolution/operands.h"

namespace tic::kernels::cpu {

// One direction of a dense convolution, planned for the calling thread's team. `sweep` is the
// forward one, and `depth` is that of y.
class DenseConvolution {
 public:
  static DenseConvolution forward(const formulas::Sweep& sweep, int64_t depth, Arithmetic allowed);
  static DenseConvolution backward(const formulas::Sweep& sweep, int64_t depth, Arithmetic allowed,
                                   Products wanted);

  size_t scratch_bytes() const { return sums_bytes_ + max_jobs_ * job_bytes_; }
  bool uses_winograd() const;
  bool uses(Arithmetic arithmetic) const;

  void run(const Forward& io, std::byte* scratch) const;
  void run(const Backward& io, std::byte* scratch) const;

 private:
  DenseConvolution(const std::vector<Pass>& passes, Arithmetic allowed, Products products);

  ScratchAllocator memory_of(int64_t job, std::byte* scratch) const;
  void run(const PassOperands& io, std::byte* scratch) const;
  void reduce_dweights(const Plan& plan, float* dweights, std::byte* scratch) const;

  std::vector<Plan> plans_;
  Products products_;
  int64_t weights_to_clear_ = 0;
  int64_t max_jobs_ = 0;
  size_t job_bytes_ = 0;
  size_t sums_bytes_ = 0;
};

}  // namespace tic::kernels::cpu
