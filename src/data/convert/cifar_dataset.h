#pragma once

#include <memory>
#include <string>

#include "base/files.h"
#include "data/datasets/dataset.h"

namespace tic {

// The split train or test of CIFAR-10's batches in a folder, held in memory.
std::unique_ptr<Dataset> open_cifar_dataset(const fs::path& folder, const std::string& split);

}  // namespace tic
