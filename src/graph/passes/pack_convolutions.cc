#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "graph/ops/convolution.h"
#include "graph/ops/lowered.h"
#include "graph/passes/lower.h"
#include "graph/passes/rewriter.h"

namespace tic {
namespace {

bool needs_padding(const TensorType& x) {
  return x.dtype == DType::kBfloat16 && x.shape.back() < PadForTensorCores::kChannels;
}

// As logits are. For their weights' gradient, cuDNN spends ten times the product on transposing.
bool is_odd_dense_layer(const Graph& graph, const Node& node) {
  if (node.op.as<ConvWeightGrad>() == nullptr) return false;
  const Shape& x = graph.type(node.inputs[1]).shape;
  const Shape& weights = node.outputs[0].shape;
  return x[1] * x[2] == 1 && weights[0] * weights[1] == 1 &&
         weights[3] % PadForTensorCores::kChannels != 0;
}

// One way to pack one tensor of weights.
struct Packing {
  Port weights;
  DType dtype;
  int64_t channels;

  auto operator<=>(const Packing&) const = default;
};

// Nothing unless the node convolves with weights. An input's gradient is never padded.
std::optional<Packing> packing_of(const Graph& graph, const Node& node) {
  const bool is_forward = node.op.as<Conv>() != nullptr;
  if (!is_forward && node.op.as<ConvInputGrad>() == nullptr) return std::nullopt;
  const TensorType& images = graph.type(node.inputs[0]);
  const Port weights = node.inputs[1];
  const bool is_padded = is_forward && needs_padding(images);
  return Packing{weights, images.dtype,
                 is_padded ? PadForTensorCores::kChannels : graph.type(weights).shape[2]};
}

class ConvolutionPacker {
 public:
  explicit ConvolutionPacker(const Graph& graph) : graph_(graph), rewriter_(graph) {
    for (const Node& node : graph.nodes()) {
      if (node.op.as<ConvWeightGrad>() != nullptr) all_weights_ += node.outputs[0].elements();
    }
    weights_left_ = all_weights_;
  }

  Graph pack() && {
    const std::set<int> copied = pack_stored_weights();
    for (int node = 0; node < graph_.nodes().size(); ++node) {
      if (!copied.contains(node)) rewrite(node);
    }
    unpack_bucket();
    return std::move(rewriter_).finish();
  }

 private:
  // Weights that the graph computes have to wait for their first use. Returns the nodes of the
  // others, which now come first.
  std::set<int> pack_stored_weights() {
    std::set<Packing> packings;
    std::set<int> copied;
    for (const Node& node : graph_.nodes()) {
      const std::optional<Packing> packing = packing_of(graph_, node);
      if (!packing || graph_.nodes()[packing->weights.node].is_computed()) continue;
      packings.insert(*packing);
      if (copied.insert(packing->weights.node).second) rewriter_.copy(packing->weights.node);
    }
    if (!packings.empty()) pack_together(packings);
    return copied;
  }

  void pack_together(const std::set<Packing>& packings) {
    PackWeights op;
    Values inputs;
    for (const auto& [weights, dtype, channels] : packings) {
      const Shape& shape = graph_.type(weights).shape;
      op.packed.push_back({dtype, {shape[3], shape[0], shape[1], channels}});
      inputs.push_back(rewriter_.new_value(weights));
    }
    const Values outputs = emit_all(op, inputs);
    for (size_t k = 0; const Packing& packing : packings) packed_[packing] = outputs[k++];
  }

  void rewrite(int index) {
    const Node& node = graph_.nodes()[index];
    const auto is_still_packed = [&](Port input) { return bucket_.contains(input); };
    if (std::ranges::any_of(node.inputs, is_still_packed)) unpack_bucket();

    if (const auto* forward = node.op.as<Conv>()) {
      const Values inputs = {padded(node.inputs[0]), packed_weights_of(node)};
      rewriter_.replace({index, 0}, emit(PackedConv{forward->window}, inputs));
    } else if (const auto* input_grad = node.op.as<ConvInputGrad>()) {
      const PackedConvInputGrad op{input_grad->window, input_grad->input_shape};
      const Values inputs = {rewriter_.new_value(node.inputs[0]), packed_weights_of(node)};
      rewriter_.replace({index, 0}, emit(op, inputs));
    } else if (is_odd_dense_layer(graph_, node)) {
      const Values inputs = {rewriter_.new_value(node.inputs[0]),
                             rewriter_.new_value(node.inputs[1])};
      rewriter_.replace({index, 0},
                        emit(Reshape{node.outputs[0].shape}, {emit(DenseWeightGrad{}, inputs)}));
      count_gradient({index, 0});
    } else if (const auto* weight_grad = node.op.as<ConvWeightGrad>()) {
      const Values inputs = {rewriter_.new_value(node.inputs[0]), padded(node.inputs[1])};
      bucket_[{index, 0}] = emit(PackedConvWeightGrad{weight_grad->window}, inputs);
      count_gradient({index, 0});
    } else {
      rewriter_.copy(index);
    }
  }

  Value packed_weights_of(const Node& node) {
    const Packing packing = *packing_of(graph_, node);
    if (!packed_.contains(packing)) pack_together({packing});
    return packed_.at(packing);
  }

  Value padded(Port x) {
    if (!needs_padding(graph_.type(x))) return rewriter_.new_value(x);
    if (!padded_.contains(x)) padded_[x] = emit(PadForTensorCores{}, {rewriter_.new_value(x)});
    return padded_.at(x);
  }

  void count_gradient(Port gradient) {
    weights_left_ -= graph_.type(gradient).elements();
    if (shares_left_.empty() || weights_left_ > shares_left_.front() * all_weights_) return;
    shares_left_ = shares_left_.subspan(1);
    unpack_bucket();
  }

  void unpack_bucket() {
    if (bucket_.empty()) return;
    UnpackGradients op;
    Values inputs;
    for (const auto& [gradient, packed] : bucket_) {
      op.unpacked.push_back(graph_.type(gradient));
      inputs.push_back(packed);
    }
    const Values outputs = emit_all(op, inputs);
    for (size_t k = 0; const auto& [gradient, packed] : bucket_) {
      rewriter_.replace(gradient, outputs[k++]);
    }
    bucket_.clear();
  }

  const Graph& graph_;
  Rewriter rewriter_;
  std::map<Packing, Value> packed_;
  std::map<Port, Value> padded_;
  std::map<Port, Value> bucket_;  // The gradients that are not unpacked yet.
  std::span<const double> shares_left_ = kSharesLeftAfterBuckets;
  int64_t all_weights_ = 0;
  int64_t weights_left_ = 0;
};

}  // namespace

Graph pack_convolutions(const Graph& graph) { return ConvolutionPacker(graph).pack(); }

}  // namespace tic
