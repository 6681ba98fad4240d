#include "models/layers/network.h"

#include "graph/ops/image.h"

namespace tic {

Value Network::mixed(Value images) const {
  if (!training || !training->image_mixes) return images;
  return emit(MixPairs{}, {images, training->image_mixes});
}

}  // namespace tic
