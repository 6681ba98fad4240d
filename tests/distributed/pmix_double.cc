// Stands in for libpmix.so.2 under Open MPI 5's mpirun. It answers with TIC_BIND_TO and TIC_MAP_BY,
// and finds no launcher if they are unset.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

constexpr int kSuccess = 0;
constexpr int kUnreachable = -25;
constexpr int kNotFound = -46;
constexpr uint16_t kString = 3;
constexpr uint32_t kWholeJob = 0xFFFFFFFE;

struct Process {
  char job[256];
  uint32_t rank;
};

struct Value {
  uint16_t type;
  char* text;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int PMIx_Init(void* /*self*/, void* /*options*/, size_t /*count*/) {
  return std::getenv("TIC_BIND_TO") != nullptr ? kSuccess : kUnreachable;
}

extern "C" int PMIx_Get(const void* process, const char* key, const void* /*options*/,
                        size_t /*count*/, void** result) {
  const char* text = nullptr;
  if (std::string_view(key) == "pmix.bindto") text = std::getenv("TIC_BIND_TO");
  if (std::string_view(key) == "pmix.mapby") text = std::getenv("TIC_MAP_BY");
  if (text == nullptr || static_cast<const Process*>(process)->rank != kWholeJob) return kNotFound;
  auto* value = static_cast<Value*>(std::malloc(sizeof(Value)));
  *value = {kString, strdup(text)};
  *result = value;
  return kSuccess;
}

extern "C" int PMIx_Finalize(const void* /*options*/, size_t /*count*/) { return kSuccess; }
// NOLINTEND(readability-identifier-naming)
