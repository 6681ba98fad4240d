#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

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
  bool mirrors = true;               // In training, half the time.

  // The window of either framing has the size of the output. Neither mirrors.
  Framing (*training_framing)(Size picture, Size output, Random& random) = nullptr;
  Framing (*evaluation_framing)(Size picture, Size output, double crop_fraction) = nullptr;
  formulas::Jitter (*training_jitter)(Random& random) = nullptr;
  RandomCrop crop_of_given_area = torchvision_random_crop;  // Replaces the training framing.
};

// --interpolation and --crop. What is unset stays as the preprocessing has it.
struct PreprocessingChanges {
  std::string interpolation;
  std::optional<bool> crop;

  bool operator==(const PreprocessingChanges&) const = default;
};

Preprocessing changed(Preprocessing preprocessing, const PreprocessingChanges& changes);

std::span<const Preprocessing> all_preprocessings();

// By --preprocessing_name. As in Slim, a model's name stands for its family's preprocessing.
const Preprocessing& find_preprocessing(std::string_view name);

}  // namespace tic
