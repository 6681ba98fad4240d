#include "training/step_graphs.h"

#include "ops/basic.h"
#include "ops/loss.h"
#include "ops/record.h"
#include "ops/update.h"
#include "passes/differentiate.h"
#include "training/loss.h"
#include "training/names.h"

namespace tic {
namespace {

TrainingMode training_mode(Graph& graph, const StepSettings& settings, bool updates_statistics) {
  const StepOptions& options = settings.options;
  TrainingMode mode{
      .example_keys = graph.input(kExampleKeys, {DType::kInt64, {settings.classifier.batch_size}}),
      .dropout_keep_prob = options.dropout_keep_prob,
      .batch_norm_decay = options.batch_norm_decay};
  if (updates_statistics)
    mode.least_statistics_rate = graph.input(kLeastStatisticsRate, floats({}));
  return mode;
}

void assign_gradients(const Network& network, Value loss, const VariableGroups& groups) {
  Names trained;
  for (const auto& member : all_trained(groups).members) trained.insert(member.name);
  std::vector<std::string> names;
  Values sources;
  for (size_t k = 0; k < network.variables.size(); ++k) {
    if (!trained.contains(network.variables[k].name)) continue;
    names.push_back(network.variables[k].name);
    sources.push_back(network.variable_values[k]);
  }
  const Values gradients = differentiate(loss, fill(network.graph, {}, 1), sources);
  for (size_t k = 0; k < names.size(); ++k)
    network.graph.assign(gradient_of(names[k]), gradients[k]);
}

Value weight_penalty(Graph& graph, const StepSettings& settings) {
  Value penalty;
  for (const VariableGroup& group : settings.groups) {
    const auto decay = static_cast<float>(group.decayed ? settings.options.weight_decay : 0);
    const Value term = emit(WeightPenalty{decay}, {graph.variable(group.name, group.type())});
    penalty = penalty ? penalty + term : term;
  }
  return penalty;
}

void keep_peaks(const std::string& buffer, const TensorType& type, Value record) {
  Graph& graph = *record.graph;
  const Value peaks = graph.variable(peaks_of(buffer), peaks_type(type));
  graph.assign(peaks_of(buffer), emit(KeepPeaks{}, {peaks, graph.variable(buffer, type), record}));
}

// What the gradient graph assigns anew in each round.
std::map<std::string, TensorType> results_of_a_round(const StepSettings& settings) {
  std::map<std::string, TensorType> results = {{kMeanLoss, floats({})}};
  const VariableGroup trained = all_trained(settings.groups);
  if (trained.bytes > 0) results[gradient_of(trained.name)] = trained.type();
  return results;
}

}  // namespace

Graph averaging_graph(const StepSettings& settings) {
  Graph graph;
  const Value least_rate = graph.input(kLeastAverageRate, floats({}));
  const auto rate = static_cast<float>(1 - *settings.options.moving_average_decay);
  const VariableGroup all = all_variables(settings.groups);
  const Value average = graph.variable(average_of(all.name), all.type());
  const Value values = graph.variable(all.name, all.type());
  graph.assign(average_of(all.name), emit(MovingAverage{rate}, {average, values, least_rate}));
  return graph;
}

SplitGraph gradient_graph(const StepSettings& settings, int rank, int clones) {
  Graph graph;
  Network network{graph, training_mode(graph, settings, rank == 0)};
  const Heads heads = add_classifier(network, settings.classifier);
  const Value loss = add_loss(graph, heads, settings, clones * settings.options.rounds);
  graph.assign(kMeanLoss, loss);
  place(graph, settings.placement.device_of_variable);
  assign_gradients(network, loss, settings.groups);
  return split(graph, settings.placement.devices);
}

Graph keeping_graph(const StepSettings& settings) {
  Graph graph;
  for (const auto& [name, type] : results_of_a_round(settings)) {
    const Value earlier = graph.variable(earlier_of(name), type);
    graph.assign(earlier_of(name), earlier + graph.variable(name, type));
  }
  return graph;
}

Graph gathering_graph(const StepSettings& settings) {
  Graph graph;
  for (const auto& [name, type] : results_of_a_round(settings)) {
    const Value last = graph.variable(name, type);
    graph.assign(name, last + graph.variable(earlier_of(name), type));
    graph.assign(earlier_of(name), fill(graph, type.shape, 0));
  }
  return graph;
}

Graph update_graph(const StepSettings& settings) {
  const Optimizer& optimizer = settings.optimizer;
  const VariableGroup trained = all_trained(settings.groups);
  std::vector<std::string> updated = {trained.name};
  for (const Optimizer::Slot& slot : optimizer.slots) {
    updated.push_back(slot_of(trained.name, slot.name));
  }

  Graph graph;
  Values inputs;
  for (const std::string& name : updated) inputs.push_back(graph.variable(name, trained.type()));
  inputs.push_back(graph.variable(gradient_of(trained.name), trained.type()));
  inputs.push_back(graph.input(kLearningRate, floats({})));
  const size_t first_power = inputs.size();
  for (const auto& power : optimizer.powers)
    inputs.push_back(graph.variable(power.name, floats({})));

  const VariableGroup& first = settings.groups.front();
  const ApplyUpdate update{.rule = optimizer.rule,
                           .weight_decay = static_cast<float>(settings.options.weight_decay),
                           .undecayed = first.decayed ? 0 : first.type().elements()};
  const Values next = emit_all(update, inputs);
  // A device may have nothing but frozen layers.
  for (size_t k = 0; k < updated.size() && trained.bytes > 0; ++k)
    graph.assign(updated[k], next[k]);

  for (size_t k = 0; k < optimizer.powers.size(); ++k) {
    const auto& [name, base] = optimizer.powers[k];
    graph.assign(name, emit(Scale{base}, {inputs[first_power + k]}));
  }
  return graph;
}

Graph checking_graph(const StepSettings& settings) {
  Graph graph;
  const Value record =
      emit(RecordStep{}, {graph.variable(kStepRecord, step_record_type()),
                          graph.variable(kMeanLoss, floats({})), weight_penalty(graph, settings)});
  graph.assign(kStepRecord, record);

  const VariableGroup all = all_variables(settings.groups);
  const VariableGroup trained = all_trained(settings.groups);
  keep_peaks(all.name, all.type(), record);
  if (trained.bytes > 0) keep_peaks(gradient_of(trained.name), trained.type(), record);
  return graph;
}

}  // namespace tic
