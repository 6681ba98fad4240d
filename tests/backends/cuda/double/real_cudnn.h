#pragma once

#include <cudnn.h>

// The real cuDNN, which plans with no GPU.
namespace cuda_double {

void* real_symbol(const char* name);

// cuDNN keeps caches to the end, which are not for LeakSanitizer to report.
void count_allocations(bool counts);

class UncountedAllocations {
 public:
  UncountedAllocations() { count_allocations(false); }
  ~UncountedAllocations() { count_allocations(true); }
  UncountedAllocations(const UncountedAllocations&) = delete;
  UncountedAllocations& operator=(const UncountedAllocations&) = delete;
};

template <typename Function, typename... Arguments>
auto call_real(const char* name, Arguments... arguments) {
  const UncountedAllocations uncounted;
  return reinterpret_cast<Function*>(real_symbol(name))(arguments...);
}

#define TIC_REAL(function, ...) call_real<decltype(function)>(#function __VA_OPT__(, ) __VA_ARGS__)

// Tells the descriptor, under the attribute of that name, which GPU to plan for.
cudnnStatus_t set_card(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name);

// Of a finalized engine configuration.
int64_t engine_number(cudnnBackendDescriptor_t engine_config);
bool has_note(cudnnBackendDescriptor_t engine_config, cudnnBackendNumericalNote_t note);

}  // namespace cuda_double
