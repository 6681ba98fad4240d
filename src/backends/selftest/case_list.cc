#include "backends/selftest/case_list.h"

#include <array>
#include <bit>
#include <cmath>

#include "graph/ops/basic.h"
#include "runtime/kernel.h"

namespace tic {
namespace {

std::string input_name(size_t index) { return fmt::format("input {}", index); }

CaseList::Build only(const Op& op) {
  return [op](Graph& graph, const Values& inputs) { return graph.add(op, inputs); };
}

std::string name_of(const Op& op, const Tensors& inputs) {
  Signature types;
  for (const Tensor& input : inputs) types.in.push_back(input.type());
  types.out = op.infer(types.in);
  return describe(op.name(), types);
}

}  // namespace

CaseList::CaseList(uint64_t seed, DType images)
    : random_(derive_key(seed, "op cases")), images_(images) {}

int64_t CaseList::channels(int64_t most) {
  return random_.coin() ? 8 * from_one_to(most / 8) : from_one_to(most);
}

std::pair<Window, Shape> CaseList::window(int64_t max_channels) {
  const Window window{.size = {from_one_to(5), from_one_to(5)},
                      .stride = static_cast<int>(from_one_to(3)),
                      .padding = std::array{kSame, kValid, kCentred}[random_.below(3)]};
  const Size spare = window.padding == kValid ? window.size : Size{};
  return {window,
          {from_one_to(4), spare.height + from_one_to(13), spare.width + from_one_to(13),
           channels(max_channels)}};
}

Tensor CaseList::values(const Shape& shape, float low, float high) {
  const uint32_t bits_kept = images_ == DType::kBfloat16 ? 0xFFFF0000 : 0xFFFFFFFF;
  Tensor tensor = Tensor::zeros(floats(shape));
  for (float& value : tensor.values<float>()) {
    value = std::bit_cast<float>(std::bit_cast<uint32_t>(random_.uniform(low, high)) & bits_kept);
  }
  return tensor;
}

Tensor CaseList::weights(const Shape& shape) {
  Tensor tensor = values(shape);
  weights_.insert(tensor.data());
  return tensor;
}

Tensor CaseList::eighths(const Shape& shape, float low, float high) {
  Tensor tensor = values(shape, low, high);
  for (float& value : tensor.values<float>()) value = std::round(8 * value) / 8;
  return tensor;
}

Tensors CaseList::affine_inputs(const Shape& shape) {
  return {eighths(shape, -3, 4), eighths({shape.back()}, -3, 3), eighths({shape.back()}, -1, 1)};
}

Graph CaseList::graph_of(const Tensors& inputs, const Build& build, DType images) const {
  Graph graph;
  Values in;
  for (const Tensor& input : inputs) {
    const Value given = graph.input(input_name(in.size()), input.type());
    const bool is_image = input.shape().size() == 4 && !weights_.contains(input.data());
    in.push_back(is_image && images != DType::kFloat32 ? cast(given, images) : given);
  }
  for (size_t k = 0; const Value output : build(graph, in)) {
    graph.output(fmt::format("output {}", k++), cast(output, DType::kFloat32));
  }
  return graph;
}

Shape CaseList::add(std::string name, const Tensors& inputs, const Build& build) {
  OpCase& added = cases_.emplace_back(OpCase{std::move(name), graph_of(inputs, build, images_)});
  for (size_t k = 0; k < inputs.size(); ++k) added.given[input_name(k)] = inputs[k];
  if (images_ != DType::kFloat32) {
    added.name += " in " + to_string(images_);
    added.in_float32 = graph_of(inputs, build, DType::kFloat32);
  }
  return added.graph.type(added.graph.outputs().at("output 0")).shape;
}

Shape CaseList::add(const Op& op, const Tensors& inputs) {
  return add(name_of(op, inputs), inputs, only(op));
}

void CaseList::add_source(const Op& op, const Op& exact, const Tensors& inputs) {
  add(exact, inputs);
  cases_.back().graph = graph_of(inputs, only(op), DType::kFloat32);
}

Tensors operator+(Tensors first, const Tensors& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace tic
