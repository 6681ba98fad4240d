#pragma once

#include "base/image_size.h"
#include "io/checkpoints/checkpoint.h"

namespace tic {

// PyTorch's bicubic interpolation of [rows, columns, channels], with or without its antialiasing.
Tensor resize_positions(const Tensor& positions, Size grid, bool antialias);

// A transformer has a position for each patch. This resizes them, and their moving averages, to the
// patches of this image size, by the rule that the checkpoint records. Others stay as they are.
CheckpointReader with_positions_for(ImageSize size, const CheckpointReader& checkpoint);

}  // namespace tic
