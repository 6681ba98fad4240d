#include "tests/backends/cuda/double/real_cudnn.h"

#include <dlfcn.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <algorithm>
#include <string>
#include <vector>

#include "tests/backends/cuda/double/machine.h"

namespace cuda_double {
namespace {

cudnnBackendDescriptor_t describe(const GpuSpec& card) {
  const std::string json = cudnn_description(card);
  cudnnBackendDescriptor_t made = nullptr;
  TIC_REAL(cudnnBackendCreateDescriptor, CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR, &made);
  TIC_REAL(cudnnBackendSetAttribute, made, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
           CUDNN_TYPE_CHAR, json.size(), json.data());
  rule(TIC_REAL(cudnnBackendFinalize, made) == CUDNN_STATUS_SUCCESS,
       "cuDNN takes the card's description");
  return made;
}

template <typename T>
std::vector<T> engine_attribute(cudnnBackendDescriptor_t engine_config,
                                cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                                int64_t max_count) {
  cudnnBackendDescriptor_t engine = nullptr;
  int64_t count = 0;
  TIC_REAL(cudnnBackendCreateDescriptor, CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine);
  TIC_REAL(cudnnBackendGetAttribute, engine_config, CUDNN_ATTR_ENGINECFG_ENGINE,
           CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &count, static_cast<void*>(&engine));
  std::vector<T> values(max_count);
  TIC_REAL(cudnnBackendGetAttribute, engine, name, type, max_count, &count, values.data());
  TIC_REAL(cudnnBackendDestroyDescriptor, engine);
  values.resize(count);
  return values;
}

}  // namespace

void* real_symbol(const char* name) {
  static void* const library = dlopen(TIC_CUDNN_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  // cuDNN opens and closes this for each convolution, which takes most of the time of planning.
  [[maybe_unused]] static void* const nvrtc = dlopen(
      ("libnvrtc.so." + std::to_string(CUDART_VERSION / 1000)).c_str(), RTLD_NOW | RTLD_LOCAL);
  rule(library != nullptr, "the real cuDNN opens");
  return dlsym(library, name);
}

void count_allocations([[maybe_unused]] bool counts) {
#ifdef __SANITIZE_ADDRESS__
  counts ? __lsan_enable() : __lsan_disable();
#endif
}

cudnnStatus_t set_card(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name) {
  static std::map<const GpuSpec*, cudnnBackendDescriptor_t> descriptions;
  cudnnBackendDescriptor_t& description = descriptions[&machine().card];
  if (description == nullptr) description = describe(machine().card);
  return TIC_REAL(cudnnBackendSetAttribute, descriptor, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
                  static_cast<const void*>(&description));
}

int64_t engine_number(cudnnBackendDescriptor_t engine_config) {
  return engine_attribute<int64_t>(engine_config, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, CUDNN_TYPE_INT64,
                                   1)
      .at(0);
}

bool has_note(cudnnBackendDescriptor_t engine_config, cudnnBackendNumericalNote_t note) {
  const auto notes = engine_attribute<cudnnBackendNumericalNote_t>(
      engine_config, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
      CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
  return std::ranges::count(notes, note) > 0;
}

}  // namespace cuda_double
