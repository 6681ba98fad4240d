#pragma once

#include "graph/graph.h"
#include "kernels/formulas/attention.h"

// Each pixel of an image is a token. The projections before and after are 1x1 convolutions.
namespace tic {

// (queries, keys and values, joined along the channels) -> softmax(Q K^T / sqrt(head depth)) V, for
// each head.
struct Attention {
  static constexpr std::string_view kName = "Attention";
  int64_t heads = 1;

  formulas::AttentionShape shape_for(const Shape& qkv) const;
  Types infer(const Types& in) const;
  Values gradient(const Backward& b) const;
};

// (dy, qkv) -> dqkv. It computes the softmax again, which would take memory by the tokens' square.
struct AttentionGrad {
  static constexpr std::string_view kName = "AttentionGrad";
  Attention attention;

  Types infer(const Types& in) const { return {in[1]}; }
};

}  // namespace tic
