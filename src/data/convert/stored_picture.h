#pragma once

#include <string>

#include "base/tensor_type.h"
#include "data/convert/options.h"
#include "data/datasets/dataset.h"

namespace tic {

// A picture as a record holds it: upright, and a PNG or a JPEG of gray or RGB, which every version
// of TensorFlow decodes.
struct StoredPicture {
  std::string bytes;
  Size size;
  bool is_jpeg = false;
};

// Decodes all of it, and so fails for a bad one, with no word of where it is. The file's own bytes
// are kept wherever they will do. Otherwise a JPEG stays one, and all else becomes a lossless PNG,
// unless `only_jpeg`.
StoredPicture store_picture(const EncodedExample& example, int channels,
                            const PictureOptions& options, bool only_jpeg);

}  // namespace tic
