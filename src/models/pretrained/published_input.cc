#include "models/pretrained/published_input.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/error.h"

namespace tic {
namespace {

constexpr double kLowestMean = -65535;
constexpr double kUsualCropFraction = 0.875;
constexpr ChannelValues kHalves{0.5, 0.5, 0.5};
constexpr ChannelValues kClipMean{0.48145466, 0.4578275, 0.40821073};
constexpr ChannelValues kClipDeviation{0.26862954, 0.26130258, 0.27577711};

// By Pillow's numbers.
constexpr const char* kPillowsFilters[] = {"nearest", "lanczos", "bilinear",
                                           "bicubic", "box",     "hamming"};

// All that an evaluation does to a picture. The defaults are timm's.
struct Transform {
  std::optional<ImageSize> size;
  std::string interpolation = "bicubic";
  std::string crop_mode = "center";
  double crop_fraction = kUsualCropFraction;
  ChannelValues mean = kImageNetMean;
  ChannelValues deviation = kImageNetDeviation;
};

// Up to the rounding of a float.
bool are_same_levels(const ChannelValues& values, formulas::Rgb levels) {
  const auto is_same = [](double value, float level) {
    return std::abs(255 * value - level) <= 1e-6 * std::abs(level);
  };
  return is_same(values[0], levels.r) && is_same(values[1], levels.g) &&
         is_same(values[2], levels.b);
}

PreprocessingChanges changes_from(const Preprocessing& named, const Transform& wanted) {
  PreprocessingChanges changes;
  if (!are_same_levels(wanted.mean, named.scaling.mean) ||
      !are_same_levels(wanted.deviation, named.scaling.deviation)) {
    changes.mean = wanted.mean;
    changes.deviation = wanted.deviation;
  }
  if (wanted.interpolation != name_of(named.interpolation)) {
    changes.interpolation = wanted.interpolation;
  }
  if (wanted.crop_fraction != named.crop_fraction) changes.crop_fraction = wanted.crop_fraction;
  if (wanted.crop_mode != "center") changes.crop_mode = wanted.crop_mode;
  return changes;
}

// Only PyTorch's preprocessings are candidates, since they alone decode and train as it does.
InputChoices as_choices(const Transform& wanted) {
  const auto differences = [&](const Preprocessing& named) {
    const PreprocessingChanges changes = changes_from(named, wanted);
    return std::tuple(named.interpolation == Interpolation::kTensorFlow, changes.mean.has_value(),
                      !changes.interpolation.empty(), changes.crop_fraction.has_value());
  };
  const Preprocessing& nearest = *std::ranges::min_element(all_preprocessings(), {}, differences);
  return {std::string(nearest.name), wanted.size, changes_from(nearest, wanted)};
}

std::optional<std::string> get_one_of(const ConfigFile& config, const std::string& pointer,
                                      const auto& names) {
  std::optional<std::string> name = config.get<std::string>(pointer);
  if (!name || name->empty()) return std::nullopt;
  if (std::ranges::count(names, *name) == 0) config.refuse(pointer);
  return name;
}

// transformers' `size`.
struct Resize {
  int64_t shortest_edge = 0;
  Size size;  // If there is no shortest edge.
};

// What a kind of processor does where its file is silent.
struct Processor {
  std::string_view kind;  // The start of its class's name.
  Resize resize;          // A bare number in the file has this form too.
  bool crops = false;     // To 224 pixels.
  const char* interpolation = "bilinear";
  ChannelValues mean = kHalves;
  ChannelValues deviation = kHalves;
};

constexpr Processor kConvNext{"ConvNext", {.shortest_edge = 384}, /*crops=*/false, "bicubic"};
constexpr Processor kMobileNet{"MobileNet", {.shortest_edge = 256}, /*crops=*/true};
constexpr Processor kVit{"ViT", {.size = {224, 224}}};
constexpr Processor kBit{"Bit",     {.shortest_edge = 224}, /*crops=*/true, "bicubic",
                         kClipMean, kClipDeviation};

constexpr Processor kProcessors[] = {
    kConvNext,
    kMobileNet,
    kVit,
    kBit,
    {"DeiT", {.size = {256, 256}}, /*crops=*/true, "bicubic"},
    {"CLIP", {.shortest_edge = 224}, /*crops=*/true, "bicubic", kClipMean, kClipDeviation},
};

// Where a file names no kind.
const Processor& usual_processor_for(const std::string& model_type) {
  if (model_type == "vit") return kVit;
  if (model_type == "dinov2") return kBit;
  return model_type.starts_with("mobilenet") ? kMobileNet : kConvNext;
}

// Steps of other processors, which we lack.
constexpr const char* kOtherSteps[] = {"/do_flip_channel_order", "/include_top", "/rescale_offset",
                                       "/do_pad"};

// A number, a pair, or an object.
std::optional<Size> get_size(const ConfigFile& config, const std::string& pointer) {
  const nlohmann::json value = config.at(pointer);
  if (value.is_null()) return std::nullopt;
  const auto side = [&](const char* key, const char* index) {
    const std::optional<int64_t> found = config.get_side(pointer + (value.is_object()  ? key
                                                                    : value.is_array() ? index
                                                                                       : ""));
    if (!found) config.refuse(pointer);
    return *found;
  };
  return Size{side("/height", "/0"), side("/width", "/1")};
}

// We enlarge the output by dividing it and rounding down, which must give the resized side again.
double fraction_of(int64_t cropped, int64_t resized) {
  const double fraction = static_cast<double>(cropped) / resized;
  return cropped / fraction < resized ? std::nextafter(fraction, 0.0) : fraction;
}

class ProcessorReader {
 public:
  ProcessorReader(const ConfigFile& config, const std::string& model_type) : config_(config) {
    const std::string kind =
        config.get<std::string>("/image_processor_type")
            .value_or(config.get<std::string>("/feature_extractor_type").value_or(""));
    const auto* known = std::ranges::find_if(
        kProcessors, [&](const Processor& processor) { return kind.starts_with(processor.kind); });
    if (known != std::end(kProcessors)) {
      defaults_ = *known;
    } else {
      defaults_ = usual_processor_for(model_type);
      if (!kind.empty()) {
        note_mismatch(fmt::format("{} is a kind of processor that is not known", kind));
      }
    }
  }

