#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "data/image/geometry.h"
#include "data/image/image.h"
#include "data/image/random_crop.h"
#include "kernels/formulas/colour.h"

namespace tic {

// From a picture of any size to a network's input. The host applies the framing and draws the
// jitter; the graph applies the jitter, then gray, `scaling` and `standardize`.
struct Preprocessing {
  std::string_view name;
  formulas::PixelScaling scaling;
  bool standardize = false;  // Apply Jitter::contrast, then bring each image to mean 0, spread 1.
  JpegDct jpeg_dct = JpegDct::kFast;
  Interpolation interpolation = Interpolation::kTensorFlow;
  double crop_fraction = 1;          // How much of a side evaluation keeps, where the framing asks.
  bool keeps_whole_picture = false;  // Whether both framings only resize it to the output.
  bool pads_with_mean = false;       // In evaluation, and else with black.
  bool mirrors = true;               // In training, half the time.
  // Of resized pixels. Bytes are a quarter of the upload. Evaluation always has floats.
  DType training_type = DType::kUint8;

  // The window of either framing has the size of the output. Neither mirrors.
  Framing (*training_framing)(Size picture, Size output, Random& random) = nullptr;
  Framing (*evaluation_framing)(Size picture, Size output, double crop_fraction) = nullptr;
  formulas::Jitter (*training_jitter)(Random& random) = nullptr;
  RandomCrop crop_of_given_area = torchvision_random_crop;  // Replaces the training framing.
};

// For red, green and blue, where white is 1.
using ChannelValues = std::array<double, 3>;
constexpr ChannelValues kImageNetMean{0.485, 0.456, 0.406};
constexpr ChannelValues kImageNetDeviation{0.229, 0.224, 0.225};

// "0.485,0.456,0.406", or one number for all three. Nothing, unless they are finite.
std::optional<ChannelValues> parse_channel_values(std::string_view text);
std::string to_string(const ChannelValues& values);

constexpr double kMinDeviation = 1e-6;
constexpr double kMinCropFraction = 0.1;
constexpr double kMaxCropFraction = 2;  // Above 1, evaluation pads the picture.

// The flags that adjust a named preprocessing. What is unset stays as that has it.
struct PreprocessingChanges {
  std::string interpolation;
  std::optional<bool> crop;  // False wins over the next two.
  std::string crop_mode;
  std::optional<double> crop_fraction;
  std::optional<ChannelValues> mean;
  std::optional<ChannelValues> deviation;

  bool operator==(const PreprocessingChanges&) const = default;
};

std::string as_flags(const PreprocessingChanges& changes);  // With a space before each.

Preprocessing changed(Preprocessing preprocessing, const PreprocessingChanges& changes);

// Those that give `from` the other's mean and deviation, where they differ.
PreprocessingChanges changes_of_scaling(const Preprocessing& from, const Preprocessing& to);

// An evaluation framing of timm's or transformers', by --crop_mode.
struct CropMode {
  std::string_view name;
  Framing (*framing)(Size picture, Size output, double crop_fraction);
  bool pads_with_mean = false;
};

std::span<const CropMode> all_crop_modes();

std::vector<std::string> interpolation_names();
std::string_view name_of(Interpolation interpolation);

// The levels around an evaluated picture that does not fill the output.
formulas::Rgb padding_of(const Preprocessing& preprocessing);

// Paints that padding, where resampling has left black. `pixels` is the window's.
void paint_padding(const Preprocessing& preprocessing, const Resampling& resampling,
                   std::span<float> pixels);

std::span<const Preprocessing> all_preprocessings();

const Preprocessing& find_preprocessing(std::string_view name);

}  // namespace tic
