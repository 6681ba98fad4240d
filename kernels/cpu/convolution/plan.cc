#include "kernels/cpu/convolution/plan.h"

#include <algorithm>
#include <vector>

namespace tic::kernels::cpu {
namespace {

// Workers must not share a cache line of the results.
constexpr int64_t kChannelUnit = kCacheLineFloats;

// Winograd's transforms would magnify bfloat16's rounding, so only the direct method takes pairs.
std::vector<Plan> methods_for(const Pass& pass, Element element) {
  std::vector<Plan> plans = {{pass}};
  if (element == Element::kBfloat16 && has_fast_pairs() && pass.taps() > 0) {
    plans.push_back({.pass = pass, .factors = Factors::kPairs});
  }
  const auto& [batch, channels, rows, columns] = pass.sweep;
  if (rows.stride > 1 || columns.stride > 1 || pass.taps() == 1) return plans;
  for (const winograd::Algorithm& down : winograd::kAlgorithms) {
    for (const winograd::Algorithm& across : winograd::kAlgorithms) {
      if (down.taps == rows.window && across.taps == columns.window &&
          down.error_gain * across.error_gain <= winograd::kMaxErrorGain) {
        plans.push_back({pass, Tiling{&down, &across}});
      }
    }
  }
  return plans;
}

// Of the largest job, in multiply-adds. The constants are what handling one value costs in those.
double cost_of(const Plan& plan, int products) {
  const bool in_pairs = plan.factors == Factors::kPairs;
  // Pairs halve both the instructions and the weights that stream through the cache.
  const double cost_of_a_product = in_pairs ? 1.0 / 3 : 1;
  const double cost_of_an_image_value = plan.tiling ? 20 : in_pairs ? 8 : 6;
  const double cost_of_a_weight = plan.tiling ? 30 : 20;
  constexpr double kCostOfWakingTheTeam = 50'000;

  const auto cells = static_cast<double>(divide_up(plan.cells(), plan.cell_groups));
  const auto weights = static_cast<double>(plan.inner() * plan.max_channels());
  const auto image_values = static_cast<double>(plan.inner() + products * plan.max_channels());
  const double for_each_point =
      cells * (products * weights * cost_of_a_product + image_values * cost_of_an_image_value) +
      products * weights * cost_of_a_weight;
  return plan.points() * for_each_point + (plan.jobs() > 1 ? kCostOfWakingTheTeam : 0);
}

// A block's rows should stay in L2, yet be enough to pay for streaming the weights.
int64_t block_of(const Plan& plan) {
  const int64_t min_cells = plan.factors == Factors::kPairs ? 144 : 48;
  constexpr int64_t kMaxCells = 192;
  const int64_t budget = plan.tiling ? 64 << 10 : 16 << 10;  // In floats.
  const int64_t floats_of_a_cell = plan.points() * (plan.inner() + plan.max_channels());
  const int64_t wanted = std::clamp(budget / floats_of_a_cell, min_cells, kMaxCells);

  const int64_t cells = divide_up(plan.cells(), plan.cell_groups);
  const int64_t blocks = std::max<int64_t>((cells + wanted / 2) / wanted, 1);
  return round_up(divide_up(cells, blocks), kRowsPerBlock);
}

}  // namespace

formulas::Range Plan::cells_of(int64_t job) const {
  const int64_t group = job % cell_groups;
  return {cells() * group / cell_groups, cells() * (group + 1) / cell_groups};
}

formulas::Range Plan::channels_of(int64_t job) const {
  const int64_t units = divide_up(pass.depth, kChannelUnit);
  const auto start_of = [&](int64_t group) {
    return std::min(units * group / channel_groups * kChannelUnit, pass.depth);
  };
  return {start_of(job / cell_groups), start_of(job / cell_groups + 1)};
}

int64_t Plan::max_channels() const {
  const int64_t units = divide_up(pass.depth, kChannelUnit);
  return std::min(divide_up(units, channel_groups) * kChannelUnit, pass.depth);
}

Plan choose_plan(const Pass& pass, Element element, int products, int workers) {
  Plan best{pass};
  const int64_t max_groups = std::min<int64_t>(workers, divide_up(pass.depth, kChannelUnit));
  for (Plan plan : methods_for(pass, element)) {
    for (int64_t channel_groups = 1; channel_groups <= max_groups; ++channel_groups) {
      plan.channel_groups = channel_groups;
      plan.cell_groups = std::min(workers / channel_groups, plan.cells());
      if (cost_of(plan, products) < cost_of(best, products)) best = plan;
    }
  }
  best.block = block_of(best);
  return best;
}

}  // namespace tic::kernels::cpu
