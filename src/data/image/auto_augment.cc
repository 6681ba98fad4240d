#include "data/image/auto_augment.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/named.h"
#include "data/image/tones.h"
#include "data/image/warps.h"

namespace tic {

struct Strengths {
  double slope;
  double across;  // How far a translation goes, in its operation's unit.
  double down;
  double degrees;
  double enhancement;
  double bits_kept;
  double threshold = 0;
  double added = 0;
};

namespace {

template <void (*Scale)(const Canvas&, double factor)>
void enhance(const Canvas& canvas, double amount, const WarpStyle& /*style*/) {
  Scale(canvas, 1 + amount);
}

template <void (*Apply)(const Canvas&)>
void with_no_amount(const Canvas& canvas, double /*amount*/, const WarpStyle& /*style*/) {
  Apply(canvas);
}

void leave(const Canvas& /*canvas*/) {}

void invert(const Canvas& canvas) { solarize(canvas, 0); }

// torchvision passes a shear on as an angle. That moves its last bit, which decides exact ties.
template <void (*Shear)(const Canvas&, double slope, const WarpStyle&)>
void through_angle(const Canvas& canvas, double slope, const WarpStyle& style) {
  Shear(canvas, std::tan(std::atan(slope)), style);
}

void shift_right(const Canvas& canvas, double pixels, const WarpStyle& /*style*/) {
  shift(canvas, static_cast<int64_t>(pixels), 0);
}

void shift_down(const Canvas& canvas, double pixels, const WarpStyle& /*style*/) {
  shift(canvas, 0, static_cast<int64_t>(pixels));
}

void translate_left(const Canvas& canvas, double share, const WarpStyle& style) {
  translate(canvas, -share * canvas.size.width, 0, style);
}

void translate_up(const Canvas& canvas, double share, const WarpStyle& style) {
  translate(canvas, 0, -share * canvas.size.height, style);
}

void keep_nearest_bits(const Canvas& canvas, double bits, const WarpStyle& /*style*/) {
  posterize(canvas, static_cast<int>(std::lrint(bits)));
}

void keep_at_least_bits(const Canvas& canvas, double bits, const WarpStyle& /*style*/) {
  posterize(canvas, static_cast<int>(std::ceil(bits)));
}

void solarize_from(const Canvas& canvas, double threshold, const WarpStyle& /*style*/) {
  solarize(canvas, threshold);
}

void add_to_shadows(const Canvas& canvas, double levels, const WarpStyle& /*style*/) {
  brighten_shadows(canvas, static_cast<int>(levels));
}

constexpr ImageOperation kTorchvisionOperations[] = {
    {"Identity", with_no_amount<leave>},
    {"ShearX", through_angle<shear_x>, &Strengths::slope},
    {"ShearY", through_angle<shear_y>, &Strengths::slope},
    {"TranslateX", shift_right, &Strengths::across},
    {"TranslateY", shift_down, &Strengths::down},
    {"Rotate", rotate, &Strengths::degrees},
    {"Brightness", enhance<scale_brightness>, &Strengths::enhancement},
    {"Color", enhance<scale_saturation>, &Strengths::enhancement},
    {"Contrast", enhance<scale_contrast>, &Strengths::enhancement},
    {"Sharpness", enhance<scale_sharpness>, &Strengths::enhancement},
    {"Posterize", keep_nearest_bits, &Strengths::bits_kept, /*is_signed=*/false, /*weakest=*/8},
    {"Solarize", solarize_from, &Strengths::threshold, /*is_signed=*/false, /*weakest=*/255},
    {"AutoContrast", with_no_amount<auto_contrast>},
    {"Equalize", with_no_amount<equalize>},
};

// Those of its "inc1", which all grow stronger with the magnitude.
constexpr ImageOperation kTimmOperations[] = {
    {"ShearX", shear_x, &Strengths::slope},
    {"ShearY", shear_y, &Strengths::slope},
    {"TranslateXRel", translate_left, &Strengths::across},
    {"TranslateYRel", translate_up, &Strengths::down},
    {"Rotate", rotate, &Strengths::degrees},
    {"Brightness", enhance<scale_brightness>, &Strengths::enhancement},
    {"Color", enhance<scale_saturation>, &Strengths::enhancement},
    {"Contrast", enhance<scale_contrast>, &Strengths::enhancement},
    {"Sharpness", enhance<scale_sharpness>, &Strengths::enhancement},
    {"Posterize", keep_at_least_bits, &Strengths::bits_kept, /*is_signed=*/false, /*weakest=*/4},
    {"Solarize", solarize_from, &Strengths::threshold, /*is_signed=*/false, /*weakest=*/256},
    {"SolarizeAdd", add_to_shadows, &Strengths::added, /*is_signed=*/false},
    {"Invert", with_no_amount<invert>},
    {"AutoContrast", with_no_amount<auto_contrast>},
    {"Equalize", with_no_amount<equalize>},
};

Edit random_edit(std::span<const ImageOperation> operations, const Strengths& strengths,
                 double magnitude, Random& random) {
  const ImageOperation& operation = operations[random.below(std::ssize(operations))];
  if (operation.strongest == nullptr) return {&operation, 0};
  const double range = strengths.*operation.strongest - operation.weakest;
  const double amount = operation.weakest + range * magnitude / kGreatestMagnitude;
  return {&operation, operation.is_signed && random.coin() ? -amount : amount};
}

// By Box and Muller's transform.
double standard_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1.0 - random.uniform(0, 1)));
  return radius * std::cos(2 * std::numbers::pi * random.uniform(0, 1));
}

