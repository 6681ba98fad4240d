#include "inference/export_metadata.h"

#include <nlohmann/json.hpp>

#include <map>
#include <string_view>

#include "base/error.h"
#include "io/text/json.h"

namespace tic {
namespace {

struct NamedFraming {
  std::string_view name;
  std::string_view preprocessing;  // With the crop mode, one of the ways to evaluate so.
  const char* crop_mode = "";
  const char* size_key = nullptr;  // For the size that it resizes to, or by.
  bool rounds_offsets_down = false;
};

constexpr NamedFraming kFramings[] = {
    {"crop_then_resize", "inception"},
    {"resize", "resize"},
    {"crop_or_pad", "lenet"},
    {"slim_resize_then_crop", "vgg", "", "resize_to_cover"},
    {"resize_then_crop", "timm", "center", "resize_to_cover"},
    {"resize_then_crop", "timm", "center_floor", "resize_to_cover", /*rounds_offsets_down=*/true},
    {"squash_then_crop", "timm", "squash", "resize_to"},
    {"squash_then_crop", "timm", "squash_floor", "resize_to", /*rounds_offsets_down=*/true},
    {"fit_then_pad", "timm", "border", "resize_to_fit"},
};

const NamedFraming& framing_of(const Preprocessing& preprocessing) {
  for (const NamedFraming& framing : kFramings) {
    const Preprocessing example =
        changed(find_preprocessing(framing.preprocessing), {.crop_mode = framing.crop_mode});
    if (example.evaluation_framing == preprocessing.evaluation_framing) return framing;
  }
  fail("internal error: the framing of {} has no name in the metadata", preprocessing.name);
}

// Of a very wide picture and a very tall one, one is resized to just the height that it must cover
// or fit, and the other to just the width.
Size size_to_resize_by(const Preprocessing& preprocessing, Size input, bool fits_inside) {
  constexpr int64_t kVeryLong = 1 << 20;
  const auto resized = [&](Size picture) {
    return preprocessing.evaluation_framing(picture, input, preprocessing.crop_fraction)
        .resampling.resized;
  };
  const Size wide = resized({1, kVeryLong});
  const Size tall = resized({kVeryLong, 1});
  return fits_inside ? Size{tall.height, wide.width} : Size{wide.height, tall.width};
}

FloatJson describe_preprocessing(const ModelMetadata& metadata, const Shape& images,
                                 std::string_view layout) {
  const Preprocessing& preprocessing = metadata.preprocessing;
  const int64_t channels = images[3];
  const Size size{images[1], images[2]};
  const NamedFraming& framing = framing_of(preprocessing);

  FloatJson steps = {{"name", preprocessing.name},
                     {"layout", layout},
                     {"channels", channels == 1 ? "gray" : "RGB"},
                     {"height", size.height},
                     {"width", size.width},
                     {"exif_rotation", metadata.exif_rotation},
                     {"jpeg_dct", preprocessing.jpeg_dct == JpegDct::kFast ? "fast" : "accurate"},
                     {"framing", framing.name}};
  if (framing.size_key != nullptr) {
    const Size resized = size_to_resize_by(preprocessing, size, framing.name == "fit_then_pad");
    steps[framing.size_key] = FloatJson::array({resized.height, resized.width});
  } else if (preprocessing.crop_fraction < 1) {
    steps["crop_fraction"] = preprocessing.crop_fraction;
  }
  if (framing.rounds_offsets_down) steps["floor_offsets"] = true;
  if (preprocessing.pads_with_mean) {
    steps["padding"] = for_each_channel(padding_of(preprocessing), /*channels=*/3);
  }
  steps["level_range"] = FloatJson::array({metadata.levels.range.low, metadata.levels.range.high});
  if (metadata.levels.composites_alpha) steps["alpha_background"] = kBackgroundLevel;
  steps["interpolation"] = name_of(preprocessing.interpolation);
  steps["mean"] = for_each_channel(preprocessing.scaling.mean, channels);
  steps["std"] = for_each_channel(preprocessing.scaling.deviation, channels);
  steps["standardize"] = preprocessing.standardize;
  return steps;
}

}  // namespace

std::map<std::string, std::string> metadata_entries(const ModelMetadata& metadata,
                                                    const FrozenNetwork& network,
                                                    std::string_view layout) {
  FloatJson labels;
  FloatJson activations;
  for (size_t k = 0; k < network.outputs.size(); ++k) {
    labels[network.outputs[k].name] = metadata.outputs.class_names[k];
    activations[network.outputs[k].name] = metadata.outputs.activations[k];
  }
  const Shape& images = network.layers.front().shape;
  return {{"model_name", metadata.model_name},
          {"global_step", std::to_string(metadata.global_step)},
          {"weights", metadata.has_averaged_weights ? "moving_averages" : "plain"},
          {"labels", json_text(labels)},
          {"activations", json_text(activations)},
          {"preprocessing", json_text(describe_preprocessing(metadata, images, layout))}};
}

std::vector<float> for_each_channel(formulas::Rgb numbers, int64_t channels) {
  if (channels == 1) return {formulas::gray_average(numbers)};
  return {numbers.r, numbers.g, numbers.b};
}

}  // namespace tic
