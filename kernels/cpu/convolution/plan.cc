#include "kernels/cpu/convolution/plan.h"

#include <algorithm>
#include <vector>

namespace tic::kernels::cpu {
namespace {

// Workers must not share a cache line of the results.
constexpr int64_t kChannelUnit = kCacheLineFloats;

// What sets one Arithmetic apart. Costs are in multiply-adds of floats.
struct Traits {
  double cost_of_a_product;
  double handling;        // How many times more a value of an image costs than with floats.
  double max_error_gain;  // Of Winograd's algorithms.
  // A block's rows should stay in L2, yet be enough to pay for streaming the weights.
  int64_t min_cells;
  int64_t max_cells;
  int64_t cell_unit;
};

// In the order of Arithmetic. Pairs halve both the instructions and the weights that stream through
// the cache. AMX multiplies 16 rows at once; its costs are estimates.
constexpr Traits kTraits[] = {
    {1, 1, winograd::kMaxErrorGain, 48, 192, kRowsPerBlock},
    {1.0 / 3, 4.0 / 3, winograd::kMaxErrorGainInBfloat16, 96, 192, kRowsPerBlock},
    {1.0 / 8, 2, 0, 256, 512, 32}};

const Traits& traits_of(const Plan& plan) { return kTraits[static_cast<int>(plan.arithmetic)]; }

// The plan itself, which is direct, and those with each of Winograd's algorithms that fit.
void add_methods(const Plan& direct, std::vector<Plan>& plans) {
  plans.push_back(direct);
  const auto& [batch, channels, rows, columns] = direct.pass.sweep;
  if (rows.stride > 1 || columns.stride > 1 || direct.pass.taps() == 1) return;
  for (const winograd::Algorithm& down : winograd::kAlgorithms) {
    for (const winograd::Algorithm& across : winograd::kAlgorithms) {
      if (down.taps == rows.window && across.taps == columns.window &&
          down.error_gain * across.error_gain <= traits_of(direct).max_error_gain) {
        plans.emplace_back(direct).tiling = {&down, &across};
      }
    }
  }
}

std::vector<Plan> methods_for(const Pass& pass, Products products, Arithmetic allowed) {
  std::vector<Plan> plans;
  add_methods({pass, products}, plans);
  const Plan rounded{pass, products, allowed};
  const bool fits = pass.taps() > 0 && (allowed != Arithmetic::kOneDnn || rounded.inner() % 2 == 0);
  if (allowed != Arithmetic::kFloats && fits) add_methods(rounded, plans);
  return plans;
}

// Of the largest job.
double cost_of(const Plan& plan) {
  const Traits& traits = traits_of(plan);
  const double cost_of_an_image_value = (plan.tiling ? 20 : 6) * traits.handling;
  const double cost_of_a_weight = plan.tiling ? 30 : 20;
  constexpr double kCostOfWakingTheTeam = 50'000;

  const int products = int{plan.products.results} + int{plan.products.dweights};
  const auto cells = static_cast<double>(divide_up(plan.cells(), plan.cell_groups));
  const auto weights = static_cast<double>(plan.inner() * plan.max_channels());
  const auto image_values = static_cast<double>(plan.inner() + products * plan.max_channels());
  const double for_each_point = cells * (products * weights * traits.cost_of_a_product +
                                         image_values * cost_of_an_image_value) +
                                products * weights * cost_of_a_weight;
  return plan.points() * for_each_point + (plan.jobs() > 1 ? kCostOfWakingTheTeam : 0);
}

int64_t block_of(const Plan& plan) {
  const Traits& traits = traits_of(plan);
  const int64_t budget = plan.tiling ? 64 << 10 : 16 << 10;  // In floats.
  const int64_t floats_of_a_cell = plan.points() * (plan.inner() + plan.max_channels());
  constexpr int64_t kEnoughTiles = 72;  // Each has a row for every point.
  const int64_t min_cells =
      plan.tiling ? std::min(traits.min_cells, kEnoughTiles) : traits.min_cells;
  const int64_t wanted = std::clamp(budget / floats_of_a_cell, min_cells, traits.max_cells);

  const int64_t cells = divide_up(plan.cells(), plan.cell_groups);
  const int64_t blocks = std::max<int64_t>((cells + wanted / 2) / wanted, 1);
  return round_up(divide_up(cells, blocks), traits.cell_unit);
}

void prepare_onednn(Plan& plan) {
  for (int64_t job = 0; job < plan.jobs(); job += plan.cell_groups) {
    const int64_t columns = whole_lines(length(plan.channels_of(job)));
    auto& products = plan.onednn[columns];
    if (!products) products = std::make_shared<OneDnnProducts>(plan.block, plan.inner(), columns);
  }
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

Plan choose_plan(const Pass& pass, Products products, Arithmetic allowed, int workers) {
  Plan best{pass, products};
  const int64_t max_groups = std::min<int64_t>(workers, divide_up(pass.depth, kChannelUnit));
  for (Plan plan : methods_for(pass, products, allowed)) {
    for (int64_t channel_groups = 1; channel_groups <= max_groups; ++channel_groups) {
      plan.channel_groups = channel_groups;
      plan.cell_groups = std::min(workers / channel_groups, plan.cells());
      if (cost_of(plan) < cost_of(best)) best = plan;
    }
  }
  best.block = block_of(best);
  if (best.arithmetic == Arithmetic::kOneDnn) prepare_onednn(best);
  return best;
}

}  // namespace tic::kernels::cpu
