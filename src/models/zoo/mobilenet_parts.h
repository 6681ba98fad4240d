#pragma once

#include <string>

#include "models/model.h"

// What the MobileNets from v2 on share.
namespace tic::mobilenet {

constexpr LayerDefaults defaults_with(Activation activation) {
  return {.activation = activation,
          .batch_norm = BatchNorm{.decay = 0.997, .epsilon = 0.001F},
          .weights = truncated_normal(0.09F)};
}

// To the nearest multiple of 8, but never more than a tenth down.
int round_depth(double depth);

struct Bottleneck {
  int kernel = 3;
  int64_t expanded_depth = 0;
  int64_t depth = 0;
  int stride = 1;
  bool fused = false;  // One dense convolution both expands and filters.
  bool squeeze_excite = false;
  bool shortcut = true;  // Where the shapes allow one.
};

// The scopes of a gate's two layers, and its arithmetic. The defaults are Slim's.
struct GateStyle {
  const char* reducing = "Conv";
  const char* expanding = "Conv_1";
  float sixth = 0.16667F;
};

// Figure 4 of arXiv:1905.02244: the mean of each channel decides how much of each gets through.
Value squeeze_excite(const Scope& s, Value x, const GateStyle& style = {});

// Expands, filters with the scope's activation, and projects with none.
Layer inverted_residual(const Bottleneck& block);

// Slim's end points count the first convolution as layer_1, and then each layer or block.
void add_layer(Trunk& trunk, const Layer& layer);

// Adds it as a layer, in the next of the scopes expanded_conv, expanded_conv_1 and so on.
void add_block(Trunk& trunk, const Layer& block);

Layers logits(int classes);

}  // namespace tic::mobilenet
