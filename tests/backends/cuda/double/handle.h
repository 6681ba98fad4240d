#pragma once

#include <atomic>

#include "tests/backends/cuda/double/machine.h"

namespace cuda_double {

// What cuDNN's and cuBLAS's handles have in common.
struct Handle {
  int gpu = current_gpu();
  cudaStream_t stream = nullptr;
  std::atomic<int> users = 0;
};

// Holds the lock for one call on a handle. It counts itself in first, or it would meet nobody.
class HandleCall {
 public:
  explicit HandleCall(Handle& handle) : handle_(handle) {
    rule(++handle_.users == 1, "one thread at a time uses a handle");
    held_ = lock();
    rule(handle_.gpu == current_gpu(), "a handle belongs to the current device");
  }
  ~HandleCall() { --handle_.users; }
  HandleCall(const HandleCall&) = delete;
  HandleCall& operator=(const HandleCall&) = delete;

 private:
  Handle& handle_;
  Lock held_;
};

// Handles are listed, so that one that is left behind on purpose is no leak.
template <typename T>
std::list<T>& all_handles() {
  static auto* const handles = new std::list<T>;
  return *handles;
}

template <typename T>
T* create_handle() {
  const Lock held = lock();
  return &all_handles<T>().emplace_back();
}

template <typename T>
void destroy_handle(T* handle) {
  const Lock held = lock();
  check_idle(handle->gpu);
  all_handles<T>().remove_if([&](const T& other) { return &other == handle; });
}

}  // namespace cuda_double
