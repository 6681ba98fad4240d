#include <map>
#include <optional>
#include <utility>

#include "graph/ops/convolution.h"
#include "graph/ops/pooling.h"
#include "graph/passes/lower.h"
#include "graph/passes/patterns.h"
#include "graph/passes/rewriter.h"

namespace tic {
namespace {

using patterns::match;

class PoolDelayer {
 public:
  explicit PoolDelayer(const Graph& graph) : graph_(graph), rewriter_(graph) {}

  Graph delay() && {
    for (int node = 0; node < graph_.nodes().size(); ++node) {
      if (const std::optional<Value> swapped = swap_at(node)) {
        rewriter_.replace({node, 0}, *swapped);
      } else {
        rewriter_.copy(node);
      }
    }
    return std::move(rewriter_).finish();
  }

 private:
  bool pays(const Window& pool, const Window& convolution, Port wide, Port narrow) const {
    return pool.stride == 1 && pool.padding != kValid && convolution.stride == 1 &&
           convolution.size.area() == 1 &&
           graph_.type(narrow).shape[3] < graph_.type(wide).shape[3];
  }

  std::optional<Value> swap_at(int node) {
    const auto now = [&](Port old) { return rewriter_.new_value(old); };
    if (const auto conv = match<Conv>(graph_, node)) {
      const auto pool = match<AvgPool>(graph_, conv->inputs[0].node);
      if (pool && pays(pool->op.window, conv->op.window, conv->inputs[0], {node, 0}))
        return emit(pool->op, {emit(conv->op, {now(pool->inputs[0]), now(conv->inputs[1])})});
    }
    if (const auto conv = match<ConvWeightGrad>(graph_, node)) {
      const auto pool = match<AvgPool>(graph_, conv->inputs[1].node);
      if (pool && pays(pool->op.window, conv->op.window, conv->inputs[1], conv->inputs[0]))
        return emit(conv->op, {unpooled(conv->inputs[0], pool->op.window), now(pool->inputs[0])});
    }
    if (const auto pool = match<AvgPoolGrad>(graph_, node)) {
      const auto conv = match<ConvInputGrad>(graph_, pool->inputs[0].node);
      if (conv && pays(pool->op.window, conv->op.window, {node, 0}, conv->inputs[0]))
        return emit(conv->op, {unpooled(conv->inputs[0], pool->op.window), now(conv->inputs[1])});
    }
    return std::nullopt;
  }

  // Both of a convolution's gradients start from it.
  Value unpooled(Port dy, const Window& pool) {
    if (!unpooled_.contains(dy) || unpooled_.at(dy).first != pool) {
      unpooled_[dy] = {pool,
                       emit(AvgPoolGrad{pool, graph_.type(dy).shape}, {rewriter_.new_value(dy)})};
    }
    return unpooled_.at(dy).second;
  }

  const Graph& graph_;
  Rewriter rewriter_;
  std::map<Port, std::pair<Window, Value>> unpooled_;
};

}  // namespace

Graph delay_pools(const Graph& graph) { return PoolDelayer(graph).delay(); }

}  // namespace tic
