#include "graph/ops/pooling.h"

#include <algorithm>

#include "backends/reference/families.h"
#include "backends/reference/loops.h"

namespace tic::reference {
namespace {

// Calls visit(y's index, x's index) with the first largest value under each window.
template <typename Visit>
void for_each_maximum(const formulas::Sweep& sweep, const float* x, const Visit& visit) {
  for_each_window(sweep, [&](int64_t output, const std::vector<Cell>& cells) {
    for (int64_t c = 0; c < sweep.channels; ++c) {
      const auto value = [&](Cell cell) { return x[cell.pixel * sweep.channels + c]; };
      const Cell largest = *std::ranges::max_element(cells, {}, value);
      visit(output * sweep.channels + c, largest.pixel * sweep.channels + c);
    }
  });
}

// Calls visit(y's index, x's index, its share in the average) for each value under each window.
template <typename Visit>
void for_each_share(const formulas::Sweep& sweep, const Visit& visit) {
  for_each_window(sweep, [&](int64_t output, const std::vector<Cell>& cells) {
    for (const Cell cell : cells) {
      for (int64_t c = 0; c < sweep.channels; ++c) {
        visit(output * sweep.channels + c, cell.pixel * sweep.channels + c, 1.0 / cells.size());
      }
    }
  });
}

Kernel max_pool(const MaxPool& op, const Signature& types) {
  return {[sweep = op.window.sweep(types.in[0].shape)](const Operands& io) {
    for_each_maximum(sweep, io.in(0), [&](int64_t y, int64_t x) { io.out(0)[y] = io.in(0)[x]; });
  }};
}

Kernel max_pool_grad(const MaxPoolGrad& op, const Signature& types) {
  return {[sweep = op.window.sweep(types.in[1].shape), types](const Operands& io) {
    sum_into(io.out(0), types.out[0].elements(), [&](auto& dx) {
      for_each_maximum(sweep, io.in(1), [&](int64_t y, int64_t x) { dx[x] += io.in(0)[y]; });
    });
  }};
}

Kernel avg_pool(const AvgPool& op, const Signature& types) {
  return {[sweep = op.window.sweep(types.in[0].shape), types](const Operands& io) {
    sum_into(io.out(0), types.out[0].elements(), [&](auto& sums) {
      for_each_share(sweep,
                     [&](int64_t y, int64_t x, double share) { sums[y] += share * io.in(0)[x]; });
    });
  }};
}

Kernel avg_pool_grad(const AvgPoolGrad& op, const Signature& types) {
  return {[sweep = op.window.sweep(op.input_shape), types](const Operands& io) {
    sum_into(io.out(0), types.out[0].elements(), [&](auto& dx) {
      for_each_share(sweep,
                     [&](int64_t y, int64_t x, double share) { dx[x] += share * io.in(0)[y]; });
    });
  }};
}

}  // namespace

void add_pooling(KernelTable& table) {
  table.add(max_pool, max_pool_grad, avg_pool, avg_pool_grad);
}

}  // namespace tic::reference
