#pragma once

#include <string>

#include "data/datasets/dataset.h"

namespace tic {

// A small copy of the whole picture, as a data: URL. Fails as decoding does.
std::string thumbnail_url(const EncodedExample& example, int channels);

}  // namespace tic
