#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"

// CIFAR-10's batches of pictures.
namespace tic {

constexpr int kCifarSide = 32;
constexpr int kCifarPictureBytes = kCifarSide * kCifarSide * 3;

struct CifarBatch {
  std::vector<uint8_t> labels;
  std::string pixels;  // [picture, height, width, RGB]
};

// A file of the binary version if it ends in .bin, and otherwise of the Python version. Its pickle
// is only scanned, never executed.
CifarBatch read_cifar_batch(const fs::path& file);

}  // namespace tic
