#pragma once

#include <cstdint>
#include <variant>

#include "kernels/cpu/convolution/direct_method.h"
#include "kernels/cpu/convolution/onednn_multiplier.h"
#include "kernels/cpu/convolution/own_multipliers.h"
#include "kernels/cpu/convolution/winograd_method.h"

namespace tic::kernels::cpu {

struct PassOperands {
  const Source& source;
  const float* weights;
  const Sink& results;
  const Source& partner;
  float* dweights;
};

// One worker's part of a pass. All its state is in its scratch memory, so a job that is made again
// on the same memory finds the sums that it left.
class Job {
 public:
  Job(const Plan& plan, int64_t index, ScratchAllocator& memory);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  void run(const PassOperands& io, ChannelSums& sums);

  // Jobs with the same channels have the same panels of dweights, which are then put together.
  int64_t panel_count() const { return dweights_.layout().panel_count(); }
  void add_dweights_of(const Job& other, int64_t index);
  void write_dweights(int64_t index, float* dweights);

 private:
  template <typename Visit>
  void for_each_segment(formulas::Range cells, Stack stack, const Visit& visit) const;
  Lookahead look_ahead(const PassOperands& io, formulas::Range block) const;
  void run_block(const PassOperands& io, formulas::Range block, ChannelSums& sums);

  const Plan& plan_;
  formulas::Range cells_;
  formulas::Range channels_;
  Matrices dweights_;
  Stack patches_;
  Stack results_;  // Holds the partner first.

  // A job is made for each run, so it keeps these off the heap.
  std::variant<std::monostate, DirectMethod, WinogradMethod> some_method_;
  std::variant<std::monostate, FloatMultiplier, PairMultiplier, OneDnnMultiplier> some_multiplier_;
  Method* method_;
  Multiplier* multiplier_;
};

}  // namespace tic::kernels::cpu
