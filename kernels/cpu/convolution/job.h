#pragma once

#include <cstdint>
#include <optional>

#include "kernels/cpu/convolution/direct_method.h"
#include "kernels/cpu/convolution/winograd_method.h"

namespace tic::kernels::cpu {

// Which of a pass's two products are wanted.
struct Products {
  bool results;
  bool dweights;
};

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
  Job(const Plan& plan, Products products, int64_t index, ScratchAllocator& memory);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  void run(const PassOperands& io, ChannelSums& sums);

  // Jobs with the same channels have the same panels of dweights, which are then put together.
  int64_t panel_count() const { return layout_.panel_count(); }
  void add_dweights_of(const Job& other, int64_t index);
  void write_dweights(int64_t index, float* dweights);

 private:
  template <typename Visit>
  void for_each_segment(formulas::Range cells, Stack stack, const Visit& visit) const;
  Lookahead look_ahead(const PassOperands& io, formulas::Range block) const;
  void read_weights(const float* weights);
  void multiply_floats(formulas::Range block, Lookahead& ahead);
  void multiply_pairs(formulas::Range block, Lookahead& ahead);
  void run_block(const PassOperands& io, formulas::Range block, ChannelSums& sums);

  Stack stack_of(const Panel& panel, float* matrices) const;
  formulas::Range channels_of(const Panel& panel) const;

  const Plan& plan_;
  Products products_;
  formulas::Range cells_;
  formulas::Range channels_;
  PanelLayout layout_;          // Of dweights.
  PanelLayout weights_layout_;  // The same, or in pairs half as high.
  int64_t matrix_step_;
  float* weights_;
  float* dweights_;
  Stack patches_;
  Stack results_;  // Holds the partner first.
  // Only for products in pairs.
  float* unpaired_panel_ = nullptr;
  Rows paired_patches_{};
  std::optional<DirectMethod> direct_;
  std::optional<WinogradMethod> winograd_;
  Method* method_;
};

}  // namespace tic::kernels::cpu
