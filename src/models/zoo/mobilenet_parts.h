#pragma once

#include <string>

#include "models/layers/layers.h"

// What the MobileNets from v2 on share.
namespace tic::mobilenet {

constexpr LayerDefaults defaults_with(Activation activation) {
  return {.activation = activation,
          .batch_norm = BatchNorm{.decay = 0.997, .epsilon = 0.001F},
          .weights = truncated_normal(0.09F)};
}

// To the nearest multiple of 8, but never more than a tenth down.
int round_depth(double depth);

// As TensorFlow numbers repeated scopes.
std::string block_name(int index);

// Slim's end points count the first convolution as layer_1, and then each block.
Layer end_of_layer(int number);

struct Bottleneck {
  int kernel = 3;
  int64_t expanded_depth = 0;
  int64_t depth = 0;
  int stride = 1;
  bool fused = false;  // One dense convolution both expands and filters.
  bool squeeze_excite = false;
  bool shortcut = true;  // Where the shapes allow one.
};

// Figure 4 of arXiv:1905.02244: the mean of each channel decides how much of each gets through.
Value squeeze_excite(const Scope& s, Value x);

// Expands, filters with the scope's activation, and projects with none.
Value inverted_residual(const Scope& s, Value in, const Bottleneck& block);

Value logits(const Scope& s, Value x, int classes);

}  // namespace tic::mobilenet
