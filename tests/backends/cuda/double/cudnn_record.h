#pragma once

#include <cudnn.h>

#include <cstring>
#include <map>
#include <memory>
#include <vector>

#include "tests/backends/cuda/double/machine.h"

namespace cuda_double {

// All that one of cuDNN's descriptors was told.
struct Record {
  using Name = cudnnBackendAttributeName_t;

  cudnnBackendDescriptorType_t type;
  cudnnBackendDescriptor_t real = nullptr;
  std::map<Name, std::vector<std::byte>> values;
  std::map<Name, std::shared_ptr<Record>> parts;
  std::shared_ptr<Record> graph;  // Of an engine configuration or a plan.
  int gpu = -1;                   // Of the handle that a graph or a plan was given.
  int64_t plans_asked_for = 0;    // Of a graph.

  // Of a plan.
  int64_t ordinal = 0;  // Among those of its graph.
  int64_t engine = 0;
  bool refuses_to_run = false;
  bool uses_tensor_cores = false;
  bool sums_in_any_order = false;

  template <typename T = int64_t>
  std::vector<T> get(Name name) const {
    const std::vector<std::byte>& bytes = values.at(name);
    std::vector<T> numbers(bytes.size() / sizeof(T));
    std::memcpy(static_cast<void*>(numbers.data()), bytes.data(), bytes.size());
    return numbers;
  }
};

// Checks the pointers, and puts the plan's convolution on the stream.
void execute(const Record& plan, const Record& variant_pack, cudaStream_t stream);

}  // namespace cuda_double
