#pragma once

#include "data/convert/collection.h"

namespace tic {

// ILSVRC 2012, from --source or else --dataset_dir, in any layout of docs/imagenet.md. As in Slim,
// label 0 is an unused background, and the others follow the order of the WordNet ids.
Collection read_imagenet(const ReadContext& context);

}  // namespace tic
