#pragma once

#include <cudnn.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "backends/cuda/errors.h"

namespace tic::cuda {

constexpr auto type_of(int64_t /*value*/) { return CUDNN_TYPE_INT64; }
constexpr auto type_of(char /*value*/) { return CUDNN_TYPE_CHAR; }
constexpr auto type_of(float /*value*/) { return CUDNN_TYPE_FLOAT; }
constexpr auto type_of(void* /*value*/) { return CUDNN_TYPE_VOID_PTR; }
constexpr auto type_of(cudnnHandle_t /*value*/) { return CUDNN_TYPE_HANDLE; }
constexpr auto type_of(cudnnDataType_t /*value*/) { return CUDNN_TYPE_DATA_TYPE; }
constexpr auto type_of(cudnnConvolutionMode_t /*value*/) { return CUDNN_TYPE_CONVOLUTION_MODE; }
constexpr auto type_of(cudnnBackendHeurMode_t /*value*/) { return CUDNN_TYPE_HEUR_MODE; }
constexpr auto type_of(cudnnBackendNumericalNote_t /*value*/) { return CUDNN_TYPE_NUMERICAL_NOTE; }
constexpr auto type_of(cudnnBackendBehaviorNote_t /*value*/) { return CUDNN_TYPE_BEHAVIOR_NOTE; }

// An object of cuDNN's graph API: it is given attributes, finalized, and then only read. Copies
// share it, and it keeps alive those that it refers to.
class Descriptor {
 public:
  using Name = cudnnBackendAttributeName_t;

  explicit Descriptor(cudnnBackendDescriptorType_t type);

  cudnnBackendDescriptor_t handle() const { return state_->handle; }

  template <typename T>
  Descriptor& set_all(Name name, const std::vector<T>& values) {
    check(cudnnBackendSetAttribute(handle(), name, type_of(T{}), values.size(),
                                   static_cast<const void*>(values.data())));
    return *this;
  }
  template <typename T>
  Descriptor& set(Name name, T value) {
    return set_all(name, std::vector{value});
  }
  Descriptor& set(Name name, const Descriptor& other);
  Descriptor& finalize();

  template <typename T>
  std::vector<T> get(Name name, int64_t max_count = 1) const {
    std::vector<T> values(max_count);
    values.resize(read(name, type_of(T{}), max_count, values.data()));
    return values;
  }
  std::vector<Descriptor> get_all(Name name, cudnnBackendDescriptorType_t type) const;
  Descriptor get_one(Name name, cudnnBackendDescriptorType_t type) const;

 private:
  struct State {
    ~State() { cudnnBackendDestroyDescriptor(handle); }

    cudnnBackendDescriptor_t handle = nullptr;
    std::vector<std::shared_ptr<State>> referred;
  };

  // Returns how many values there are.
  int64_t read(Name name, cudnnBackendAttributeType_t type, int64_t max_count, void* values) const;
  std::vector<Descriptor> get_first(Name name, cudnnBackendDescriptorType_t type,
                                    int64_t count) const;

  std::shared_ptr<State> state_;
};

}  // namespace tic::cuda
