#include "base/text.h"
#include "inference/evaluator.h"
#include "models/zoo/catalogue.h"
#include "run/plan/choices.h"
#include "step/clone.h"
#include "tools/inspect/inspect_parts.h"
#include "tools/inspect/model_layers.h"
#include "tools/text_table.h"

namespace tic {
namespace {

using Json = nlohmann::ordered_json;

struct Memory {
  size_t weights = 0;
  size_t inference = 0;
  size_t training = 0;
};

// By the CPU's plan, so that the answer is the same on a machine with no GPU.
Memory memory_of(ModelSpec spec, const OptimizerOptions& optimizer) {
  const std::unique_ptr<Device> cpu = open_device({.clone_on_cpu = true, .threads = 1});
  const std::vector<ModelVariable> variables = variables_of(spec);
  Memory memory;
  for (const ModelVariable& variable : variables) memory.weights += floats(variable.shape).bytes();

  const StepSettings step = step_for(spec, {}, optimizer);
  memory.training = planned_bytes(clone_workload(step, 1), *cpu);
  spec.pixel_type = DType::kFloat32;
  memory.inference = planned_bytes(inference_workload(spec), *cpu);
  return memory;
}

std::string count_or_blank(int64_t count) { return count > 0 ? with_commas(count) : ""; }

std::string layer_table(const std::vector<LayerInfo>& layers) {
  std::vector<TableRow> rows = {{"Layer", "Op", "Output", "Parameters", "Multiply-adds"}};
  for (const LayerInfo& layer : layers) {
    rows.push_back({layer.name,
                    fmt::format("{}{}", layer.op, layer.training_only ? " (training)" : ""),
                    to_string(layer.output), count_or_blank(layer.parameters),
                    count_or_blank(layer.multiply_adds)});
  }
  return text_table(rows, 3);
}

Json layer_list(const std::vector<LayerInfo>& layers) {
  Json list = Json::array();
  for (const LayerInfo& layer : layers) {
    list.push_back({{"name", layer.name},
                    {"op", layer.op},
                    {"shape", layer.output},
                    {"parameters", layer.parameters},
                    {"multiply_adds", layer.multiply_adds},
                    {"training_only", layer.training_only}});
  }
  return list;
}

Json totals_of(const ModelSpec& spec, const std::vector<LayerInfo>& layers) {
  return {
      {"model_name", spec.model->name},         {"preprocessing_name", spec.preprocessing->name},
      {"image_size", spec.image_size},          {"num_classes", spec.classes.front()},
      {"parameters", total_parameters(layers)}, {"multiply_adds", inference_multiply_adds(layers)}};
}

void add_heads(const ModelSpec& spec, std::string& text, Json& json) {
  if (spec.head(0).name.empty()) return;
  for (size_t k = 0; k < spec.heads(); ++k) {
    const Head& head = spec.head(k);
    text += fmt::format("Head:          {}\n", describe_head(spec, k));
    json["heads"].push_back({{"name", head.name},
                             {"label", head.target_key.empty() ? Json() : Json(head.target_key)},
                             {"num_classes", spec.classes[k]}});
  }
}

}  // namespace

Description describe_model(const InspectOptions& options, const DatasetInfo& data) {
  const ModelSpec spec = training_spec_for(options.common, data);
  const std::vector<LayerInfo> layers = layers_of(spec);
  const Memory memory = memory_of(spec, options.optimizer);

  Json json = totals_of(spec, layers);
  json["batch_size"] = spec.batch_size;
  json["weight_bytes"] = memory.weights;
  json["inference_bytes"] = memory.inference;
  json["training_bytes"] = memory.training;
  json["layers"] = layer_list(layers);

  std::string text = layer_table(layers);
  text += fmt::format("\nModel:         {} at {} px, {} preprocessing, {}\n", spec.model->name,
                      to_string(spec.image_size), spec.preprocessing->name,
                      count_of(spec.classes.front(), "class"));
  add_heads(spec, text, json);
  text += fmt::format("Parameters:    {}\n", with_commas(total_parameters(layers)));
  text += fmt::format("Multiply-adds: {} to classify a picture\n",
                      with_commas(inference_multiply_adds(layers)));
  text += fmt::format(
      "Memory:        {} of weights. At batch size {}, {} to infer and {} to train with {}\n",
      format_bytes(memory.weights), spec.batch_size, format_bytes(memory.inference),
      format_bytes(memory.training), options.optimizer.name);
  return {text, json};
}

Description list_models(const DatasetInfo& data) {
  std::vector<TableRow> rows = {
      {"Model", "Preprocessing", "Image size", "Parameters", "Multiply-adds"}};
  Json json;
  for (const Model& model : all_models()) {
    const CommonOptions options =
        with_choices_made({.model_name = std::string(model.name)}, "train_image_size");
    const ModelSpec spec = training_spec_for(options, data);
    const std::vector<LayerInfo> layers = layers_of(spec);
    json["models"].push_back(totals_of(spec, layers));
    rows.push_back({std::string(model.name), std::string(model.preprocessing),
                    to_string(spec.image_size), with_commas(total_parameters(layers)),
                    with_commas(inference_multiply_adds(layers))});
  }
  return {fmt::format("{}\nThe counts are for {}. --model_name=NAME shows a model's layers.\n",
                      text_table(rows, 2), count_of(data.num_classes(), "class")),
          json};
}

}  // namespace tic
