#include "data/image/preprocessing.h"

#include <algorithm>
#include <cmath>

#include "base/named.h"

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

// The centre of a picture that just covers the output and its margin. As in torchvision and timm,
// offsets round to even, and sides round down for a square output and to the nearest for any other.
Framing torchvision_evaluation(Size picture, Size output, double crop_fraction) {
  const auto height = static_cast<int64_t>(output.height / crop_fraction);
  const auto width = static_cast<int64_t>(output.width / crop_fraction);
  const auto quotient = [&](int64_t dividend, int64_t divisor) -> int64_t {
    if (output.height == output.width) return dividend / divisor;
    return std::lrint(static_cast<double>(dividend) / static_cast<double>(divisor));
  };
  const Size resized{std::max(height, quotient(picture.height * width, picture.width)),
                     std::max(width, quotient(picture.width * height, picture.height))};
  const Rect window{.top = std::lrint((resized.height - output.height) / 2.0),
                    .left = std::lrint((resized.width - output.width) / 2.0),
                    .size = output};
  return {whole(picture), {.resized = resized, .window = window}};
}

// PyTorch's preprocessings share their framing and decoding, and differ in these parameters.
constexpr Preprocessing like_torchvision(std::string_view name, formulas::PixelScaling scaling,
                                         Interpolation interpolation, double crop_fraction) {
  return {.name = name,
          .scaling = scaling,
          .jpeg_dct = JpegDct::kAccurate,
          .interpolation = interpolation,
          .crop_fraction = crop_fraction,
          .training_framing = crop_at_random<torchvision_random_crop>,
          .evaluation_framing = torchvision_evaluation,
          .training_jitter = no_jitter};
}

constexpr formulas::PixelScaling kToPlusMinusOne{.mean = {127.5F, 127.5F, 127.5F},
                                                 .deviation = {127.5F, 127.5F, 127.5F}};
constexpr formulas::PixelScaling kByImageNet{
    .mean = {255 * 0.485F, 255 * 0.456F, 255 * 0.406F},
    .deviation = {255 * 0.229F, 255 * 0.224F, 255 * 0.225F}};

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
    {.name = "resize",
     .scaling = kToPlusMinusOne,
     .keeps_whole_picture = true,
     .mirrors = false,
     .training_framing = unaugmented<squash_whole>,
     .evaluation_framing = squash_whole,
     .training_jitter = no_jitter},
    like_torchvision("torchvision", kByImageNet, Interpolation::kBilinear, 0.875),
    like_torchvision("timm", kByImageNet, Interpolation::kBicubic, 0.875),
    like_torchvision("timm_a1", kByImageNet, Interpolation::kBicubic, 0.95),
    like_torchvision("timm_tf_bilinear", kToPlusMinusOne, Interpolation::kBilinear, 0.875),
    like_torchvision("timm_tf_bicubic", kToPlusMinusOne, Interpolation::kBicubic, 0.875),
};

struct ModelFamily {
  std::string_view prefix;
  std::string_view preprocessing;
};

constexpr ModelFamily kModelFamilies[] = {
    {"inception_", "inception"},
    {"mobilenet_", "inception"},
    {"nasnet_", "inception"},
    {"pnasnet_", "inception"},
    {"vgg_", "vgg"},
    {"resnet_", "vgg"},
    {"resnet18", "torchvision"},
    {"resnet50", "torchvision"},
};

struct NamedInterpolation {
  std::string_view name;
  Interpolation interpolation;
};

constexpr NamedInterpolation kInterpolations[] = {{"bilinear", Interpolation::kBilinear},
                                                  {"bicubic", Interpolation::kBicubic},
                                                  {"tensorflow", Interpolation::kTensorFlow}};

}  // namespace

Preprocessing changed(Preprocessing preprocessing, const PreprocessingChanges& changes) {
  if (!changes.interpolation.empty()) {
    preprocessing.interpolation =
        find_named(kInterpolations, changes.interpolation, "interpolation").interpolation;
  }
  if (!changes.crop.value_or(true)) {
    preprocessing.crop_fraction = 1;
    preprocessing.keeps_whole_picture = true;
    preprocessing.training_framing = unaugmented<squash_whole>;
    preprocessing.evaluation_framing = squash_whole;
  }
  return preprocessing;
}

std::span<const Preprocessing> all_preprocessings() { return kPreprocessings; }

const Preprocessing& find_preprocessing(std::string_view name) {
  for (const auto& [prefix, preprocessing] : kModelFamilies) {
    if (name.starts_with(prefix)) name = preprocessing;
  }
  return find_named(kPreprocessings, name, "preprocessing_name");
}

}  // namespace tic
