#include "models/pretrained/hub_config.h"

#include <algorithm>

#include "base/error.h"
#include "models/pretrained/patterns.h"
#include "models/pretrained/pytorch_names.h"
#include "models/zoo/families.h"

namespace tic {
namespace {

using Json = nlohmann::json;

void require_importable(const std::string& architecture, const std::string& source) {
  if (architecture.empty() || find_naming(architecture) != nullptr) return;
  fail("{} has the architecture {}, which cannot be imported. Use one of these: {}", source,
       architecture, importable_architectures());
}

// A setting that leaves the tensors as they are, and the value that our model has.
struct FixedSetting {
  const char* architecture;  // A pattern.
  const char* pointer;
  const char* value;  // As JSON.
};

constexpr FixedSetting kFixedSettings[] = {
    {"!(vit_*|deit_*)", "/global_pool", R"("avg")"},
    {"!(vit_*|deit_*)", "/model_args/global_pool", R"("avg")"},
    {"@(vit|deit)_*", "/global_pool", R"("token")"},
    {"@(vit|deit)_*", "/model_args/global_pool", R"("token")"},
    {"@(vit|dinov2|convnext)", "/hidden_act", R"("gelu")"},
    {"*", "/model_args/output_stride", "32"},
    {"resnet[0-9]*", "/model_args/act_layer", R"("relu")"},
    {"resnet", "/hidden_act", R"("relu")"},
    {"resnet", "/downsample_in_first_stage", "false"},
    {"resnet", "/downsample_in_bottleneck", "false"},
    {"mobilenet_v?", "/hidden_act", R"("relu6")"},
    {"mobilenet_v?", "/tf_padding", "true"},
    {"mobilenet_v?", "/output_stride", "32"},
    {"mobilenet_v?", "/layer_norm_eps", "0.001"},
};

void check_fixed_settings(const ConfigFile& config, const std::string& architecture) {
  for (const auto& [pattern, pointer, value] : kFixedSettings) {
    const Json found = config.at(pointer);
    if (!matches_pattern(architecture, pattern) || found.is_null()) continue;
    if (found == Json::parse(value)) continue;
    fail("{}: {} is {}, which makes it another network than ours. Use weights that have {}",
         config.path().string(), pointer + 1, found.dump(), value);
  }
}

// timm passes these to the model's constructor, where most could change what it computes.
void check_model_arguments(const ConfigFile& config, const std::string& architecture,
                           bool may_pad_otherwise) {
  // They show in the tensors' shapes, or matter only in training.
  constexpr std::string_view kHarmless[] = {
      "num_classes",     "in_chans",       "drop_rate",         "drop_path_rate",
      "drop_block_rate", "zero_init_last", "drop_connect_rate", "exportable",
      "scriptable",      "img_size",       "dynamic_img_size"};
  const Json arguments = config.at("/model_args");
  const Json needed = Json::parse(find_naming(architecture)->model_args);
  for (const auto& argument : needed.items()) {
    if (may_pad_otherwise || config.at("/model_args/" + argument.key()) == argument.value())
      continue;
    fail(
        "{}: {} is our network only with the model_args {}, which these weights lack. Use one of "
        "these architectures: {}",
        config.path().string(), architecture, needed.dump(), importable_architectures());
  }

  for (const auto& argument : arguments.items()) {
    const auto is_checked = [&](const FixedSetting& setting) {
      return matches_pattern(architecture, setting.architecture) &&
             setting.pointer == "/model_args/" + argument.key();
    };
    if (argument.value().is_null() || std::ranges::count(kHarmless, argument.key()) > 0 ||
        needed.contains(argument.key()) || std::ranges::any_of(kFixedSettings, is_checked)) {
      continue;
    }
    fail(
        "{}: model_args sets {} to {}, which may make it another network than ours. If that is the "
        "default of {}, remove it",
        config.path().string(), argument.key(), argument.value().dump(), architecture);
  }
}

// The tensors have the same shapes for any number of heads.
void check_attention_heads(const ConfigFile& config) {
  const std::optional<int64_t> heads = config.get<int64_t>("/num_attention_heads");
  const std::optional<int64_t> depth = config.get<int64_t>("/hidden_size");
  if (!heads || !depth || *heads == *depth / kDepthOfAnAttentionHead) return;
  fail(
      "{}: num_attention_heads is {}, which makes it another network than ours. Use weights that "
      "have {}",
      config.path().string(), *heads, *depth / kDepthOfAnAttentionHead);
}

// A processor that was saved whole has its preprocessor's settings inside its own file.
std::optional<ConfigFile> preprocessor_config(const CheckpointLocation& location) {
  if (const auto file = location.description("preprocessor_config.json")) return ConfigFile(*file);
  const std::optional<fs::path> file = location.description("processor_config.json");
  if (!file) return std::nullopt;
  const ConfigFile processor(*file);
  if (!processor.has("/image_processor")) return std::nullopt;
  return processor.under("/image_processor");
}

std::vector<std::string> class_names_in(const ConfigFile& config) {
  Json by_id;
  for (const char* list : {"/id2label", "/label_names", "/pretrained_cfg/label_names", "/labels"}) {
    if (by_id.is_null()) by_id = config.at(list);
  }
  std::vector<std::string> names;
  for (size_t id = 0; id < by_id.size(); ++id) {
    const Json name = by_id.is_object()  ? by_id.value(std::to_string(id), Json())
                      : by_id.is_array() ? by_id[id]
                                         : Json();
    if (!name.is_string()) return {};  // The weights are of use without them.
    names.push_back(name);
  }
  return names;
}

}  // namespace

HubConfig read_hub_config(const CheckpointLocation& location, const std::string& source,
                          bool may_pad_otherwise) {
  const std::optional<fs::path> file = location.description("config.json");
  if (!file) return {};
  const ConfigFile config(*file);
  const std::optional<std::string> timms_name = config.get<std::string>("/architecture");
  const std::string problem = config.get<std::string>("/problem_type").value_or("");
  const std::string architecture =
      timms_name.value_or(config.get<std::string>("/model_type").value_or(""));
  HubConfig result{.network = {architecture},
                   .class_names = class_names_in(config),
                   .is_multi_label = problem == "multi_label_classification",
                   .is_regression = problem == "regression"};
  require_importable(architecture, source);
  check_fixed_settings(config, architecture);
  if (architecture.empty()) return result;
  check_model_arguments(config, architecture, may_pad_otherwise);
  check_attention_heads(config);
  result.network.layer_norm_epsilon = config.get_number("/layer_norm_eps", 0, 1);

  if (timms_name) {
    result.input = timm_input(config);
    result.network.image_size = result.input.choices.image_size;
  } else if (const std::optional<ConfigFile> processor = preprocessor_config(location)) {
    result.input = transformers_input(*processor, architecture);
  } else {
    result.input.mismatch = fmt::format(
        "{} has no preprocessor_config.json, which would say how its pictures were prepared",
        source);
  }
  return result;
}

}  // namespace tic
