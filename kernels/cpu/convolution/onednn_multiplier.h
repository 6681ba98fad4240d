#pragma once

#include "kernels/cpu/convolution/multiplier.h"

namespace tic::kernels::cpu {

// For the direct method, with an even inner dimension. The job's results and dweights must lie row
// after row, with no gaps but those that fill a cache line.
class OneDnnMultiplier : public Multiplier {
 public:
  OneDnnMultiplier(const Plan& plan, formulas::Range channels, ScratchAllocator& memory);

  void read_weights(Method& method, const float* weights) override;
  void multiply(const Block& block, const Matrices& dweights, Lookahead& ahead) override;

 private:
  void round_block(int64_t cells, ConstRows from, Rows to) const;

  const Plan& plan_;
  const OneDnnProducts& products_;
  Matrices weights_;
  std::byte* packed_weights_;
  std::byte* scratch_;
  Rows patches_;  // In bfloat16, as is the partner.
  Rows partner_;
};

}  // namespace tic::kernels::cpu
