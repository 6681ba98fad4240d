#include "tests/backends/cuda/double/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstring>
#include <new>
#include <utility>

#include "tests/backends/cuda/double/kernel_language.h"
#include "tests/backends/cuda/double/machine.h"

namespace cuda_double {
namespace {

// Arm ignores a pointer's top byte, so the tag fills the next one too.
constexpr uintptr_t kTag = uintptr_t{0xD5D5} << 48;
constexpr uintptr_t kAddressBits = (uintptr_t{1} << 48) - 1;
constexpr size_t kMallocAlignment = 256;

bool is_tagged(uintptr_t word) { return (word & ~kAddressBits) == kTag; }

std::byte* untagged(const void* pointer) {
  return std::bit_cast<std::byte*>(std::bit_cast<uintptr_t>(pointer) & kAddressBits);
}

// No size or pair of floats that a kernel takes looks like a mapped address.
bool is_host_address(uintptr_t word) {
  if (word < uintptr_t{1} << 40 || word > kAddressBits) return false;
  unsigned char is_resident = 0;
  return mincore(std::bit_cast<void*>(word - word % getpagesize()), 1, &is_resident) == 0;
}

Allocation* allocation_around(const std::byte* address) {
  auto after = machine().allocations.upper_bound(address);
  if (after == machine().allocations.begin()) return nullptr;
  auto& [start, allocation] = *--after;
  return address <= start + allocation.bytes ? &allocation : nullptr;
}

bool holds(const Allocation& allocation, const std::byte* address, size_t bytes) {
  return bytes <= allocation.bytes - (address - allocation.memory.get());
}

// Every float in it is NaN.
std::byte* allocate(size_t bytes, int gpu) {
  check_may_allocate();
  constexpr std::align_val_t kAlignment{kMallocAlignment};
  auto* start = static_cast<std::byte*>(operator new(bytes, kAlignment));
  std::memset(start, 0xFF, bytes);
  const auto release = [](std::byte* old) { operator delete(old, kAlignment); };
  machine().allocations[start] = {{start, release}, bytes, gpu};
  return start;
}

void release(const std::byte* start) {
  check_may_allocate();
  check_idle(current_gpu());
  rule(machine().allocations.erase(start) == 1, "what is freed was allocated");
}

size_t free_bytes() {
  return (machine().settings.memory_mib << 20) - machine().gpus.at(current_gpu()).used_bytes;
}

}  // namespace

std::byte* on_device(const void* pointer, size_t bytes, size_t alignment) {
  rule(is_tagged(std::bit_cast<uintptr_t>(pointer)), "a device gets no host pointer");
  std::byte* address = untagged(pointer);
  const Allocation* allocation = allocation_around(address);
  rule(allocation != nullptr, "a pointer's memory is not freed");
  rule(allocation->gpu == current_gpu(), "a pointer belongs to the current device");
  rule(holds(*allocation, address, bytes), "a pointer's memory is long enough");
  rule(std::bit_cast<uintptr_t>(address) % alignment == 0, "a pointer is aligned as declared");
  return address;
}

void check_use(const Use& use) {
  std::map<Use, int64_t>& uses = allocation_around(use.start)->uses;
  for (const auto& [other, time] : uses) {
    const bool overlap =
        use.start < other.start + other.bytes && other.start < use.start + use.bytes;
    if (!overlap || (!use.writes && !other.writes)) continue;
    rule(use.stream->clock[other.stream] >= time,
         "memory that is written serves one stream at a time");
  }
  uses[use] = ++use.stream->clock[use.stream];
}

void check_workspace(const void* pointer, size_t bytes, cudaStream_t user) {
  if (bytes > 0) check_use({on_device(pointer, bytes, kMallocAlignment), bytes, true, user});
}

void check_pinned(const void* pointer, size_t bytes) {
  const auto* address = static_cast<const std::byte*>(pointer);
  const Allocation* allocation = allocation_around(address);
  rule(allocation != nullptr && allocation->gpu == Allocation::kPinned &&
           holds(*allocation, address, bytes),
       "an asynchronous copy uses pinned memory");
}

void strip_tags(void* argument, size_t bytes) {
  const Lock held = lock();
  for (size_t offset = 0; offset < bytes; offset += sizeof(uintptr_t)) {
    void* cell = static_cast<std::byte*>(argument) + offset;
    uintptr_t word = 0;
    std::memcpy(&word, cell, sizeof(word));
    if (!is_tagged(word) && !is_host_address(word)) continue;
    word = std::bit_cast<uintptr_t>(on_device(std::bit_cast<void*>(word), 1));
    std::memcpy(cell, &word, sizeof(word));
  }
}

}  // namespace cuda_double

using namespace cuda_double;

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const Lock held = lock();
  *free = free_bytes();
  *total = machine().settings.memory_mib << 20;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  const Lock held = lock();
  if (bytes > free_bytes() || (bytes >> 20) >= machine().settings.malloc_fails_from_mib) {
    return cudaErrorMemoryAllocation;
  }
  *pointer = std::bit_cast<void*>(std::bit_cast<uintptr_t>(allocate(bytes, current_gpu())) | kTag);
  machine().gpus[current_gpu()].used_bytes += bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) {
  const Lock held = lock();
  const std::byte* start = on_device(pointer, 0);
  machine().gpus[current_gpu()].used_bytes -= allocation_around(start)->bytes;
  release(start);
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  const Lock held = lock();
  rule(flags == cudaHostAllocPortable, "memory is pinned for all devices");
  if (std::cmp_greater_equal(bytes, machine().settings.pinning_fails_from_bytes)) {
    return cudaErrorMemoryAllocation;
  }
  *pointer = allocate(bytes, Allocation::kPinned);
  return cudaSuccess;
}

// Since CUDA 11, ordinary memory is no error.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const Lock held = lock();
  const std::byte* address = untagged(pointer);
  const Allocation* allocation = allocation_around(address);
  *attributes = {};
  if (allocation != nullptr && holds(*allocation, address, 1)) {
    attributes->type =
        allocation->gpu == Allocation::kPinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
  }
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* pointer) {
  const Lock held = lock();
  release(static_cast<std::byte*>(pointer));
  return cudaSuccess;
}
