#include "tests/backends/cuda/double/fiber.h"

#include <boost/context/protected_fixedsize_stack.hpp>

#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace cuda_double {
namespace {

// ASan must be told of each change of stack.
#ifdef __SANITIZE_ADDRESS__
constexpr auto kStartSwitch = __sanitizer_start_switch_fiber;
constexpr auto kFinishSwitch = __sanitizer_finish_switch_fiber;
#else
constexpr auto kStartSwitch = [](auto...) {};
constexpr auto kFinishSwitch = [](auto...) {};
#endif

}  // namespace

Fiber::Fiber() {
  boost::context::protected_fixedsize_stack allocator(128 << 10);
  stack_ = allocator.allocate();
  const auto serve = [this](boost::context::fiber&& caller) -> boost::context::fiber {
    caller_ = std::move(caller);
    note_arrival(nullptr);
    for (;;) {
      (*body_)();
      body_ = nullptr;
      yield();
    }
  };
  self_ = {std::allocator_arg, boost::context::preallocated(stack_.sp, stack_.size, stack_),
           allocator, serve};
}

bool Fiber::run(const std::function<void()>& body) {
  body_ = &body;
  void* fake_stack = nullptr;
  kStartSwitch(&fake_stack, static_cast<std::byte*>(stack_.sp) - stack_.size, stack_.size);
  self_ = std::move(self_).resume();
  kFinishSwitch(fake_stack, nullptr, nullptr);
  return body_ == nullptr;
}

void Fiber::yield() {
  void* fake_stack = nullptr;
  kStartSwitch(&fake_stack, caller_stack_, caller_stack_bytes_);
  caller_ = std::move(caller_).resume();
  note_arrival(fake_stack);
}

void Fiber::note_arrival(void* fake_stack) {
  kFinishSwitch(fake_stack, &caller_stack_, &caller_stack_bytes_);
}

}  // namespace cuda_double
