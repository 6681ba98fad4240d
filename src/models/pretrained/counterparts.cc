#include "models/pretrained/counterparts.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>

#include "base/files.h"
#include "models/layers/tokens.h"
#include "models/pretrained/patterns.h"

namespace tic {
namespace {

constexpr std::string_view kBatchNormScope = "/BatchNorm";

// Follows a model's variables in their order, and names the module that holds each.
class ModuleNamer {
 public:
  explicit ModuleNamer(const Naming& naming) : naming_(naming) {}

  // The scope is below the model's own.
  std::string module_of(std::string scope, const std::string& leaf) {
    if (naming_.modules_of == nullptr) {
      std::ranges::replace(scope, '/', '.');
      return scope;
    }
    if (leaf.ends_with("weights")) {  // Each unit starts with them.
      outer_scope_ = fs::path(scope).parent_path();
      modules_ = naming_.modules_of({scope, units_in_block_[scope.substr(0, scope.find('/'))]++,
                                     norms_in_scope_[outer_scope_]});
    }
    if (leaf == "moving_mean") ++norms_in_scope_[outer_scope_];
    return scope.ends_with(kBatchNormScope) ? modules_.batch_norm : modules_.convolution;
  }

 private:
  const Naming& naming_;
  std::map<std::string, int> units_in_block_;
  std::map<std::string, int> norms_in_scope_;
  std::string outer_scope_;
  Modules modules_;
};

std::string their_leaf(const std::string& ours) {
  static const std::map<std::string, std::string> leaves = {{"weights", "weight"},
                                                            {"depthwise_weights", "weight"},
                                                            {"biases", "bias"},
                                                            {"gamma", "weight"},
                                                            {"beta", "bias"},
                                                            {"moving_mean", "running_mean"},
                                                            {"moving_variance", "running_var"}};
  return leaves.contains(ours) ? leaves.at(ours) : ours;
}

std::vector<std::string> expanded(const std::string& name) {
  const size_t at = name.find(kQueryKeyAndValue);
  if (at == std::string::npos) return {name};
  std::vector<std::string> names;
  for (const char* part : {"query", "key", "value"}) {
    names.push_back(std::string(name).replace(at, kQueryKeyAndValue.size(), part));
  }
  return names;
}

// Calls visit(an index in our layout, the same value's index in theirs).
template <typename Visit>
void for_each_weight(const Shape& our_shape, const Visit& visit) {
  const int64_t cells = our_shape[0] * our_shape[1];
  const int64_t ins = our_shape[2];
  int64_t ours = 0;
  for (int64_t cell = 0; cell < cells; ++cell) {
    for (int64_t in = 0; in < ins; ++in) {
      for (int64_t out = 0; out < our_shape[3]; ++out)
        visit(ours++, (out * ins + in) * cells + cell);
    }
  }
}

std::vector<float> joined_values(const Tensors& parts) {
  std::vector<float> values;
  for (const Tensor& part : parts) {
    values.insert(values.end(), part.values<float>().begin(), part.values<float>().end());
  }
  return values;
}

// timm's smallest ConvNeXts have 1x1 convolutions where the others have linear layers.
bool is_linear_layer(const Counterpart& counterpart) {
  const std::string& name = counterpart.ours.name;
  return counterpart.is_of_head || (matches_pattern(name, "*/@(mlp|attn)/*") &&
                                    !matches_pattern(name, "convnext_@(atto|femto|pico|nano)/*"));
}

Tensor in_their_layout(const Counterpart& counterpart, const Tensor& ours) {
  if (counterpart.is(kClassToken)) return ours.view(0, floats({1, 1, ours.shape()[0]}));
  if (ours.shape().size() != 4) return ours;
  Shape shape = {ours.shape()[3], ours.shape()[2], ours.shape()[0], ours.shape()[1]};
  if (counterpart.is("depthwise_weights")) std::swap(shape[0], shape[1]);
  if (is_linear_layer(counterpart)) shape.resize(2);

  const Tensor theirs(floats(shape), allocate_on_host(ours.type().bytes()));
  const std::span<float> from = ours.values<float>();
  const std::span<float> to = theirs.values<float>();
  for_each_weight(ours.shape(), [&](int64_t our, int64_t their) { to[their] = from[our]; });
  return theirs;
}

}  // namespace

std::vector<Counterpart> counterparts_in(const Model& model, const Naming& naming) {
  std::vector<std::pair<std::regex, const char*>> renamings;
  for (const auto& [from, to] : naming.renamings) renamings.emplace_back(from, to);
  const std::vector<VariableSpec> specs = variable_specs_of(model);
  const fs::path head = fs::path(specs.back().name).parent_path();

  ModuleNamer namer(naming);
  std::vector<Counterpart> counterparts;
  for (const VariableSpec& variable : specs) {
    Counterpart& counterpart = counterparts.emplace_back(variable);
    if (variable.is_setting) continue;
    const fs::path inner = variable.name.substr(variable.name.find('/') + 1);
    const std::string module = namer.module_of(inner.parent_path(), inner.filename());
    std::string name = module + (module.empty() ? "" : ".") + their_leaf(inner.filename());
    for (const auto& [from, to] : renamings) name = std::regex_replace(name, from, to);
    counterpart.theirs = expanded(name);
    counterpart.is_of_head = fs::path(variable.name).parent_path() == head;
  }
  return counterparts;
}

Shape in_our_layout(Shape joined, const Counterpart& counterpart, Size grid) {
  if (joined.size() == 3 && joined[0] == 1) {  // Tokens, of which the class's is the first.
    const int64_t patches = joined[1] - 1;
    if (counterpart.is(kClassToken) && patches == 0) return {joined[2]};
    if (counterpart.is(kClassPosition) && patches > 0) return {joined[2]};
    if (counterpart.is(kPatchPositions) && patches > 0) {
      const auto side = static_cast<int64_t>(std::sqrt(patches));
      if (grid.area() != patches) grid = {side, side};
      return grid.area() == patches ? Shape{grid.height, grid.width, joined[2]} : Shape{};
    }
  }
  if (joined.size() == 2) joined.resize(4, 1);
  if (joined.size() != 4) return joined;
  if (counterpart.is("depthwise_weights")) std::swap(joined[0], joined[1]);
  return {joined[2], joined[3], joined[1], joined[0]};
}

Tensor in_our_layout(const Tensors& theirs, const Counterpart& counterpart, const Shape& ours) {
  const std::vector<float> from = joined_values(theirs);
  const Tensor tensor(floats(ours), allocate_on_host(floats(ours).bytes()));
  const std::span<float> to = tensor.values<float>();
  if (ours.size() == 4) {
    for_each_weight(ours, [&](int64_t our, int64_t their) { to[our] = from[their]; });
  } else {
    const size_t first = counterpart.is(kPatchPositions) ? from.size() - to.size() : 0;
    std::copy_n(from.begin() + first, to.size(), to.begin());
  }
  return tensor;
}

NamedTensors state_dict_of(const Model& model, const Naming& naming,
                           const NamedTensors& variables) {
  NamedTensors state_dict;
  for (const Counterpart& counterpart : counterparts_in(model, naming)) {
    if (counterpart.theirs.empty()) continue;
    const Tensor& ours = variables.at(counterpart.ours.name);
    Tensor& theirs = state_dict[counterpart.theirs.front()];
    if (counterpart.is(kPatchPositions)) {  // The class's position is there already.
      const Shape& grid = ours.shape();
      theirs = Tensor::of({1, 1 + grid[0] * grid[1], grid[2]}, joined_values({theirs, ours}));
    } else {
      theirs = in_their_layout(counterpart, ours);
    }
  }
  return state_dict;
}

}  // namespace tic
