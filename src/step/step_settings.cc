#include "step/step_settings.h"

#include <algorithm>
#include <cmath>

namespace tic {
namespace {

Names variables_to_train(const ModelSpec& spec, const std::vector<ModelVariable>& variables,
                         const std::string& scopes) {
  if (spec.part == ModelPart::kWhole) return trained_variables(variables, scopes);
  Graph graph;
  Network network{graph};
  add_model(network, spec);
  Names of_heads = trained_variables(network.variables, "");
  if (scopes.empty()) return of_heads;

  Names asked_for = trained_variables(variables, scopes);
  for (const std::string& name : asked_for) {
    if (of_heads.contains(name)) continue;
    fail_usage(
        "--cache_features trains only the heads, but --trainable_scopes also picks {}. Give "
        "--trainable_scopes= or --cache_features=false",
        name);
  }
  return asked_for;
}

// As in timm, the heads take the whole rate.
std::map<std::string, float> rate_factors_of(const std::vector<ModelVariable>& variables,
                                             double decay) {
  std::map<std::string, float> factors;
  if (decay == 1) return factors;
  for (const ModelVariable& variable : variables) {
    factors[variable.name] = std::pow(decay, variables.back().level - variable.level);
  }
  return factors;
}

std::map<std::string, TensorType> int8_statistics_of(const ModelSpec& spec,
                                                     const StepOptions& options) {
  if (!options.quantizes()) return {};
  Graph graph;
  Network network{graph};
  const Value images = add_preprocessing(graph, spec);
  const Int8Span span = int8_span(spec, images, add_model(network, spec, images));
  return int8_statistics_in(quantize(graph, span, Int8Mode::kStored));
}

}  // namespace

StepSettings StepSettings::part(int device) const {
  StepSettings own = *this;
  own.groups = placement.groups_on(device, groups);
  if (device != 0) own.int8_statistics.clear();
  return own;
}

StepSettings step_for(const ModelSpec& spec, const StepOptions& options,
                      const OptimizerOptions& optimizer, const std::string& trainable_scopes) {
  std::vector<ModelVariable> variables = variables_of(spec);
  for (ModelVariable& variable : variables) {
    if (options.decay_all_variables && variable.role == VariableRole::kUndecayed) {
      variable.role = VariableRole::kDecayed;
    }
  }
  return {
      .spec = spec,
      .options = options,
      .optimizer = make_optimizer(optimizer),
      .groups = group_variables(variables, variables_to_train(spec, variables, trainable_scopes)),
      .task = make_task(spec),
      .rate_factors = rate_factors_of(variables, options.layer_decay),
      .int8_statistics = int8_statistics_of(spec, options)};
}

}  // namespace tic
