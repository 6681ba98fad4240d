// The runtime's calls that find and describe devices.

#include <cstring>
#include <map>

#include "tests/backends/cuda/double/machine.h"

using namespace cuda_double;

namespace {

struct ErrorText {
  const char* name;
  const char* meaning;
};

ErrorText text_of(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation:
      return {"cudaErrorMemoryAllocation", "out of memory"};
    case cudaErrorLaunchFailure:
      return {"cudaErrorLaunchFailure", "unspecified launch failure"};
    case cudaErrorStreamCaptureUnjoined:
      return {"cudaErrorStreamCaptureUnjoined", "capturing stream has unjoined work"};
    default:
      return {"cudaErrorUnknown", "unknown error"};
  }
}

}  // namespace

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).meaning; }

cudaError_t cudaDriverGetVersion(int* version) {
  const Lock held = lock();
  const std::string& driver = machine().settings.driver;
  *version = driver == "old" ? 11040 : CUDART_VERSION;
  if (driver == "none") *version = 0;
  return cudaSuccess;
}

// Like the real one, it leaves the count unwritten when it fails.
cudaError_t cudaGetDeviceCount(int* count) {
  const Lock held = lock();
  const std::map<std::string, cudaError_t> statuses = {{"sound", cudaSuccess},
                                                       {"none", cudaErrorInsufficientDriver},
                                                       {"old", cudaErrorInsufficientDriver},
                                                       {"mismatch", cudaErrorSystemDriverMismatch},
                                                       {"stub", cudaErrorStubLibrary}};
  const cudaError_t status = statuses.at(machine().settings.driver);
  if (status != cudaSuccess) return status;
  if (machine().gpus.empty()) return cudaErrorNoDevice;
  *count = static_cast<int>(machine().gpus.size());
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int gpu) {
  const Lock held = lock();
  const GpuSpec& card = machine().card;
  *properties = {};
  // So that no log of a test can pass for one of a real GPU.
  ("double of " + std::string(card.name)).copy(properties->name, sizeof(properties->name) - 1);
  properties->major = card.major;
  properties->minor = card.minor;
  properties->multiProcessorCount = static_cast<int>(machine().settings.multiprocessors);
  properties->sharedMemPerBlockOptin = card.shared_kib << 10;
  properties->totalGlobalMem = machine().settings.memory_mib << 20;
  properties->pciBusID = machine().gpus.at(gpu).number;
  return cudaSuccess;
}

// Broken links are still reported, as on real machines.
cudaError_t cudaDeviceCanAccessPeer(int* can, int gpu, int peer) {
  const Lock held = lock();
  *can = gpu != peer && machine().settings.peers != 0 ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  const Lock held = lock();
  rule(machine().settings.peers != 0 && peer != current_gpu(), "only a peer's memory is mapped");
  const bool is_new = machine().gpus.at(current_gpu()).mapped_peers.insert(peer).second;
  return is_new ? cudaSuccess : cudaErrorPeerAccessAlreadyEnabled;
}

cudaError_t cudaSetDevice(int gpu) {
  const Lock held = lock();
  if (gpu < 0 || gpu >= machine().gpus.size()) return cudaErrorInvalidDevice;
  current_gpu() = gpu;
  return cudaSuccess;
}
