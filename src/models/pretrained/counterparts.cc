#include "models/pretrained/counterparts.h"

#include <map>
#include <utility>

#include "base/files.h"

namespace tic {
namespace {

constexpr std::string_view kBatchNormScope = "/BatchNorm";

// Calls visit(an index in our layout, the same value's index in theirs).
template <typename Visit>
void for_each_weight(const Shape& theirs, const Visit& visit) {
  const int64_t outs = theirs[0];
  const int64_t ins = theirs[1];
  const int64_t cells = element_count(theirs) / (outs * ins);
  int64_t ours = 0;
  for (int64_t cell = 0; cell < cells; ++cell) {
    for (int64_t in = 0; in < ins; ++in) {
      for (int64_t out = 0; out < outs; ++out) visit(ours++, (out * ins + in) * cells + cell);
    }
  }
}

}  // namespace

std::vector<Counterpart> counterparts_in(const Model& model, const Naming& naming) {
  static const std::map<std::string, std::string> their_leaves = {
      {"weights", "weight"},
      {"depthwise_weights", "weight"},
      {"biases", "bias"},
      {"gamma", "weight"},
      {"beta", "bias"},
      {"moving_mean", "running_mean"},
      {"moving_variance", "running_var"}};

  const std::vector<VariableSpec> specs = variable_specs_of(model);
  const std::string head = fs::path(specs.back().name).parent_path();
  std::vector<Counterpart> counterparts;
  std::map<std::string, int> units_in_block;
  std::map<std::string, int> norms_in_scope;
  std::string outer_scope;
  Modules modules;
  for (const VariableSpec& variable : specs) {
    const std::string scope = fs::path(variable.name).parent_path();
    const std::string leaf = fs::path(variable.name).filename();
    if (leaf.ends_with("weights")) {  // Each unit starts with them.
      const std::string unit = scope.substr(scope.find('/') + 1);
      outer_scope = fs::path(scope).parent_path();
      modules = naming.modules_of(
          {unit, units_in_block[unit.substr(0, unit.find('/'))]++, norms_in_scope[outer_scope]});
    }
    if (leaf == "moving_mean") ++norms_in_scope[outer_scope];
    const std::string& path =
        scope.ends_with(kBatchNormScope) ? modules.batch_norm : modules.convolution;
    counterparts.push_back({variable, path + "." + their_leaves.at(leaf), scope == head});
  }
  return counterparts;
}

Shape in_our_layout(Shape shape, const std::string& our_name) {
  if (shape.size() == 2) shape.resize(4, 1);
  if (shape.size() != 4) return shape;
  if (our_name.ends_with("depthwise_weights")) std::swap(shape[0], shape[1]);
  return {shape[2], shape[3], shape[1], shape[0]};
}

Tensor in_our_layout(const Tensor& theirs, const TensorType& type) {
  if (type.shape.size() != 4) return theirs;
  const Tensor ours(type, allocate_on_host(type.bytes()));
  const std::span<float> from = theirs.values<float>();
  const std::span<float> to = ours.values<float>();
  for_each_weight(theirs.shape(), [&](int64_t our, int64_t their) { to[our] = from[their]; });
  return ours;
}

Tensor in_their_layout(const Tensor& ours, const Counterpart& counterpart) {
  if (ours.shape().size() != 4) return ours;
  Shape shape = {ours.shape()[3], ours.shape()[2], ours.shape()[0], ours.shape()[1]};
  if (counterpart.ours.name.ends_with("depthwise_weights")) std::swap(shape[0], shape[1]);
  if (counterpart.is_of_head) shape.resize(2);
  const Tensor theirs(floats(shape), allocate_on_host(ours.type().bytes()));
  const std::span<float> from = ours.values<float>();
  const std::span<float> to = theirs.values<float>();
  for_each_weight(shape, [&](int64_t our, int64_t their) { to[their] = from[our]; });
  return theirs;
}

}  // namespace tic
