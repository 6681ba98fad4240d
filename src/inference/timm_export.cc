#include "inference/timm_export.h"

#include <algorithm>
#include <cmath>

#include "base/folders.h"
#include "base/log.h"
#include "base/output_files.h"
#include "base/text.h"
#include "base/version.h"
#include "graph/ops/pooling.h"
#include "inference/inference_graph.h"
#include "io/checkpoints/checkpoint_state.h"
#include "io/checkpoints/safetensors_writer.h"
#include "io/text/json.h"
#include "models/layers/tokens.h"
#include "models/pretrained/counterparts.h"
#include "models/pretrained/published_models.h"
#include "models/zoo/catalogue.h"
#include "run/train_dir/recorded_history.h"
#include "run/train_dir/run_record.h"
#include "run/train_dir/train_dir_names.h"

namespace tic {
namespace {

constexpr std::string_view kWeightsName = "model.safetensors";
constexpr std::string_view kConfigName = "config.json";

bool is_our_config(std::string_view start) {
  return start.starts_with(fmt::format("{{\n  \"producer\": \"{}\"", kProgramName));
}

std::string architecture_for(const Model& model) {
  const auto architecture = model.file == nullptr ? timm_architecture_of(model.name) : std::nullopt;
  if (architecture) return *architecture;
  std::vector<std::string> names;
  for (const Model& other : all_models()) {
    if (timm_architecture_of(other.name)) names.emplace_back(other.name);
  }
  fail(
      "timm has no network that computes what {} does. Export it to ONNX. These can go to timm: {}",
      model.name, join(names, ", "));
}

std::string_view crop_mode_for(const Preprocessing& preprocessing) {
  const auto modes = all_crop_modes();
  const auto mode = std::ranges::find(modes, preprocessing.evaluation_framing, &CropMode::framing);
  if (mode == modes.end() || preprocessing.interpolation == Interpolation::kTensorFlow ||
      preprocessing.standardize) {
    const bool is_plus_minus_one =
        preprocessing.scaling.mean.r == find_preprocessing("timm_tf_bilinear").scaling.mean.r;
    fail(
        "timm cannot prepare pictures as {} preprocessing does. Export to ONNX, or name one that "
        "timm has, such as --preprocessing_name={}. With that flag, eval shows what it costs",
        preprocessing.name, is_plus_minus_one ? "timm_tf_bilinear" : "torchvision");
  }
  if (mode->name.ends_with("_floor")) {
    fail("timm lacks --crop_mode={}. Give --crop_mode={}, which may move the crop by a pixel",
         mode->name, mode->name.substr(0, mode->name.find('_')));
  }
  return mode->name;
}

// Where white is 1, to a float's digits.
ReportJson fractions_of(formulas::Rgb levels, int64_t channels) {
  const auto fraction = [](float level) { return std::stod(fmt::format("{:.7g}", level / 255.0)); };
  if (channels == 1) return ReportJson::array({fraction(formulas::gray_average(levels))});
  return {fraction(levels.r), fraction(levels.g), fraction(levels.b)};
}

std::string module_of(const Counterpart& counterpart) {
  const std::string& name = counterpart.theirs.front();
  return name.substr(0, name.rfind('.'));
}

ReportJson config_for(const ModelSpec& spec, const std::string& architecture,
                      const std::vector<std::string>& class_names) {
  const Preprocessing& preprocessing = *spec.preprocessing;
  const int64_t channels = spec.grayscale ? 1 : spec.pixel_channels;
  const Naming& naming = *find_naming(architecture);
  const std::vector<Counterpart> counterparts = counterparts_in(*spec.model, naming);
  const auto has_positions = [](const Counterpart& one) { return one.is(kPatchPositions); };
  ReportJson config = {{"producer", kProgramName},
                       {"architecture", architecture},
                       {"num_classes", spec.classes.front()},
                       {"label_names", class_names},
                       {"pretrained_cfg",
                        {{"input_size", {channels, spec.image_size.height, spec.image_size.width}},
                         {"fixed_input_size", std::ranges::any_of(counterparts, has_positions)},
                         {"interpolation", name_of(preprocessing.interpolation)},
                         {"crop_mode", crop_mode_for(preprocessing)},
                         {"crop_pct", preprocessing.crop_fraction},
                         {"mean", fractions_of(preprocessing.scaling.mean, channels)},
                         {"std", fractions_of(preprocessing.scaling.deviation, channels)},
                         {"num_classes", spec.classes.front()},
                         {"first_conv", module_of(counterparts.front())},
                         {"classifier", module_of(counterparts.back())}}}};
  ReportJson arguments = ReportJson::parse(naming.model_args);
  if (channels == 1) arguments["in_chans"] = 1;
  if (!arguments.empty()) config["model_args"] = arguments;
  // transformers' key, which timm ignores and we read.
  if (spec.is_multi_label(0)) config["problem_type"] = "multi_label_classification";
  return config;
}

void check_epsilons(const NamedTensors& variables) {
  for (const auto& [name, tensor] : variables) {
    if (!name.ends_with(kEpsilonName) || tensor.values<float>()[0] == kLayerNormEpsilon) continue;
    fail(
        "these weights' layer norms have an epsilon of {}, and timm's have {}. Export to ONNX, or "
        "fine-tune them first, which takes timm's",
        tensor.values<float>()[0], kLayerNormEpsilon);
  }
}

}  // namespace

void check_timm_output(const fs::path& weights_file) {
  const fs::path folder = weights_file.parent_path();
  if (weights_file.filename() != kWeightsName) {
    fail_usage("timm looks for {} in a folder of its own. Use --output_file={}", kWeightsName,
               shell_quoted((folder / weights_file.stem() / kWeightsName).string()));
  }
  // The run's checkpoints would then be read with this config.json.
  if (is_file(folder / kFlagsFile) || is_file(folder / kStateFile)) {
    fail("--output_file={} lies among a run's checkpoints. Use --output_file={}",
         weights_file.string(), shell_quoted((folder / "timm" / kWeightsName).string()));
  }
  constexpr std::string_view kCure = "Choose another folder for --output_file";
  require_replaceable(weights_file, is_our_safetensors, kCure);
  require_replaceable(folder / kConfigName, is_our_config, kCure);
}

void check_timm_has(const ModelSpec& spec) {
  architecture_for(*spec.model);
  crop_mode_for(*spec.preprocessing);
  const Graph graph = inference_graph(spec).graph;
  for (const Node& node : graph.nodes()) {
    const auto* pool = node.op.as<AvgPool>();
    if (pool == nullptr || pool->window.stride == 1) continue;
    fail(
        "at {} px, {} leaves the last row and column out of its last average, and timm does not. "
        "Export to ONNX, or give another --eval_image_size",
        to_string(spec.image_size), spec.model->name);
  }
}

void write_for_timm(const ModelSpec& spec, const NamedTensors& variables,
                    const std::vector<std::string>& class_names, const ExampleHistory& history,
                    const fs::path& weights_file) {
  const std::string architecture = architecture_for(*spec.model);
  check_epsilons(variables);
  const ReportJson config = config_for(spec, architecture, class_names);
  const std::string weights =
      to_safetensors(state_dict_of(*spec.model, *find_naming(architecture), variables));

  const fs::path folder = weights_file.parent_path();
  if (!folder.empty()) make_folders(folder);
  // So that a kill cannot leave an earlier export's weights beside this one's settings.
  std::error_code left_to_the_write;
  fs::remove(weights_file, left_to_the_write);
  remove_history(folder);
  store_history(history, folder);
  write_file(folder / kConfigName,
             config.dump(2, ' ', false, ReportJson::error_handler_t::replace) + "\n");
  write_file(weights_file, weights);
  log_info("Wrote {}, {}, and its {}: timm's {}", weights_file.string(),
           format_bytes(weights.size()), kConfigName, architecture);
}

}  // namespace tic
