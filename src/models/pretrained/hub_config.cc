#include "models/pretrained/hub_config.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "data/image/preprocessing.h"
#include "io/text/unicode.h"
#include "models/pretrained/patterns.h"
#include "models/pretrained/pytorch_names.h"

namespace tic {
namespace {

using Json = nlohmann::json;
using Numbers = std::vector<double>;

// A JSON file, whose values are named by JSON pointers.
class ConfigFile {
 public:
  explicit ConfigFile(fs::path path) : path_(std::move(path)) {
    try {
      json_ = Json::parse(join(split_lines(decode_text(read_file(path_), path_.string())), "\n"),
                          nullptr,
                          /*allow_exceptions=*/true, /*ignore_comments=*/true);
    } catch (const Json::exception& error) {
      const std::string_view reason = error.what();
      fail("{} is not JSON: {}. Mend it, or download it again", path_.string(),
           reason.substr(reason.find(' ') + 1));
    }
    if (!json_.is_object()) fail("{} is no JSON object. Download it again", path_.string());
  }

  const fs::path& path() const { return path_; }

  // Null, where it is absent.
  Json at(const std::string& pointer) const {
    const Json::json_pointer place(pointer);
    return json_.contains(place) ? json_.at(place) : Json();
  }

  template <typename T>
  std::optional<T> get(const std::string& pointer) const {
    const Json value = at(pointer);
    if (value.is_null()) return std::nullopt;
    try {
      return value.get<T>();
    } catch (const Json::exception&) {
      refuse(pointer);
    }
  }

  // One number, or one for each of three channels.
  std::optional<Numbers> get_for_channels(const std::string& pointer) const {
    std::optional<Numbers> numbers =
        at(pointer).is_number() ? Numbers{at(pointer).get<double>()} : get<Numbers>(pointer);
    if (numbers && numbers->size() == 1) numbers = Numbers(3, numbers->front());
    if (numbers && numbers->size() != 3) refuse(pointer);
    return numbers;
  }

  // From the first of these that is a number.
  std::optional<int> get_side(std::initializer_list<std::string> pointers) const {
    constexpr double kMaxSide = 8192;
    for (const std::string& pointer : pointers) {
      if (at(pointer).is_null() || at(pointer).is_structured()) continue;
      const double side = get<double>(pointer).value_or(0);
      if (side < 1 || side > kMaxSide) refuse(pointer);
      return static_cast<int>(side);
    }
    return std::nullopt;
  }

  [[noreturn]] void refuse(const std::string& pointer) const {
    fail("{}: {} cannot be {}. Mend it, or download it again", path_.string(), pointer.substr(1),
         at(pointer).dump());
  }

