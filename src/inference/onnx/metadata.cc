#include "inference/onnx/metadata.h"

#include <nlohmann/json.hpp>

#include <map>
#include <string_view>

#include "base/error.h"

namespace tic {
namespace {

// With floats, so that 123.68 is printed as that.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, int64_t,
                                  uint64_t, float>;

struct NamedFraming {
  std::string_view name;
  std::string_view used_by;  // One of the preprocessings that evaluate so.
  bool keeps_proportions = false;
};

constexpr NamedFraming kFramings[] = {
    {"crop_then_resize", "inception"},
    {"resize", "resize"},
    {"crop_or_pad", "lenet"},
    {"resize_then_crop", "torchvision", /*keeps_proportions=*/true},
    {"slim_resize_then_crop", "vgg", /*keeps_proportions=*/true},
};

const NamedFraming& framing_of(const Preprocessing& preprocessing) {
  for (const NamedFraming& framing : kFramings) {
    const Preprocessing& example = find_preprocessing(framing.used_by);
    if (example.evaluation_framing == preprocessing.evaluation_framing) return framing;
  }
  fail("internal error: the framing of {} has no name in ONNX's metadata", preprocessing.name);
}

// A picture that is very long one way shows the minimum that the other side is resized to.
Size size_to_cover(const Preprocessing& preprocessing, Size input) {
  constexpr int64_t kVeryLong = 1 << 20;
  const auto resized = [&](Size picture) {
    return preprocessing.evaluation_framing(picture, input, preprocessing.crop_fraction)
        .resampling.resized;
  };
  return {resized({1, kVeryLong}).height, resized({kVeryLong, 1}).width};
}

std::string_view name_of(Interpolation interpolation) {
  if (interpolation == Interpolation::kTensorFlow) return "tensorflow";
  return interpolation == Interpolation::kBilinear ? "bilinear" : "bicubic";
}

Json for_each_channel(formulas::Rgb numbers, int64_t channels) {
  if (channels == 1) return Json::array({formulas::gray_average(numbers)});
  return Json::array({numbers.r, numbers.g, numbers.b});
}

Json describe_preprocessing(const ModelMetadata& metadata, const Shape& example_shape) {
  const Preprocessing& preprocessing = metadata.preprocessing;
  const int64_t channels = example_shape[0];
  const Size size{example_shape[1], example_shape[2]};
  const NamedFraming& framing = framing_of(preprocessing);

  Json steps = {{"name", preprocessing.name},
                {"layout", "NCHW"},
                {"channels", channels == 1 ? "gray" : "RGB"},
                {"height", size.height},
                {"width", size.width},
                {"exif_rotation", metadata.exif_rotation},
                {"jpeg_dct", preprocessing.jpeg_dct == JpegDct::kFast ? "fast" : "accurate"},
                {"framing", framing.name}};
  if (framing.keeps_proportions) {
    const Size min_size = size_to_cover(preprocessing, size);
    steps["resize_to_cover"] = Json::array({min_size.height, min_size.width});
  } else if (preprocessing.crop_fraction < 1) {
    steps["crop_fraction"] = preprocessing.crop_fraction;
  }
  steps["level_range"] = Json::array({metadata.levels.range.low, metadata.levels.range.high});
  if (metadata.levels.composites_alpha) steps["alpha_background"] = kBackgroundLevel;
  steps["interpolation"] = name_of(preprocessing.interpolation);
  steps["mean"] = for_each_channel(preprocessing.scaling.mean, channels);
  steps["std"] = for_each_channel(preprocessing.scaling.deviation, channels);
  steps["standardize"] = preprocessing.standardize;
  return steps;
}

// ONNX's strings must be UTF-8, which a folder's name need not be.
std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

void add_metadata(OnnxModel& model, const ModelMetadata& metadata) {
  Json labels;
  Json activations;
  for (size_t k = 0; k < model.outputs.size(); ++k) {
    labels[model.outputs[k].name] = metadata.class_names[k];
    activations[model.outputs[k].name] = metadata.activations[k];
  }
  model.metadata = {
      {"model_name", model.name},
      {"global_step", std::to_string(metadata.global_step)},
      {"weights", metadata.has_averaged_weights ? "moving_averages" : "plain"},
      {"labels", text_of(labels)},
      {"activations", text_of(activations)},
      {"preprocessing", text_of(describe_preprocessing(metadata, model.input.example_shape))}};
}

}  // namespace tic
