#include "graph/ops/convolution.h"

#include <functional>

#include "backends/reference/families.h"
#include "backends/reference/loops.h"

// Each op here adds up products y += x * w. The same list of products gives its two gradients.
namespace tic::reference {
namespace {

// Indices into the three tensors.
struct Product {
  int64_t x;
  int64_t w;
  int64_t y;
};

using VisitProduct = std::function<void(const Product&)>;
using Products = std::function<void(const VisitProduct&)>;

Products conv_products(const formulas::Sweep& sweep, int64_t depth) {
  return [=](const VisitProduct& visit) {
    for_each_window(sweep, [&](int64_t output, const std::vector<Cell>& cells) {
      for (const auto [pixel, tap] : cells) {
        for (int64_t in = 0; in < sweep.channels; ++in) {
          for (int64_t out = 0; out < depth; ++out) {
            visit({.x = pixel * sweep.channels + in,
                   .w = (tap * sweep.channels + in) * depth + out,
                   .y = output * depth + out});
          }
        }
      }
    });
  };
}

Products depthwise_products(const formulas::Sweep& sweep) {
  return [=, depth = sweep.channels](const VisitProduct& visit) {
    for_each_window(sweep, [&](int64_t output, const std::vector<Cell>& cells) {
      for (const auto [pixel, tap] : cells) {
        for (int64_t c = 0; c < depth; ++c) {
          visit({.x = pixel * depth + c, .w = tap * depth + c, .y = output * depth + c});
        }
      }
    });
  };
}

Products dense_products(int64_t batch, const Shape& weights) {
  return [batch, width = weights[0], depth = weights[1]](const VisitProduct& visit) {
    for (int64_t example = 0; example < batch; ++example) {
      for (int64_t w = 0; w < width * depth; ++w) {
        visit({.x = example * width + w / depth, .w = w, .y = example * depth + w % depth});
      }
    }
  };
}

// Which of the three tensors an operand is shaped like.
struct Role {
  int operand;
  int64_t Product::* index;
};

// result += a * b, over all products.
Kernel sum_products(const Products& products, const Signature& types, Role result, Role a, Role b) {
  return {[=](const Operands& io) {
    sum_into(io.out(result.operand), types.out[result.operand].elements(), [&](auto& sums) {
      products([&](const Product& at) {
        sums[at.*result.index] +=
            double{io.in(a.operand)[at.*a.index]} * io.in(b.operand)[at.*b.index];
      });
    });
  }};
}

constexpr auto kX = &Product::x;
constexpr auto kW = &Product::w;
constexpr auto kY = &Product::y;

Kernel conv(const Conv& op, const Signature& types) {
  return sum_products(conv_products(op.window.sweep(types.in[0].shape), types.out[0].shape.back()),
                      types, {0, kY}, {0, kX}, {1, kW});
}

Kernel conv_input_grad(const ConvInputGrad& op, const Signature& types) {
  return sum_products(conv_products(op.window.sweep(op.input_shape), types.in[0].shape.back()),
                      types, {0, kX}, {0, kY}, {1, kW});
}

Kernel conv_weight_grad(const ConvWeightGrad& op, const Signature& types) {
  return sum_products(conv_products(op.window.sweep(types.in[1].shape), types.in[0].shape.back()),
                      types, {0, kW}, {0, kY}, {1, kX});
}

Kernel depthwise(const Depthwise& op, const Signature& types) {
  return sum_products(depthwise_products(op.window.sweep(types.in[0].shape)), types, {0, kY},
                      {0, kX}, {1, kW});
}

Kernel depthwise_grad(const DepthwiseGrad& op, const Signature& types) {
  const Products products = depthwise_products(op.window.sweep(types.in[1].shape));
  return {[input_grad = sum_products(products, types, {0, kX}, {0, kY}, {2, kW}),
           weight_grad = sum_products(products, types, {1, kW}, {0, kY}, {1, kX})](const auto& io) {
    input_grad.run(io);
    weight_grad.run(io);
  }};
}

Kernel dense(const Dense& /*op*/, const Signature& types) {
  return sum_products(dense_products(types.in[0].shape[0], types.in[1].shape), types, {0, kY},
                      {0, kX}, {1, kW});
}

Kernel dense_input_grad(const DenseInputGrad& /*op*/, const Signature& types) {
  return sum_products(dense_products(types.in[0].shape[0], types.in[1].shape), types, {0, kX},
                      {0, kY}, {1, kW});
}

Kernel dense_weight_grad(const DenseWeightGrad& /*op*/, const Signature& types) {
  return sum_products(dense_products(types.in[0].shape[0], types.out[0].shape), types, {0, kW},
                      {0, kY}, {1, kX});
}

}  // namespace

void add_convolution(KernelTable& table) {
  table.add(conv, conv_input_grad, conv_weight_grad, depthwise, depthwise_grad);
  table.add(dense, dense_input_grad, dense_weight_grad);
}

}  // namespace tic::reference