std::vector<Edit> no_edits(const Augmentation& /*options*/, Size /*image*/, Random& /*random*/) {
  return {};
}

std::vector<Edit> rand_augment(std::span<const ImageOperation> operations,
                               const Strengths& strengths, const Augmentation& options,
                               Random& random) {
  std::vector<Edit> edits;
  for (int i = 0; i < options.rand_augment_ops; ++i) {
    if (random.uniform(0, 1) >= options.rand_augment_prob) continue;
    const double drawn =
        options.rand_augment_magnitude + options.rand_augment_deviation * standard_normal(random);
    const double magnitude = std::clamp<double>(drawn, 0, kGreatestMagnitude);
    edits.push_back(random_edit(operations, strengths, magnitude, random));
  }
  return edits;
}

std::vector<Edit> torchvision_rand(const Augmentation& options, Size image, Random& random) {
  constexpr double kShareOfSide = 150.0 / 331;  // AutoAugment's pixels, of its images' side.
  const Strengths strengths{.slope = 0.3,
                            .across = kShareOfSide * image.width,
                            .down = kShareOfSide * image.height,
                            .degrees = 30,
                            .enhancement = 0.9,
                            .bits_kept = 4};
  return rand_augment(kTorchvisionOperations, strengths, options, random);
}

std::vector<Edit> timm_rand(const Augmentation& options, Size /*image*/, Random& random) {
  constexpr Strengths kStrengths{.slope = 0.3,
                                 .across = 0.45,
                                 .down = 0.45,
                                 .degrees = 30,
                                 .enhancement = 0.9,
                                 .bits_kept = 0,
                                 .added = 110};
  return rand_augment(kTimmOperations, kStrengths, options, random);
}

std::vector<Edit> trivial_augment(const Augmentation& /*options*/, Size /*image*/, Random& random) {
  constexpr Strengths kWide{
      .slope = 0.99, .across = 32, .down = 32, .degrees = 135, .enhancement = 0.99, .bits_kept = 2};
  const auto magnitude = static_cast<double>(random.below(kGreatestMagnitude + 1));
  return {random_edit(kTorchvisionOperations, kWide, magnitude, random)};
}

constexpr AutoAugment kPolicies[] = {{"none", no_edits},
                                     {"rand", torchvision_rand},
                                     {"timm_rand", timm_rand, /*follows_preprocessing=*/true},
                                     {"trivial", trivial_augment}};

}  // namespace

std::span<const ImageOperation> torchvision_operations() { return kTorchvisionOperations; }

std::vector<std::string> auto_augment_names() { return names_of(kPolicies); }

const AutoAugment& find_auto_augment(std::string_view name) {
  return find_named(kPolicies, name.empty() ? "none" : name, "auto_augment");
}

}  // namespace tic
