#include "data/image/preprocessing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/named.h"
#include "base/text.h"

namespace tic {
namespace {

using formulas::Jitter;

// Division rounds towards zero, so the odd pixel goes last whether this crops or pads.
int64_t centred_offset(int64_t length, int64_t side) { return (length - side) / 2; }

Rect central_window(Size size, Size output) {
  return {centred_offset(size.height, output.height), centred_offset(size.width, output.width),
          output};
}

Framing squash_whole(Size picture, Size output, double /*crop_fraction*/) {
  return squash(whole(picture), output);
}

Framing crop_or_pad(Size picture, Size output, double /*crop_fraction*/) {
  return {whole(picture), {.resized = picture, .window = central_window(picture, output)}};
}

template <Framing (*Frame)(Size, Size, double)>
Framing unaugmented(Size picture, Size output, Random& /*random*/) {
  return Frame(picture, output, /*crop_fraction=*/1);
}

Jitter no_jitter(Random& /*random*/) { return {}; }

template <RandomCrop Crop>
Framing crop_at_random(Size picture, Size output, Random& random) {
  return squash(Crop(picture, {.shape = output}, random), output);
}

// The centre of each axis.
Framing inception_evaluation(Size picture, Size output, double crop_fraction) {
  const auto top = static_cast<int64_t>(picture.height * (1 - crop_fraction) / 2);
  const auto left = static_cast<int64_t>(picture.width * (1 - crop_fraction) / 2);
  return squash({top, left, {picture.height - 2 * top, picture.width - 2 * left}}, output);
}

Jitter inception_jitter(Random& random) {
  return {.brightness = random.uniform(-32, 32), .saturation = random.uniform(0.5F, 1.5F)};
}

int64_t shorter_side(Size size) { return std::min(size.height, size.width); }

// Slim always takes 256, and so fails on larger outputs.
int64_t vgg_short_side(Size output) { return std::max<int64_t>(256, shorter_side(output)); }

// The picture, resized to just cover an output that is enlarged to this short side. In float32 and
// with halves rounded to even, as in Slim.
Size vgg_resized(Size picture, Size output, int64_t short_side) {
  const auto scale_along = [&](int64_t Size::* axis) {
    const int64_t length = output.*axis * short_side / shorter_side(output);
    return static_cast<float>(length) / static_cast<float>(picture.*axis);
  };
  const float scale = std::max(scale_along(&Size::height), scale_along(&Size::width));
  return {std::lrint(static_cast<float>(picture.height) * scale),
          std::lrint(static_cast<float>(picture.width) * scale)};
}

Framing vgg_training(Size picture, Size output, Random& random) {
  const int64_t least = vgg_short_side(output);
  const Size resized = vgg_resized(picture, output, least + random.below(least + 1));
  const Rect window{.top = random.below(resized.height - output.height + 1),
                    .left = random.below(resized.width - output.width + 1),
                    .size = output};
  return {whole(picture), {.resized = resized, .window = window}};
}

Framing vgg_evaluation(Size picture, Size output, double /*crop_fraction*/) {
  const Size resized = vgg_resized(picture, output, vgg_short_side(output));
  return {whole(picture), {.resized = resized, .window = central_window(resized, output)}};
}

// Anywhere in the padded picture. A window too large for that shifts as far about the centre.
int64_t cifarnet_offset(int64_t length, int64_t side, Random& random) {
  constexpr int64_t kPadding = 4;
  const int64_t slack = length + 2 * kPadding - side;
  if (slack >= 0) return random.below(slack + 1) - kPadding;
  return centred_offset(length, side) + random.below(2 * kPadding + 1) - kPadding;
}

Framing cifarnet_training(Size picture, Size output, Random& random) {
  const Rect window{.top = cifarnet_offset(picture.height, output.height, random),
                    .left = cifarnet_offset(picture.width, output.width, random),
                    .size = output};
  return {whole(picture), {.resized = picture, .window = window}};
}

// Slim also shifts the brightness, with no clip, and standardizing takes that shift out again.
// Our brightness is followed by a clip, so it would not cancel.
Jitter cifarnet_jitter(Random& random) { return {.contrast = random.uniform(0.2F, 1.8F)}; }

// The output with the margin that evaluation cuts off.
Size with_margin(Size output, double crop_fraction) {
  const auto side = [&](int64_t length) {
    return std::max<int64_t>(static_cast<int64_t>(length / crop_fraction), 1);
  };
  return {side(output.height), side(output.width)};
}

// The picture, resized to just cover the output and its margin. As in torchvision and timm, sides
// round down for a square output and to the nearest for any other.
Size covering(Size picture, Size output, double crop_fraction) {
  const auto [height, width] = with_margin(output, crop_fraction);
  const auto quotient = [&](int64_t dividend, int64_t divisor) -> int64_t {
    if (output.height == output.width) return dividend / divisor;
    return std::lrint(static_cast<double>(dividend) / static_cast<double>(divisor));
  };
  return {std::max(height, quotient(picture.height * width, picture.width)),
          std::max(width, quotient(picture.width * height, picture.height))};
}

// The picture, resized to just fit inside them.
Size fitting(Size picture, Size output, double crop_fraction) {
  const auto [height, width] = with_margin(output, crop_fraction);
  const double ratio = std::max(static_cast<double>(picture.height) / height,
                                static_cast<double>(picture.width) / width);
  const auto side = [&](int64_t length) {
    return std::max<int64_t>(std::lrint(length / ratio), 1);
  };
  return {side(picture.height), side(picture.width)};
}

Size squashed(Size /*picture*/, Size output, double crop_fraction) {
  return with_margin(output, crop_fraction);
}

// A crop's offset rounds to even, and of padding the odd pixel goes last.
int64_t torchvision_offset(int64_t length, int64_t side) {
  return length < side ? centred_offset(length, side) : std::lrint((length - side) / 2.0);
}

int64_t transformers_offset(int64_t length, int64_t side) {
  return static_cast<int64_t>(std::floor((length - side) / 2.0));
}

template <Size (*Resize)(Size, Size, double), int64_t (*Offset)(int64_t, int64_t)>
Framing resize_then_crop(Size picture, Size output, double crop_fraction) {
  const Size resized = Resize(picture, output, crop_fraction);
  const Rect window{.top = Offset(resized.height, output.height),
                    .left = Offset(resized.width, output.width),
                    .size = output};
  return {whole(picture), {.resized = resized, .window = window}};
}

constexpr CropMode kCropModes[] = {
    {"center", resize_then_crop<covering, torchvision_offset>},
    {"squash", resize_then_crop<squashed, torchvision_offset>},
    {"border", resize_then_crop<fitting, torchvision_offset>, /*pads_with_mean=*/true},
    {"center_floor", resize_then_crop<covering, transformers_offset>},
    {"squash_floor", resize_then_crop<squashed, transformers_offset>},
};

// PyTorch's preprocessings share their framing and decoding, and differ in these parameters.
constexpr Preprocessing like_torchvision(std::string_view name, formulas::PixelScaling scaling,
                                         Interpolation interpolation, double crop_fraction) {
  return {.name = name,
          .scaling = scaling,
          .jpeg_dct = JpegDct::kAccurate,
          .interpolation = interpolation,
          .crop_fraction = crop_fraction,
          .training_framing = crop_at_random<torchvision_random_crop>,
          .evaluation_framing = resize_then_crop<covering, torchvision_offset>,
          .training_jitter = no_jitter};
}

constexpr formulas::PixelScaling kToPlusMinusOne{.mean = {127.5F, 127.5F, 127.5F},
                                                 .deviation = {127.5F, 127.5F, 127.5F}};
constexpr formulas::Rgb in_levels(const ChannelValues& values) {
  const auto level = [&](size_t channel) { return static_cast<float>(255 * values[channel]); };
  return {level(0), level(1), level(2)};
}

constexpr formulas::PixelScaling kByImageNet{.mean = in_levels(kImageNetMean),
                                             .deviation = in_levels(kImageNetDeviation)};

constexpr Preprocessing squashing(std::string_view name, DType training_type) {
  return {.name = name,
          .scaling = kToPlusMinusOne,
          .keeps_whole_picture = true,
          .mirrors = false,
          .training_type = training_type,
          .training_framing = unaugmented<squash_whole>,
          .evaluation_framing = squash_whole,
          .training_jitter = no_jitter};
}

constexpr Preprocessing kPreprocessings[] = {
    {.name = "inception",
     .scaling = kToPlusMinusOne,
     .crop_fraction = 0.875,
     .training_framing = crop_at_random<random_crop>,
     .evaluation_framing = inception_evaluation,
     .training_jitter = inception_jitter,
     .crop_of_given_area = random_crop},
    {.name = "vgg",
     .scaling = {.mean = {123.68F, 116.78F, 103.94F}},
     .training_framing = vgg_training,
     .evaluation_framing = vgg_evaluation,
     .training_jitter = no_jitter},
    {.name = "cifarnet",
     .standardize = true,
     .training_framing = cifarnet_training,
     .evaluation_framing = crop_or_pad,
     .training_jitter = cifarnet_jitter},
    {.name = "lenet",
     .scaling = {.mean = {128, 128, 128}, .deviation = {128, 128, 128}},
     .mirrors = false,
     .training_framing = unaugmented<crop_or_pad>,
     .evaluation_framing = crop_or_pad,
     .training_jitter = no_jitter},
    squashing("resize", DType::kUint8),
    // Rounding to bytes would move a detector's loss by a percent, as it tips the miner's choices.
    squashing("ssd", DType::kFloat32),
    like_torchvision("torchvision", kByImageNet, Interpolation::kBilinear, 0.875),
    like_torchvision("timm", kByImageNet, Interpolation::kBicubic, 0.875),
    like_torchvision("timm_a1", kByImageNet, Interpolation::kBicubic, 0.95),
    like_torchvision("timm_tf_bilinear", kToPlusMinusOne, Interpolation::kBilinear, 0.875),
    like_torchvision("timm_tf_bicubic", kToPlusMinusOne, Interpolation::kBicubic, 0.875),
};

struct NamedInterpolation {
  std::string_view name;
  Interpolation interpolation;
};

constexpr NamedInterpolation kInterpolations[] = {
    {"bilinear", Interpolation::kBilinear},
    {"bicubic", Interpolation::kBicubic},
    {"lanczos", Interpolation::kLanczos},
    {"hamming", Interpolation::kHamming},
    {"box", Interpolation::kBox},
    {"nearest", Interpolation::kNearest},
    {"tensorflow", Interpolation::kTensorFlow},
};

void check_crop_fraction(const Preprocessing& preprocessing, double crop_fraction) {
  const auto framing = preprocessing.evaluation_framing;
  if (std::ranges::count(kCropModes, framing, &CropMode::framing) > 0) return;
  if (framing == inception_evaluation && crop_fraction <= 1) return;
  fail_usage("{} preprocessing cannot keep --crop_fraction={} of a picture. Add --crop_mode=center",
             preprocessing.name, crop_fraction);
}

}  // namespace

std::optional<ChannelValues> parse_channel_values(std::string_view text) {
  const std::vector<std::string> items = split_list(text);
  ChannelValues values;
  if (items.size() != 1 && items.size() != values.size()) return std::nullopt;
  for (size_t channel = 0; channel < values.size(); ++channel) {
    values[channel] = parse_number<double>(items[channel % items.size()]).value_or(NAN);
    if (!std::isfinite(values[channel])) return std::nullopt;
  }
  return values;
}

std::string to_string(const ChannelValues& values) {
  return fmt::format("{}", fmt::join(values, ","));
}

std::string as_flags(const PreprocessingChanges& changes) {
  std::string flags;
  if (!changes.interpolation.empty()) flags += " --interpolation=" + changes.interpolation;
  if (changes.crop) flags += fmt::format(" --crop={}", *changes.crop);
  if (!changes.crop_mode.empty()) flags += " --crop_mode=" + changes.crop_mode;
  if (changes.crop_fraction) flags += fmt::format(" --crop_fraction={}", *changes.crop_fraction);
  if (changes.mean) flags += " --image_mean=" + to_string(*changes.mean);
  if (changes.deviation) flags += " --image_std=" + to_string(*changes.deviation);
  return flags;
}

Preprocessing changed(Preprocessing preprocessing, const PreprocessingChanges& changes) {
  if (!changes.interpolation.empty()) {
    preprocessing.interpolation =
        find_named(kInterpolations, changes.interpolation, "interpolation").interpolation;
  }
  if (changes.mean) preprocessing.scaling.mean = in_levels(*changes.mean);
  if (changes.deviation) preprocessing.scaling.deviation = in_levels(*changes.deviation);
  if (!changes.crop_mode.empty()) {
    const CropMode& mode = find_named(kCropModes, changes.crop_mode, "crop_mode");
    preprocessing.evaluation_framing = mode.framing;
    preprocessing.pads_with_mean = mode.pads_with_mean;
    preprocessing.keeps_whole_picture = false;
  }
  if (changes.crop_fraction) {
    check_crop_fraction(preprocessing, *changes.crop_fraction);
    preprocessing.crop_fraction = *changes.crop_fraction;
  }
  if (!changes.crop.value_or(true)) {
    preprocessing.crop_fraction = 1;
    preprocessing.keeps_whole_picture = true;
    preprocessing.pads_with_mean = false;
    preprocessing.training_framing = unaugmented<squash_whole>;
    preprocessing.evaluation_framing = squash_whole;
  }
  return preprocessing;
}

PreprocessingChanges changes_of_scaling(const Preprocessing& from, const Preprocessing& to) {
  // Rounded, so that 0.485 is printed as that.
  const auto in_shares = [](formulas::Rgb levels) {
    const auto share = [](float level) { return std::round(level / 255 * 1e6) / 1e6; };
    return ChannelValues{share(levels.r), share(levels.g), share(levels.b)};
  };
  const auto if_changed = [&](formulas::Rgb was, formulas::Rgb is) {
    return in_shares(was) != in_shares(is) ? std::optional(in_shares(is)) : std::nullopt;
  };
  return {.mean = if_changed(from.scaling.mean, to.scaling.mean),
          .deviation = if_changed(from.scaling.deviation, to.scaling.deviation)};
}

std::span<const CropMode> all_crop_modes() { return kCropModes; }

std::vector<std::string> interpolation_names() { return names_of(kInterpolations); }

std::string_view name_of(Interpolation interpolation) {
  return std::ranges::find(kInterpolations, interpolation, &NamedInterpolation::interpolation)
      ->name;
}

formulas::Rgb padding_of(const Preprocessing& preprocessing) {
  if (!preprocessing.pads_with_mean) return {0, 0, 0};
  const auto level = [](float mean) { return formulas::clip_level(std::nearbyint(mean)); };
  const formulas::Rgb mean = preprocessing.scaling.mean;
  return {level(mean.r), level(mean.g), level(mean.b)};
}

void paint_padding(const Preprocessing& preprocessing, const Resampling& resampling,
                   std::span<float> pixels) {
  if (!preprocessing.pads_with_mean) return;
  const formulas::Rgb rgb = padding_of(preprocessing);
  const Rect& window = resampling.window;
  const bool is_gray = std::ssize(pixels) == window.size.area();
  const std::vector<float> colour =
      is_gray ? std::vector{formulas::gray_average(rgb)} : std::vector{rgb.r, rgb.g, rgb.b};
  float* pixel = pixels.data();
  for (int64_t y = window.top; y < window.bottom(); ++y) {
    for (int64_t x = window.left; x < window.right(); ++x, pixel += colour.size()) {
      const bool is_inside =
          y >= 0 && y < resampling.resized.height && x >= 0 && x < resampling.resized.width;
      if (!is_inside) std::ranges::copy(colour, pixel);
    }
  }
}

std::span<const Preprocessing> all_preprocessings() { return kPreprocessings; }

const Preprocessing& find_preprocessing(std::string_view name) {
  return find_named(kPreprocessings, name, "preprocessing_name");
}

}  // namespace tic
