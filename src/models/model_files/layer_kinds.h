#pragma once

#include <vector>

#include "models/model_files/layer_list.h"

namespace tic {

std::vector<LayerKind> single_layers();  // conv, max_pool and their like.
std::vector<LayerKind> layer_groups();   // Those that hold other layers.

}  // namespace tic
