#pragma once

#include <string>

#include "base/files.h"
#include "base/tensor_type.h"

// MNIST's format: a big-endian header, then one array.
namespace tic {

struct IdxArray {
  Shape shape;         // No axis is empty, and each fits an int.
  std::string values;  // Unsigned bytes, row-major.
};

// The file may be gzipped, whatever its name.
IdxArray read_idx(const fs::path& path);

}  // namespace tic
