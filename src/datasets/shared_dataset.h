#pragma once

#include <memory>

#include "datasets/dataset.h"

namespace tic {

// The same examples, in a dataset whose share() is not null.
std::unique_ptr<Dataset> shareable(std::unique_ptr<Dataset> dataset);

// Likewise, to be decoded to three channels.
std::unique_ptr<Dataset> in_colour(std::unique_ptr<Dataset> dataset);

// Likewise, with its one label for each of so many heads.
std::unique_ptr<Dataset> for_heads(std::unique_ptr<Dataset> dataset, size_t heads);

}  // namespace tic