  PublishedInput read() {
    read_interpolation();
    read_framing();
    read_scaling();
    for (const char* step : kOtherSteps) {
      if (config_.get<bool>(step) == true) {
        note_mismatch(fmt::format("{} cannot be repeated", step + 1));
      }
    }
    return {as_choices(transform_), mismatch_};
  }

 private:
  void note_mismatch(const std::string& what) {
    if (mismatch_.empty()) mismatch_ = fmt::format("{}: {}", config_.path().string(), what);
  }

  void read_interpolation() {
    const auto number = config_.get_number("/resample", 0, std::ssize(kPillowsFilters) - 1);
    transform_.interpolation =
        number ? kPillowsFilters[static_cast<size_t>(*number)] : defaults_.interpolation;
  }

  Resize read_resize() {
    if (config_.has("/size/longest_edge") || config_.has("/size/max_height")) {
      note_mismatch("a size with a longest edge cannot be repeated");
      return defaults_.resize;
    }
    const bool is_bare_edge = config_.at("/size").is_number() && defaults_.resize.shortest_edge > 0;
    if (const auto edge = config_.get_side(is_bare_edge ? "/size" : "/size/shortest_edge")) {
      return {.shortest_edge = *edge};
    }
    const std::optional<Size> size = get_size(config_, "/size");
    return size ? Resize{.size = *size} : defaults_.resize;
  }

  void read_framing() {
    const Resize resize = read_resize();
    std::optional<Size> crop;
    if (config_.get<bool>("/do_center_crop").value_or(defaults_.crops)) {
      crop = get_size(config_, "/crop_size").value_or(Size{224, 224});
    }
    if (defaults_.kind == kConvNext.kind && resize.shortest_edge > 0) {
      frame_as_convnext(resize.shortest_edge);
      if (crop && *crop != Size{resize.shortest_edge, resize.shortest_edge}) {
        note_mismatch("a second crop cannot be repeated");
      }
    } else {
      frame(resize, crop);
    }
    if (config_.get<bool>("/do_resize") == false) {
      note_mismatch("do_resize is false, so it does not say how pictures were resized");
    }
  }

