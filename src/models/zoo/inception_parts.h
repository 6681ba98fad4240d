#pragma once

#include "models/model.h"

// What several Inceptions share. In all their files, sizes in the comments are for the default
// image. Names are spelled out because checkpoints depend on them, and several do not say what
// their layers do.
namespace tic::inception {

constexpr BatchNorm kBatchNorm{.decay = 0.9997, .epsilon = 0.001F, .has_gamma = false};
constexpr double kKeepProbability = 0.8;

constexpr Window kSmoothingPool{.size = {3, 3}};

// From v3 on, the grid shrinks without padding.
constexpr LayerOptions kUnpadded{.padding = kValid};
constexpr LayerOptions kHalving{.stride = 2, .padding = kValid};
constexpr Window kHalvingPool{.size = {3, 3}, .stride = 2, .padding = kValid};

// As `branches`, in a scope and with an end point of that name.
Stage mixed_block(const std::string& name, const std::vector<Layers>& chains);

// To 35 x 35 x 192.
Stage plain_stem();

// Table 1 of arXiv:1602.07261.
struct ReductionDepths {
  int k;
  int l;
  int m;
  int n;
};

// From 35 x 35 to 17 x 17: figure 7 of the same paper.
Stage reduction_a(ReductionDepths depths, const char* last_name = "Conv2d_1a_3x3");

// It starts by going from 17 x 17 to 5 x 5 x 128, and `rest` follows.
Head auxiliary_head(const std::string& from, const std::function<Layers(int classes)>& rest);

}  // namespace tic::inception