 private:
  fs::path path_;
  Json json_;
};

void require_importable(const std::string& architecture, const std::string& source) {
  const auto is_ours = [&](const Naming& naming) {
    return matches_pattern(architecture, naming.architecture);
  };
  if (architecture.empty() || std::ranges::any_of(all_namings(), is_ours)) return;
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
    {"*", "/global_pool", R"("avg")"},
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

// How the weights were evaluated. Levels are from 0 to 1, and the defaults are timm's.
struct PublishedInput {
  fs::path file;
  Numbers mean = {0.485, 0.456, 0.406};
  Numbers deviation = {0.229, 0.224, 0.225};
  bool is_bicubic = true;
  double crop_fraction = 0.875;
  std::optional<int> side;
};

// Older files have these at the top.
PublishedInput timm_input(const ConfigFile& config) {
  const std::string at = config.at("/pretrained_cfg").is_null() ? "/" : "/pretrained_cfg/";
  PublishedInput input{config.path()};
  input.mean = config.get_for_channels(at + "mean").value_or(input.mean);
  input.deviation = config.get_for_channels(at + "std").value_or(input.deviation);
  input.is_bicubic = config.get<std::string>(at + "interpolation") != "bilinear";
  input.crop_fraction = config.get<double>(at + "crop_pct").value_or(input.crop_fraction);
  input.side = config.get_side({at + "input_size/1"});
  return input;
}

// A processor has either a size and a share of it, or a size to resize to and one to crop to.
PublishedInput transformers_input(const ConfigFile& processor) {
  constexpr int kPillowsBicubic = 3;
  const Numbers half(3, 0.5);
  PublishedInput input{
      .file = processor.path(),
      .mean = processor.get_for_channels("/image_mean").value_or(half),
      .deviation = processor.get_for_channels("/image_std").value_or(half),
      .is_bicubic = processor.get<double>("/resample") == kPillowsBicubic,
      .side = processor.get_side({"/size", "/size/shortest_edge", "/size/height"})};
  input.crop_fraction = processor.get<double>("/crop_pct").value_or(input.crop_fraction);
  if (const auto crop = processor.get_side({"/crop_size", "/crop_size/height"})) {
    if (input.side) input.crop_fraction = static_cast<double>(*crop) / *input.side;
    input.side = crop;
  }
  if (processor.get<bool>("/do_normalize") == false) {
    input.mean = Numbers(3, 0);
    input.deviation = Numbers(3, 1);
  }
  return input;
}

// How far apart the two scalings put black and white, summed over the channels.
double distance(const PublishedInput& input, const formulas::PixelScaling& ours) {
  const double mean[] = {ours.mean.r, ours.mean.g, ours.mean.b};
  const double deviation[] = {ours.deviation.r, ours.deviation.g, ours.deviation.b};
  double sum = 0;
  for (size_t k = 0; k < std::size(mean); ++k) {
    for (const double level : {0.0, 1.0}) {
      sum += std::abs((level - input.mean[k]) / input.deviation[k] -
                      (255 * level - mean[k]) / deviation[k]);
    }
  }
  return sum;
}

void take_nearest_preprocessing(const PublishedInput& input, HubConfig& config) {
  constexpr double kScalingRounding = 0.01;
  constexpr double kCropRounding = 1e-4;
  if (std::ranges::min(input.deviation) <= 0) {
    fail("{}: the deviation cannot be {}. Mend it, or download it again", input.file.string(),
         Json(input.deviation).dump());
  }
  const Interpolation interpolation =
      input.is_bicubic ? Interpolation::kBicubic : Interpolation::kBilinear;
  // In the order in which they matter.
  const auto differences = [&](const Preprocessing& ours) {
    return std::tuple(std::max(distance(input, ours.scaling), kScalingRounding),
                      ours.interpolation != interpolation,
                      std::max(std::abs(ours.crop_fraction - input.crop_fraction), kCropRounding));
  };
  const Preprocessing& ours = *std::ranges::min_element(all_preprocessings(), {}, differences);
  config.input = {std::string(ours.name), input.side};

  const auto [scaling, resizes_otherwise, crop] = differences(ours);
  if (scaling > kScalingRounding) {
    config.scaling_mismatch =
        fmt::format("{} asks for a mean of {} and a deviation of {}, which no preprocessing has",
                    input.file.string(), Json(input.mean).dump(), Json(input.deviation).dump());
  } else if (resizes_otherwise || crop > kCropRounding) {
    log_warning("{} asks for a {} crop of {:g}. The nearest preprocessing is {}, which keeps {:g}",
                input.file.string(), input.is_bicubic ? "bicubic" : "bilinear", input.crop_fraction,
                ours.name, ours.crop_fraction);
  }
}

std::vector<std::string> class_names_in(const ConfigFile& config) {
  const std::string list = config.at("/id2label").is_null() ? "/label_names" : "/id2label";
  const Json by_id = config.at(list);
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

HubConfig read_hub_config(const CheckpointLocation& location, const std::string& source) {
  const std::optional<fs::path> file = location.description("config.json");
  if (!file) return {};
  const ConfigFile config(*file);
  HubConfig result{
      .class_names = class_names_in(config),
      .is_multi_label = config.get<std::string>("/problem_type") == "multi_label_classification"};

  std::optional<PublishedInput> input;
  if (const auto architecture = config.get<std::string>("/architecture")) {
    result.architecture = *architecture;
    input = timm_input(config);
  } else if (const auto type = config.get<std::string>("/model_type")) {
    result.architecture = *type;
    if (const auto processor = location.description("preprocessor_config.json")) {
      input = transformers_input(ConfigFile(*processor));
    } else {
      log_warning(
          "{} has no preprocessor_config.json, so its model's usual preprocessing and image size "
          "are taken",
          source);
    }
  }
  require_importable(result.architecture, source);
  check_fixed_settings(config, result.architecture);
  if (input) take_nearest_preprocessing(*input, result);
  return result;
}

}  // namespace tic
