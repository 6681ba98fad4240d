#include "distributed/job_placement.h"

#include <dlfcn.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace tic {
namespace {

// From the PMIx Standard's ABI. The library is opened and not linked, because it must be the one
// that this MPI uses, which is often a private copy.
constexpr const char* kPmixLibrary = "libpmix.so.2";
constexpr int kPmixSuccess = 0;
constexpr uint16_t kPmixString = 3;
constexpr uint32_t kPmixWholeJob = UINT32_MAX - 1;

struct PmixProcess {
  std::array<char, 256> job;
  uint32_t rank;
};

// The start of a pmix_value_t.
struct PmixValue {
  uint16_t type;
  char* text;
};

using PmixInit = int(PmixProcess* self, void* options, size_t count);
using PmixGet = int(const PmixProcess* process, const char* key, const void* options, size_t count,
                    PmixValue** value);
using PmixFinalize = int(const void* options, size_t count);

std::optional<std::string> text_of_job(PmixGet* get, PmixProcess process, const char* key) {
  process.rank = kPmixWholeJob;
  PmixValue* value = nullptr;
  if (get(&process, key, nullptr, 0, &value) != kPmixSuccess) return std::nullopt;
  std::optional<std::string> text;
  if (value->type == kPmixString && value->text != nullptr) {
    text = value->text;
    std::free(value->text);
  }
  std::free(value);
  return text;
}

}  // namespace

std::optional<JobPlacement> ask_for_job_placement() {
  void* library = dlopen(kPmixLibrary, RTLD_NOW | RTLD_GLOBAL);  // Its plug-ins call back into it.
  if (library == nullptr) return std::nullopt;
  auto* init = reinterpret_cast<PmixInit*>(dlsym(library, "PMIx_Init"));
  auto* get = reinterpret_cast<PmixGet*>(dlsym(library, "PMIx_Get"));
  auto* finalize = reinterpret_cast<PmixFinalize*>(dlsym(library, "PMIx_Finalize"));
  if (init == nullptr || get == nullptr || finalize == nullptr) return std::nullopt;

  // PMIx counts its users, so this leaves MPI's connection open.
  PmixProcess self{};
  if (init(&self, nullptr, 0) != kPmixSuccess) return std::nullopt;
  const std::optional<std::string> bind_to = text_of_job(get, self, "pmix.bindto");
  const std::optional<std::string> map_by = text_of_job(get, self, "pmix.mapby");
  finalize(nullptr, 0);
  if (!bind_to || !map_by) return std::nullopt;
  return JobPlacement{*bind_to, *map_by};
}

}  // namespace tic
