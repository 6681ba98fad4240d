#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/tensor_type.h"

namespace tic {

// Enough for any SIMD width, a cache line, and cuDNN's fastest engines.
constexpr size_t kAlignment = 64;

constexpr size_t align_up(size_t bytes) {
  return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

// Shared ownership of memory, on the host or on a device.
using Buffer = std::shared_ptr<std::byte>;

// Aligned, and not initialized.
Buffer allocate_on_host(size_t bytes);

// A dense array with no arithmetic. Copies share the memory, and const does not protect it.
class Tensor {
 public:
  Tensor() = default;
  Tensor(TensorType type, Buffer buffer) : type_(std::move(type)), buffer_(std::move(buffer)) {}

  // These three are on the host.
  static Tensor zeros(TensorType type);
  template <typename T>
  static Tensor of(Shape shape, const std::vector<T>& values);
  template <typename T>
  static Tensor scalar(T value) {
    return of<T>({}, {value});
  }

  const TensorType& type() const { return type_; }
  const Shape& shape() const { return type_.shape; }
  std::byte* data() const { return buffer_.get(); }

  // Only for tensors on the host.
  template <typename T>
  std::span<T> values() const {
    ensure(type_.dtype == dtype_of<T>(), "a tensor is read as its own element type");
    return {reinterpret_cast<T*>(data()), static_cast<size_t>(type_.elements())};
  }

  // A part of this tensor's memory, which it keeps alive.
  Tensor view(size_t byte_offset, TensorType type) const;

 private:
  TensorType type_;
  Buffer buffer_;
};

using Tensors = std::vector<Tensor>;
using NamedTensors = std::map<std::string, Tensor>;

template <typename T>
Tensor Tensor::of(Shape shape, const std::vector<T>& values) {
  Tensor tensor = zeros({dtype_of<T>(), std::move(shape)});
  ensure(tensor.type().elements() == values.size(), "the values fill the shape");
  std::ranges::copy(values, tensor.values<T>().begin());
  return tensor;
}

}  // namespace tic
