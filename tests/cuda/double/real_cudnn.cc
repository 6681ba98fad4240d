#include "tests/cuda/double/real_cudnn.h"

#include <dlfcn.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <algorithm>
#include <array>

#include "tests/cuda/double/machine.h"

namespace cuda_double {
namespace {

cudnnBackendDescriptor_t describe(const Card& card) {
  const std::string json = cudnn_description(card);
  cudnnBackendDescriptor_t made = nullptr;
  TIC_REAL(cudnnBackendCreateDescriptor, CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR, &made);
  TIC_REAL(cudnnBackendSetAttribute, made, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
           CUDNN_TYPE_CHAR, json.size(), json.data());
  rule(TIC_REAL(cudnnBackendFinalize, made) == CUDNN_STATUS_SUCCESS,
       "cuDNN takes the card's description");
  return made;
}

}  // namespace

void* real_symbol(const char* name) {
  static void* const library = dlopen(TIC_CUDNN_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  rule(library != nullptr, "the real cuDNN opens");
  return dlsym(library, name);
}

void count_allocations([[maybe_unused]] bool counts) {
#ifdef __SANITIZE_ADDRESS__
  counts ? __lsan_enable() : __lsan_disable();
#endif
}

cudnnStatus_t set_card(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name) {
  static std::map<const Card*, cudnnBackendDescriptor_t> descriptions;
  cudnnBackendDescriptor_t& description = descriptions[&machine().card];
  if (description == nullptr) description = describe(machine().card);
  return TIC_REAL(cudnnBackendSetAttribute, descriptor, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
                  static_cast<const void*>(&description));
}

bool has_note(cudnnBackendDescriptor_t engine_config, cudnnBackendNumericalNote_t note) {
  cudnnBackendDescriptor_t engine = nullptr;
  int64_t count = 0;
  TIC_REAL(cudnnBackendCreateDescriptor, CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine);
  TIC_REAL(cudnnBackendGetAttribute, engine_config, CUDNN_ATTR_ENGINECFG_ENGINE,
           CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &count, static_cast<void*>(&engine));
  std::array<cudnnBackendNumericalNote_t, CUDNN_NUMERICAL_NOTE_TYPE_COUNT> notes{};
  TIC_REAL(cudnnBackendGetAttribute, engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
           CUDNN_TYPE_NUMERICAL_NOTE, notes.size(), &count, notes.data());
  TIC_REAL(cudnnBackendDestroyDescriptor, engine);
  return std::count(notes.begin(), notes.begin() + count, note) > 0;
}

}  // namespace cuda_double
