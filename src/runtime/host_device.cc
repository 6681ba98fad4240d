#include "runtime/host_device.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <thread>
#include <vector>

#include "base/process/machine.h"
#include "base/text.h"

namespace tic {
namespace {

// A buffer this large is worth a thread to zero it, and a check of the free memory.
constexpr size_t kLarge = 8 << 20;

// Huge pages make the first touch several times faster. This is only advice, and may be refused.
void ask_for_huge_pages(std::byte* start, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  const size_t to_boundary = kHugePage - reinterpret_cast<uintptr_t>(start) % kHugePage;
  if (bytes > to_boundary) madvise(start + to_boundary, bytes - to_boundary, MADV_HUGEPAGE);
}

// A page's first touch is slow, above all in a virtual machine, so large buffers get every core.
void zero_in_parallel(std::byte* start, size_t bytes) {
  const size_t parts = bytes > kLarge ? std::min<size_t>(bytes / kLarge, available_cores()) : 1;
  const auto zero_part = [=](size_t part) {
    std::fill(start + bytes * part / parts, start + bytes * (part + 1) / parts, std::byte{0});
  };
  std::vector<std::jthread> helpers;
  for (size_t part = 1; part < parts; ++part) helpers.emplace_back(zero_part, part);
  zero_part(0);
}

class ImmediateDownload : public DelayedDownload {
 public:
  ImmediateDownload(Device& device, Tensors from) : device_(device), from_(std::move(from)) {}

  void start() override {
    copies_.clear();
    for (const Tensor& tensor : from_) copies_.push_back(copy_from(device_, tensor));
  }
  const Tensors& finish() override { return copies_; }

 private:
  Device& device_;
  Tensors from_;
  Tensors copies_;
};

}  // namespace

Kernel HostDevice::prepare(const Op& op, const Signature& types) {
  if (!kernels_.has(op)) fail("internal error: {} has no kernel for {}", description(), op.name());
  return kernels_.prepare(op, types);
}

FreeMemory HostDevice::free_memory() { return {.bytes = available_memory(), .is_ram = true}; }

// Linux overcommits memory, and kills the process that touches too much. So check first, and touch
// every page at once, one device at a time.
Buffer HostDevice::allocate(size_t bytes) {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  if (const size_t available = bytes > kLarge ? available_memory() : SIZE_MAX; bytes > available) {
    fail(
        "the model needs another {} of RAM, and {} are free. Lower --batch_size, --num_clones or "
        "the image size",
        format_bytes(bytes), format_bytes(available));
  }
  Buffer buffer = allocate_on_host(bytes);
  ask_for_huge_pages(buffer.get(), bytes);
  zero_in_parallel(buffer.get(), bytes);
  return buffer;
}

void HostDevice::copy(const Tensor& from, const Tensor& to) {
  ensure(from.type() == to.type(), "a copy keeps the type and shape");
  std::memcpy(to.data(), from.data(), from.type().bytes());
}

Device::Uploader HostDevice::prepare_uploads(Tensors to) {
  return [this, to = std::move(to)](const Tensors& on_host) {
    for (size_t k = 0; k < to.size(); ++k) upload(on_host.at(k), to[k]);
  };
}

std::unique_ptr<DelayedDownload> HostDevice::prepare_downloads(Tensors from) {
  return std::make_unique<ImmediateDownload>(*this, std::move(from));
}

}  // namespace tic
