#pragma once

#include <boost/context/fiber.hpp>

#include <cstddef>
#include <functional>

namespace cuda_double {

// A stack on which one thread of a kernel runs, and can be set aside at a barrier. It is used again
// and again, and never destroyed.
class Fiber {
 public:
  Fiber();
  ~Fiber() = delete;

  // Starts the body, or goes on with it. Returns whether it ended, rather than yielded.
  bool run(const std::function<void()>& body);
  void yield();

 private:
  void note_arrival(void* fake_stack);

  boost::context::stack_context stack_;
  boost::context::fiber self_;
  boost::context::fiber caller_;
  const void* caller_stack_ = nullptr;
  size_t caller_stack_bytes_ = 0;
  const std::function<void()>* body_ = nullptr;
};

}  // namespace cuda_double
