#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/files.h"
#include "base/tensor.h"
#include "base/text.h"

namespace tic {

// Reads what NumPy's save() writes for uint8 and float32: version 1.0, row-major, little-endian.
inline Tensor read_npy(const fs::path& path) {
  constexpr size_t kPreambleBytes = 10;  // The signature, the version, and the header's length.
  const std::string file = read_file(path);
  ensure(file.starts_with("\x93NUMPY\x01") && file.size() > kPreambleBytes, "a .npy file is read");
  uint16_t header_bytes = 0;
  std::memcpy(&header_bytes, &file[kPreambleBytes - 2], 2);

  // {'descr': '<f4', 'fortran_order': False, 'shape': (24, 24, 3), }
  const std::string header = file.substr(kPreambleBytes, header_bytes);
  TensorType type{header.find("'<f4'") != std::string::npos ? DType::kFloat32 : DType::kUint8};
  const size_t shape_start = header.find('(') + 1;
  const std::string shape = header.substr(shape_start, header.find(')') - shape_start);
  for (const std::string& length : split_list(shape)) type.shape.push_back(std::stoll(length));

  const std::string_view values = std::string_view(file).substr(kPreambleBytes + header_bytes);
  ensure(values.size() == type.bytes(), "a .npy file's values fill its shape");
  Tensor tensor = Tensor::zeros(type);
  std::memcpy(tensor.data(), values.data(), values.size());
  return tensor;
}

}  // namespace tic