  // The edge is that of the output. From 384 on, the whole picture is squashed to it.
  void frame_as_convnext(int64_t edge) {
    constexpr int64_t kSmallestSquashed = 384;
    if (edge >= kSmallestSquashed) return frame({.size = {edge, edge}}, std::nullopt);
    transform_.size = edge;
    transform_.crop_mode = "center_floor";
    transform_.crop_fraction = config_.get_number("/crop_pct", kMinCropFraction, kMaxCropFraction)
                                   .value_or(kUsualCropFraction);
  }

  void frame(const Resize& resize, std::optional<Size> crop) {
    const bool covers = resize.shortest_edge > 0;
    const Size resized = covers ? Size{resize.shortest_edge, resize.shortest_edge} : resize.size;
    const Size output = crop.value_or(resized);
    transform_.size = ImageSize(output.height, output.width);
    transform_.crop_mode = covers ? "center_floor" : crop ? "squash_floor" : "squash";
    // The lesser enlarges neither side too little.
    transform_.crop_fraction = std::clamp(std::min(fraction_of(output.height, resized.height),
                                                   fraction_of(output.width, resized.width)),
                                          kMinCropFraction, kMaxCropFraction);
    const auto enlarged = [&](int64_t side) {
      return static_cast<int64_t>(side / transform_.crop_fraction);
    };
    if (covers && !crop) note_mismatch("with no crop, each picture would keep a shape of its own");
    if (Size{enlarged(output.height), enlarged(output.width)} != resized) {
      note_mismatch("no one crop fraction leads from its size to its crop_size");
    }
  }

  // It multiplies levels of 0 to 255 by a factor, and its mean and deviation are for the result.
  void read_scaling() {
    ChannelValues mean{0, 0, 0};
    ChannelValues deviation{1, 1, 1};
    const bool normalizes = config_.get<bool>("/do_normalize").value_or(true);
    if (normalizes) {
      mean = config_.get_for_channels("/image_mean", kLowestMean).value_or(defaults_.mean);
      deviation =
          config_.get_for_channels("/image_std", kMinDeviation).value_or(defaults_.deviation);
    }
    double white = 255 * config_.get_number("/rescale_factor", 1e-6, 1e3).value_or(1.0 / 255);
    if (config_.get<bool>("/do_rescale") == false) {
      // People turn it off when they have divided by 255 themselves.
      const bool may_be_rescaled =
          normalizes && std::ranges::max(mean) <= 1 && std::ranges::max(deviation) < 1;
      white = may_be_rescaled ? 1 : 255;
      if (may_be_rescaled) {
        note_mismatch("do_rescale is false, but the mean and deviation suit levels from 0 to 1");
      }
    }
    const auto to_our_scale = [&](double value) { return value / white; };
    std::ranges::transform(mean, transform_.mean.begin(), to_our_scale);
    std::ranges::transform(deviation, transform_.deviation.begin(), to_our_scale);
  }

  const ConfigFile& config_;
  Processor defaults_;
  Transform transform_;
  std::string mismatch_;
};

}  // namespace

// Older files have these at the top. timm's test_input_size and test_crop_pct are for a second,
// larger evaluation, which it too makes only when asked.
PublishedInput timm_input(const ConfigFile& config) {
  constexpr const char* kTimmsCropModes[] = {"center", "squash", "border"};
  const ConfigFile settings =
      config.has("/pretrained_cfg") ? config.under("/pretrained_cfg") : config;
  Transform transform;
  transform.mean = settings.get_for_channels("/mean", kLowestMean).value_or(transform.mean);
  transform.deviation =
      settings.get_for_channels("/std", kMinDeviation).value_or(transform.deviation);
  transform.interpolation =
      get_one_of(settings, "/interpolation", kPillowsFilters).value_or(transform.interpolation);
  transform.crop_mode =
      get_one_of(settings, "/crop_mode", kTimmsCropModes).value_or(transform.crop_mode);
  transform.crop_fraction = settings.get_number("/crop_pct", kMinCropFraction, kMaxCropFraction)
                                .value_or(transform.crop_fraction);
  if (settings.has("/input_size")) {
    const std::optional<int64_t> height = settings.get_side("/input_size/1");
    const std::optional<int64_t> width = settings.get_side("/input_size/2");
    if (!height || !width) settings.refuse("/input_size");
    transform.size = ImageSize(*height, *width);
  }
  return {as_choices(transform)};
}

PublishedInput transformers_input(const ConfigFile& processor, const std::string& model_type) {
  return ProcessorReader(processor, model_type).read();
}

}  // namespace tic
