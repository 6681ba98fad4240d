// Runs a kernel on the host, a block at a time. Each thread goes as far as it can before the next
// one starts, so a missing barrier gives wrong numbers in one order or in the other.

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "tests/backends/cuda/double/fiber.h"
#include "tests/backends/cuda/double/kernel_language.h"
#include "tests/backends/cuda/double/machine.h"

namespace cuda_double {
namespace {

constexpr size_t kMostThreads = 1024;

std::array<Fiber*, kMostThreads> fibers{};
Fiber* running_fiber = nullptr;
std::byte* shared = nullptr;

uint64_t volume(dim3 size) { return uint64_t{size.x} * size.y * size.z; }

bool is_within(dim3 size, dim3 limit) {
  return volume(size) > 0 && size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

std::vector<uint3> indices_in(dim3 size) {
  std::vector<uint3> indices;
  for (unsigned z = 0; z < size.z; ++z) {
    for (unsigned y = 0; y < size.y; ++y) {
      for (unsigned x = 0; x < size.x; ++x) indices.push_back({x, y, z});
    }
  }
  if (machine().settings.reverse != 0) std::ranges::reverse(indices);
  return indices;
}

int& shared_limit_of(const void* kernel) {
  constexpr int kWithoutAsking = 48 << 10;
  return machine()
      .gpus.at(current_gpu())
      .shared_limits.try_emplace(kernel, kWithoutAsking)
      .first->second;
}

void run_block(const std::vector<uint3>& threads, const std::function<void()>& body) {
  for (const uint3 thread : threads) {
    threadIdx = thread;
    body();
  }
}

// Shared memory has its exact size, for ASan, and every float in it starts as NaN.
void run_block_with_barriers(const std::vector<uint3>& threads, size_t shared_bytes,
                             const std::function<void()>& body) {
  std::vector<std::byte> memory(shared_bytes, std::byte{0xFF});
  shared = memory.data();
  for (size_t ended = 0; ended == 0;) {
    for (size_t k = 0; k < threads.size(); ++k) {
      if (fibers[k] == nullptr) fibers[k] = new Fiber;
      threadIdx = threads[k];
      running_fiber = fibers[k];
      if (running_fiber->run(body)) ++ended;
    }
    rule(ended == 0 || ended == threads.size(), "all threads of a block reach each barrier");
  }
  running_fiber = nullptr;
  shared = nullptr;
}

void run_grid(const Launch& launch, const std::function<void()>& body) {
  gridDim = launch.blocks;
  blockDim = launch.threads;
  const std::vector<uint3> threads = indices_in(launch.threads);
  for (const uint3 block : indices_in(launch.blocks)) {
    blockIdx = block;
    if (launch.shared_bytes == 0) {
      run_block(threads, body);
    } else {
      run_block_with_barriers(threads, launch.shared_bytes, body);
    }
  }
}

}  // namespace

cudaError_t launch(const Launch& launch, std::function<void()> thread_body) {
  const Lock held = lock();
  rule(is_within(launch.blocks, {INT32_MAX, 65535, 65535}) &&
           is_within(launch.threads, {1024, 1024, 64}) && volume(launch.threads) <= kMostThreads &&
           std::cmp_less_equal(launch.shared_bytes, shared_limit_of(launch.kernel)),
       "a launch is within CUDA's limits");
  if (is_faulty(current_gpu(), &Settings::not_built_for_after))
    return cudaErrorNoKernelImageForDevice;
  machine().grid_sizes.insert(std::max(launch.blocks.x, launch.blocks.y));
  enqueue(launch.stream, "kernel",
          [launch, body = std::move(thread_body)] { run_grid(launch, body); });
  return status_of(current_gpu());
}

void wait_at_barrier() {
  rule(running_fiber != nullptr, "only a kernel with shared memory has barriers");
  running_fiber->yield();
}

void* block_memory() { return shared; }

}  // namespace cuda_double

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  using namespace cuda_double;
  const Lock held = lock();
  *attributes = {};
  attributes->ptxVersion = 10 * machine().card.major + machine().card.minor;
  attributes->maxDynamicSharedSizeBytes = shared_limit_of(kernel);
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute which, int value) {
  using namespace cuda_double;
  const Lock held = lock();
  rule(which == cudaFuncAttributeMaxDynamicSharedMemorySize && value <= machine().card.shared_kib
                                                                            << 10,
       "a kernel asks for no more shared memory than the GPU has");
  shared_limit_of(kernel) = value;
  return cudaSuccess;
}
