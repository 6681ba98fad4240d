#include "graph/ops/attention.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/loops.h"

namespace tic::reference {
namespace {

using formulas::AttentionShape;
using enum AttentionShape::Part;

// One token of one image, as one head sees it.
struct Query {
  AttentionShape shape;
  int64_t image;
  int64_t head;
  int64_t token;

  // These give the index of the head's first channel.
  int64_t in_qkv(int part, int64_t of_token) const {
    return (image * shape.tokens + of_token) * kParts * shape.depth() +
           shape.first_channel(part, head);
  }
  int64_t in_result() const {
    return (image * shape.tokens + token) * shape.depth() + head * shape.head_depth;
  }

  double dot(const float* a, const float* b) const {
    double sum = 0;
    for (int64_t c = 0; c < shape.head_depth; ++c) sum += double{a[c]} * b[c];
    return sum;
  }

  void add_multiple(double factor, const float* values, double* sums) const {
    for (int64_t c = 0; c < shape.head_depth; ++c) sums[c] += factor * values[c];
  }

  // How much it attends to each token.
  std::vector<double> weights(const float* qkv) const {
    std::vector<double> weights(shape.tokens);
    for (int64_t k = 0; k < shape.tokens; ++k) {
      weights[k] = shape.scale() * dot(qkv + in_qkv(kQueries, token), qkv + in_qkv(kKeys, k));
    }
    const double largest = std::ranges::max(weights);
    for (double& weight : weights) weight = std::exp(weight - largest);
    const double total = std::reduce(weights.begin(), weights.end());
    for (double& weight : weights) weight /= total;
    return weights;
  }
};

template <typename Visit>
void for_each_query(AttentionShape shape, const Visit& visit) {
  for (int64_t k = 0; k < shape.batch * shape.heads * shape.tokens; ++k) {
    const int64_t head = k / shape.tokens;
    visit(Query{shape, head / shape.heads, head % shape.heads, k % shape.tokens});
  }
}

Kernel attention(const Attention& op, const Signature& types) {
  return {[shape = op.shape_for(types.in[0].shape),
           count = types.out[0].elements()](const Operands& io) {
    const float* qkv = io.in(0);
    sum_into(io.out(0), count, [&](auto& y) {
      for_each_query(shape, [&](const Query& query) {
        for (int64_t k = 0; const double weight : query.weights(qkv)) {
          query.add_multiple(weight, qkv + query.in_qkv(kValues, k++), &y[query.in_result()]);
        }
      });
    });
  }};
}

void add_gradients(const Query& query, const float* dy, const float* qkv, double* dqkv) {
  const std::vector<double> weights = query.weights(qkv);
  std::vector<double> dweights(weights.size());
  for (size_t k = 0; k < weights.size(); ++k) {
    dweights[k] = query.dot(dy, qkv + query.in_qkv(kValues, k));
  }
  const double mean = std::inner_product(weights.begin(), weights.end(), dweights.begin(), 0.0);

  const int64_t own = query.in_qkv(kQueries, query.token);
  for (size_t k = 0; k < weights.size(); ++k) {
    const double dproduct = weights[k] * (dweights[k] - mean) * query.shape.scale();
    query.add_multiple(dproduct, qkv + query.in_qkv(kKeys, k), dqkv + own);
    query.add_multiple(dproduct, qkv + own, dqkv + query.in_qkv(kKeys, k));
    query.add_multiple(weights[k], dy, dqkv + query.in_qkv(kValues, k));
  }
}

Kernel attention_grad(const AttentionGrad& op, const Signature& types) {
  return {[shape = op.attention.shape_for(types.in[1].shape),
           count = types.out[0].elements()](const Operands& io) {
    sum_into(io.out(0), count, [&](auto& dqkv) {
      for_each_query(shape, [&](const Query& query) {
        add_gradients(query, io.in(0) + query.in_result(), io.in(1), dqkv.data());
      });
    });
  }};
}

}  // namespace

void add_attention(KernelTable& table) { table.add(attention, attention_grad); }

}  // namespace tic::reference
