#pragma once

#include <bit>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// Numbers as TensorFlow's files hold them: little-endian, as they lie in memory.
namespace tic {

static_assert(std::endian::native == std::endian::little);

// The value at the start of `bytes`.
template <typename T>
T from_bytes(std::string_view bytes) {
  ensure(bytes.size() >= sizeof(T), "the bytes hold a whole value");
  T value;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof(T));
  return value;
}

template <typename T>
std::string to_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

// As many whole values as the bytes hold.
template <typename T>
std::vector<T> array_from_bytes(std::string_view bytes) {
  std::vector<T> array(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(array.data()), array.size() * sizeof(T));
  return array;
}

template <typename T>
std::string array_to_bytes(const std::vector<T>& array) {
  return {reinterpret_cast<const char*>(array.data()), array.size() * sizeof(T)};
}

}  // namespace tic
