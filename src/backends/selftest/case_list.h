#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "backends/selftest/op_case.h"
#include "base/random.h"
#include "graph/ops/window.h"

namespace tic {

// Draws shapes and values, and makes cases of them. Tensors of four axes are images, unless they
// were drawn as weights.
class CaseList {
 public:
  using Build = std::function<Values(Graph& graph, const Values& inputs)>;

  explicit CaseList(uint64_t seed, DType images = DType::kFloat32);

  int64_t from_one_to(int64_t most) { return 1 + random_.below(most); }
  // Half the time a multiple of eight, for which kernels have wide loads.
  int64_t channels(int64_t most);
  Shape images() { return {from_one_to(4), from_one_to(19), from_one_to(19), channels(90)}; }
  // A window, and images that it fits.
  std::pair<Window, Shape> window(int64_t max_channels);

  // Off centre by default, so that sums do not cancel.
  Tensor values(const Shape& shape, float low = -1, float high = 2);
  Tensor weights(const Shape& shape);
  // Their products are exact, so no rounding moves one across an activation's bound. Many tie.
  Tensor eighths(const Shape& shape, float low, float high);
  Tensors affine_inputs(const Shape& shape);  // The z, scale and shift of an Affine.

  // Both return the shape of the first output.
  Shape add(std::string name, const Tensors& inputs, const Build& build);
  Shape add(const Op& op, const Tensors& inputs);
  // For an op that itself makes images of the list's type, as `exact` makes them in float32.
  void add_source(const Op& op, const Op& exact, const Tensors& inputs);

  std::vector<OpCase> finish() && { return std::move(cases_); }

 private:
  Graph graph_of(const Tensors& inputs, const Build& build, DType images) const;

  Random random_;
  DType images_;
  std::set<const std::byte*> weights_;
  std::vector<OpCase> cases_;
};

Tensors operator+(Tensors first, const Tensors& second);

}  // namespace tic
