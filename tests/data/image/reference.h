#pragma once

#include <string>

#include "data/image/image.h"
#include "tests/support/npy.h"
#include "tests/support/recorded.h"

// What TF-Slim, and Pillow with torchvision and timm, gave for the pictures in
// tests/fixtures/preprocessing.
namespace tic {

inline fs::path reference_file(const std::string& name) {
  return test_data("preprocessing") / name;
}

inline Json reference(const std::string& key) { return recorded("preprocessing/index.json", key); }

inline Json torch_reference(const std::string& key) {
  return recorded("preprocessing/torch.json", key);
}

inline Image reference_image(const std::string& npy_name) {
  const Tensor pixels = read_npy(reference_file(npy_name));
  const Shape& shape = pixels.shape();
  const auto levels = pixels.values<uint8_t>();
  return {{shape[0], shape[1]}, static_cast<int>(shape[2]), {levels.begin(), levels.end()}};
}

}  // namespace tic
