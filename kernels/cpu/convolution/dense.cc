#include "kernels/cpu/convolution/dense.h"

#include <algorithm>

#include "kernels/cpu/parallel.h"

namespace tic::kernels::cpu {
namespace {

// The plan has already judged how many workers are worth waking.
template <typename Work>
void for_each_job(const Plan& plan, const Work& work) {
  parallel_for(plan.jobs(), kGrainSize, [&](const Share& share) {
    for (int64_t job = share.begin; job < share.end; ++job) work(job);
  });
}

}  // namespace

DenseConvolution::DenseConvolution(const std::vector<Pass>& passes, Arithmetic allowed,
                                   Products products)
    : products_(products) {
  for (const Pass& pass : passes) {
    const Plan& plan = plans_.emplace_back(choose_plan(pass, products, allowed, worker_count()));
    for (int64_t index = 0; index < plan.jobs(); index += plan.cell_groups) {
      ScratchAllocator counter;
      const Job job(plan, index, counter);
      job_bytes_ = std::max(job_bytes_, counter.taken());
    }
    max_jobs_ = std::max(max_jobs_, plan.jobs());
    sums_bytes_ += ChannelSums::scratch_bytes(plan.jobs(), pass.depth);
  }
}

DenseConvolution DenseConvolution::forward(const formulas::Sweep& sweep, int64_t depth,
                                           Arithmetic allowed) {
  return {{forward_pass(sweep, depth)}, allowed, {.results = true}};
}

DenseConvolution DenseConvolution::backward(const formulas::Sweep& sweep, int64_t depth,
                                            Arithmetic allowed, Products wanted) {
  if (!wanted.results) return {{forward_pass(sweep, depth)}, allowed, wanted};
  DenseConvolution convolution(backward_passes(sweep, depth), allowed, wanted);

  // An image smaller than the stride lacks some phases, whose taps then meet only padding.
  const auto& [batch, channels, rows, columns] = sweep;
  if (wanted.dweights && (rows.input < rows.stride || columns.input < columns.stride)) {
    convolution.weights_to_clear_ = rows.window * columns.window * channels * depth;
  }
  return convolution;
}

bool DenseConvolution::uses_winograd() const {
  return std::ranges::any_of(plans_, [](const Plan& plan) { return plan.tiling.has_value(); });
}

bool DenseConvolution::uses(Arithmetic arithmetic) const {
  return std::ranges::count(plans_, arithmetic, &Plan::arithmetic) > 0;
}

void DenseConvolution::run(const Forward& io, std::byte* scratch) const {
  run(PassOperands{io.x, io.weights, io.y, Source{}, nullptr}, scratch);
}

void DenseConvolution::run(const Backward& io, std::byte* scratch) const {
  std::fill_n(io.dweights, weights_to_clear_, 0);
  const Source& source = products_.results ? io.dy : io.x;
  const Source& partner = products_.results ? io.x : io.dy;
  run(PassOperands{source, io.weights, io.dx, partner, io.dweights}, scratch);
}

ScratchAllocator DenseConvolution::memory_of(int64_t job, std::byte* scratch) const {
  return ScratchAllocator(scratch + sums_bytes_ + job * job_bytes_);
}

void DenseConvolution::run(const PassOperands& io, std::byte* scratch) const {
  int64_t parts = 0;
  int64_t pixels = 0;
  for (const Plan& plan : plans_) {
    for_each_job(plan, [&](int64_t index) {
      ScratchAllocator memory = memory_of(index, scratch);
      ChannelSums sums(scratch, parts + index, plan.pass.depth);
      Job(plan, index, memory).run(io, sums);
    });
    if (products_.dweights) reduce_dweights(plan, io.dweights, scratch);
    parts += plan.jobs();
    const formulas::Sweep& sweep = plan.pass.sweep;
    pixels += sweep.batch * sweep.rows.output * sweep.columns.output;
  }
  io.results.finish(scratch, parts, pixels);
}

// Each job takes some of the panels, adds the others' sums to its own in a fixed order, and
// writes them out.
void DenseConvolution::reduce_dweights(const Plan& plan, float* dweights,
                                       std::byte* scratch) const {
  for_each_job(plan, [&](int64_t index) {
    ScratchAllocator memory = memory_of(index, scratch);
    Job job(plan, index, memory);
    const int64_t group = index % plan.cell_groups;
    const formulas::Range panels{job.panel_count() * group / plan.cell_groups,
                                 job.panel_count() * (group + 1) / plan.cell_groups};
    for (int64_t k = 1; k < plan.cell_groups && length(panels) > 0; ++k) {
      const int64_t other_index = index - group + (group + k) % plan.cell_groups;
      ScratchAllocator others_memory = memory_of(other_index, scratch);
      const Job other(plan, other_index, others_memory);
      for (int64_t panel = panels.begin; panel < panels.end; ++panel) {
        job.add_dweights_of(other, panel);
      }
    }
    for (int64_t panel = panels.begin; panel < panels.end; ++panel) {
      job.write_dweights(panel, dweights);
    }
  });
}

}  // namespace tic::kernels::cpu
