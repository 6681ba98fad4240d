#include "models/pretrained/positions.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/log.h"
#include "models/layers/tokens.h"

namespace tic {
namespace {

// Keys' cubic convolution.
double cubic(double distance, double a) {
  const double x = std::abs(distance);
  if (x < 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
}

// How much each of `inputs` counts in one of `outputs`.
std::vector<double> shares_in(int64_t output, int64_t outputs, int64_t inputs, bool antialias) {
  const double scale = static_cast<double>(inputs) / outputs;
  const double centre = (output + 0.5) * scale - 0.5;
  std::vector<double> shares(inputs);
  if (!antialias) {
    // Four taps, of which those beyond an edge repeat it.
    const auto first = static_cast<int64_t>(std::floor(centre)) - 1;
    for (int64_t tap = first; tap < first + 4; ++tap) {
      shares[std::clamp<int64_t>(tap, 0, inputs - 1)] += cubic(tap - centre, -0.75);
    }
    return shares;
  }
  // As in Pillow, the filter widens to shrink, and ends at an edge.
  for (int64_t k = 0; k < inputs; ++k) shares[k] = cubic((k - centre) / std::max(scale, 1.0), -0.5);
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= total;
  return shares;
}

// Also swaps the two axes, so that a second call does the other one and swaps them back.
Tensor resize_rows(const Tensor& grid, int64_t rows, bool antialias) {
  const Shape& shape = grid.shape();
  const std::span<const float> from = grid.values<float>();
  const Tensor resized = Tensor::zeros(floats({shape[1], rows, shape[2]}));
  const std::span<float> to = resized.values<float>();
  for (int64_t row = 0; row < rows; ++row) {
    const std::vector<double> shares = shares_in(row, rows, shape[0], antialias);
    for (int64_t source = 0; source < shape[0]; ++source) {
      if (shares[source] == 0) continue;
      for (int64_t i = 0; i < shape[1] * shape[2]; ++i) {
        const int64_t column = i / shape[2];
        to[(column * rows + row) * shape[2] + i % shape[2]] +=
            shares[source] * from[source * shape[1] * shape[2] + i];
      }
    }
  }
  return resized;
}

bool has_floats(const StoredTypes& types, const std::string& name, size_t axes) {
  const auto found = types.find(name);
  return found != types.end() && found->second.dtype == DType::kFloat32 &&
         found->second.shape.size() == axes && found->second.elements() > 0;
}

}  // namespace

Tensor resize_positions(const Tensor& positions, Size grid, bool antialias) {
  return resize_rows(resize_rows(positions, grid.height, antialias), grid.width, antialias);
}

CheckpointReader with_positions_for(ImageSize size, const CheckpointReader& checkpoint) {
  StoredTypes types = checkpoint.types();
  const auto positions = std::ranges::find_if(
      types, [](const auto& tensor) { return tensor.first.ends_with(kPatchPositions); });
  if (positions == types.end()) return checkpoint;

  const std::string name = positions->first;
  const std::string scope = name.substr(0, name.size() - kPatchPositions.size());
  const std::string kernel = fmt::format("{}{}/weights", scope, kPatchEmbedding);
  const std::string rule = scope + std::string(kAntialiasPositions);
  // What is amiss is reported when the variables are read.
  if (!has_floats(types, name, 3) || !has_floats(types, kernel, 4) || !has_floats(types, rule, 1)) {
    return checkpoint;
  }
  const TensorType stored = positions->second;
  const Size grid{size.height / types.at(kernel).shape[0], size.width / types.at(kernel).shape[1]};
  if (grid.area() == 0 || grid == Size{stored.shape[0], stored.shape[1]}) return checkpoint;

  const bool antialias = checkpoint.read(rule).values<float>()[0] != 0;
  log_info("Resizing the positions from {} x {} to {} x {} patches, {} antialiasing",
           stored.shape[0], stored.shape[1], grid.height, grid.width,
           antialias ? "with" : "without");
  for (const std::string& own : {name, name + "/ExponentialMovingAverage"}) {
    if (types.contains(own) && types.at(own) == stored) {
      types[own].shape = {grid.height, grid.width, stored.shape[2]};
    }
  }
  const auto read = [checkpoint, types, grid, antialias](const std::string& wanted) {
    const Tensor tensor = checkpoint.read(wanted);
    return tensor.type() == types.at(wanted) ? tensor : resize_positions(tensor, grid, antialias);
  };
  return {checkpoint.prefix(), {types, read}};
}

}  // namespace tic
