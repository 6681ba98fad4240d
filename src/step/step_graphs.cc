#include "step/step_graphs.h"

#include "graph/ops/basic.h"
#include "graph/ops/loss.h"
#include "graph/ops/record.h"
#include "graph/ops/transfer.h"
#include "graph/ops/update.h"
#include "graph/passes/differentiate.h"
#include "step/names.h"
#include "step/update_spans.h"

namespace tic {
namespace {

// The rates rise linearly from zero, as in timm's ResNets.
std::vector<double> drop_path_rates(const StepSettings& settings) {
  const double last_rate = settings.options.drop_path_rate;
  if (last_rate == 0) return {};
  Graph graph;
  Network network{graph};
  add_model(network, settings.spec);
  const int blocks = network.residual_blocks;
  if (blocks == 0) {
    fail_usage("--drop_path_rate drops residual blocks, and {} has none. Leave it out",
               settings.spec.model->name);
  }
  std::vector<double> rates(blocks, last_rate);
  for (int k = 0; k < blocks - 1; ++k) rates[k] = last_rate * k / (blocks - 1);
  return rates;
}

TrainingMode training_mode(Graph& graph, const StepSettings& settings, bool updates_statistics) {
  const StepOptions& options = settings.options;
  TrainingMode mode{
      .example_keys = graph.input(kExampleKeys, {DType::kInt64, {settings.spec.batch_size}}),
      .step = graph.input(kStep, floats({})),
      .dropout_keep_prob = options.dropout_keep_prob,
      .batch_norm_decay = options.batch_norm_decay,
      .drop_path_rates = drop_path_rates(settings)};
  for (const VariableGroup& group : settings.groups) {
    if (group.trained || !options.keep_frozen_statistics) continue;
    for (const VariableGroup::Member& member : group.members)
      mode.keep_statistics.insert(member.name);
  }
  if (updates_statistics) mode.min_statistics_rate = graph.input(kMinStatisticsRate, floats({}));
  return mode;
}

void assign_gradients(Graph& graph, const VariableGroups& groups) {
  Names trained;
  for (const auto& member : all_trained(groups).members) trained.insert(member.name);
  std::vector<std::string> names;
  Values sources;
  for (int node = 0; node < graph.nodes().size(); ++node) {
    const auto* variable = graph.nodes()[node].op.as<Variable>();
    if (variable == nullptr || !trained.contains(variable->name)) continue;
    names.push_back(variable->name);
    sources.push_back(graph.outputs_of(node)[0]);
  }
  const Value loss{&graph, graph.assignments().at(kMeanLoss)};
  const Values gradients = differentiate(loss, fill(graph, {}, 1), sources);
  for (size_t k = 0; k < names.size(); ++k) graph.assign(gradient_of(names[k]), gradients[k]);
}

Value weight_penalty(Graph& graph, const StepSettings& settings) {
  Value penalty;
  for (const VariableGroup& group : settings.groups) {
    // As in Slim, frozen layers count, unless the step starts after them.
    const bool is_in_step = group.trained || settings.spec.part == ModelPart::kWhole;
    const bool is_in_loss = is_in_step && !settings.optimizer.decouples_decay();
    const auto decay =
        static_cast<float>(is_in_loss ? settings.options.weight_decay * group.decay_factor : 0);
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

// What the gradient graph assigns anew for each micro-batch.
std::map<std::string, TensorType> micro_batch_results(const StepSettings& settings) {
  std::map<std::string, TensorType> results = {{kMeanLoss, floats({})}};
  const VariableGroup trained = all_trained(settings.groups);
  if (trained.bytes > 0) results[gradient_of(trained.name)] = trained.type();
  return results;
}

// Carries a value of one part to another, or within a part leaves it where it is.
Value carry(SplitGraph& graph, Value value, int from, int to) {
  if (from == to) return value;
  const auto edge = static_cast<int>(graph.edges.size());
  graph.edges.push_back({from, to, value.type()});
  emit_all(Send{edge}, {value});
  return graph.parts[to].add(Receive{edge, value.type()}, {})[0];
}

void update_span(const StepSettings& settings, const UpdateSpan& span, Value rate,
                 const Values& powers) {
  Graph& graph = *rate.graph;
  const Optimizer& optimizer = settings.optimizer;
  std::vector<std::string> updated = {span.name};
  for (const Optimizer::Slot& slot : optimizer.slots)
    updated.push_back(slot_of(span.name, slot.name));

  Values inputs;
  for (const std::string& name : updated) inputs.push_back(graph.variable(name, span.type()));
  inputs.push_back(graph.variable(gradient_of(span.name), span.type()));
  inputs.push_back(rate);
  inputs.insert(inputs.end(), powers.begin(), powers.end());

  const ApplyUpdate update{
      .rule = optimizer.rule,
      .weight_decay = static_cast<float>(settings.options.weight_decay * span.decay_factor),
      .undecayed = span.undecayed};
  Values next = emit_all(update, inputs);
  if (optimizer.has_trust_ratios()) {
    const Value chunks =
        graph.variable(chunks_of(span.name), split_into_chunks(span.variables).type());
    next[0] = emit(TrustedStep{}, {inputs[0], next[0], rate, chunks});
  }
  for (size_t k = 0; k < updated.size(); ++k) graph.assign(updated[k], next[k]);
}

}  // namespace

Graph averaging_graph(const StepSettings& settings) {
  Graph graph;
  const Value min_rate = graph.input(kMinAverageRate, floats({}));
  const auto rate = static_cast<float>(1 - *settings.options.moving_average_decay);
  const VariableGroup all = all_variables(settings.groups);
  const Value average = graph.variable(average_of(all.name), all.type());
  const Value values = graph.variable(all.name, all.type());
  graph.assign(average_of(all.name), emit(MovingAverage{rate}, {average, values, min_rate}));
  return graph;
}

SplitGraph gradient_graph(const StepSettings& settings, int rank, int clones) {
  Graph graph;
  Network network{graph, training_mode(graph, settings, rank == 0)};
  const ModelSpec& spec = settings.spec;
  const Value images = settings.task->augment(spec, add_preprocessing(graph, spec));
  const Values outputs = add_model(network, spec, images);
  const auto [loss, of_heads] =
      settings.task->add_loss(spec, outputs, clones * settings.options.micro_batches);
  for (size_t k = 0; k < of_heads.size(); ++k) graph.output(loss_of_head(k), of_heads[k]);
  graph.assign(kMeanLoss, loss);
  place(graph, settings.placement.device_of_variable);
  if (settings.options.quantizes()) {
    graph = quantize(graph, int8_span(spec, images, outputs),
                     rank == 0 ? Int8Mode::kOfBatchAndLearned : Int8Mode::kOfBatch);
  }
  assign_gradients(graph, settings.groups);
  return split(graph, settings.placement.devices);
}

Graph accumulation_graph(const StepSettings& settings) {
  Graph graph;
  for (const auto& [name, type] : micro_batch_results(settings)) {
    const Value earlier = graph.variable(accumulator_of(name), type);
    graph.assign(accumulator_of(name), earlier + graph.variable(name, type));
  }
  return graph;
}

Graph total_graph(const StepSettings& settings) {
  Graph graph;
  for (const auto& [name, type] : micro_batch_results(settings)) {
    const Value last = graph.variable(name, type);
    graph.assign(name, last + graph.variable(accumulator_of(name), type));
    graph.assign(accumulator_of(name), fill(graph, type.shape, 0));
  }
  return graph;
}

SplitGraph clipping_graph(const StepSettings& settings) {
  if (settings.optimizer.max_gradient_norm == 0) return {};
  SplitGraph graph{std::vector<Graph>(settings.placement.devices)};
  std::map<int, Value> gradients;  // By device, for those that train anything.
  for (int device = 0; device < settings.placement.devices; ++device) {
    const VariableGroup trained = all_trained(settings.part(device).groups);
    if (trained.bytes == 0) continue;
    gradients[device] = graph.parts[device].variable(gradient_of(trained.name), trained.type());
  }

  std::map<int, Value> squares;
  constexpr WeightPenalty kSumOfSquares{.decay = 2};
  for (const auto& [device, own] : gradients) squares[device] = emit(kSumOfSquares, {own});
  // All add them up in one order, and so get the same bits.
  std::map<int, Value> totals;
  for (const auto& [from, term] : squares) {
    for (const auto& [to, own] : gradients) {
      const Value carried = carry(graph, term, from, to);
      totals[to] = totals[to] ? totals[to] + carried : carried;
    }
  }

  const ClipNorm clip{settings.optimizer.max_gradient_norm};
  const std::string name = gradient_of(all_trained(settings.groups).name);
  for (const auto& [device, own] : gradients) {
    graph.parts[device].assign(name, emit(clip, {own, totals[device]}));
  }
  return graph;
}

Graph update_graph(const StepSettings& settings) {
  const Optimizer& optimizer = settings.optimizer;
  Graph graph;
  const Value rate = graph.input(kLearningRate, floats({}));
  Values powers;
  for (const auto& power : optimizer.powers)
    powers.push_back(graph.variable(power.name, floats({})));

  for (const UpdateSpan& span : update_spans(settings)) {
    const Value own_rate = span.rate_factor == 1 ? rate : emit(Scale{span.rate_factor}, {rate});
    update_span(settings, span, own_rate, powers);
  }
  for (size_t k = 0; const auto& [name, base] : optimizer.powers) {
    graph.assign(name, emit(Scale{base}, {powers[k++]}));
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
