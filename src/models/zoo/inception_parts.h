#pragma once

#include "models/layers/layers.h"

// What several Inceptions share. In all their files, sizes in the comments are for the default
// image. Names are spelled out because checkpoints depend on them, and several do not say what
// their layers do.
namespace tic::inception {

constexpr BatchNorm kBatchNorm{.decay = 0.9997, .epsilon = 0.001F, .has_gamma = false};
constexpr double kKeepProbability = 0.8;
constexpr float kAuxiliaryWeight = 0.4F;

constexpr Window kSmoothingPool{.size = {3, 3}};

// From v3 on, the grid shrinks without padding.
constexpr LayerOptions kUnpadded{.padding = kValid};
constexpr LayerOptions kHalving{.stride = 2, .padding = kValid};
constexpr Window kHalvingPool{.size = {3, 3}, .stride = 2, .padding = kValid};

// As `branches`, and an end point with the name of its scope.
Value mixed_block(const Scope& s, Value x, const std::vector<Layers>& chains);

// To 35 x 35 x 192.
Value plain_stem(const Scope& s, Value images);

// Table 1 of arXiv:1602.07261.
struct ReductionDepths {
  int k;
  int l;
  int m;
  int n;
};

// From 35 x 35 to 17 x 17: figure 7 of the same paper.
Value reduction_a(const Scope& s, Value x, ReductionDepths depths,
                  const char* last_name = "Conv2d_1a_3x3");

// How every auxiliary head starts: from 17 x 17 to 5 x 5 x 128.
Value auxiliary_grid(const Scope& s, Value x);

}  // namespace tic::inception
