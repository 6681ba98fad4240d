#include "runtime/kernel_timer.h"

namespace tic {

void KernelTimer::start() {
  waiter_.wait();
  stopwatch_.restart();
}

void KernelTimer::record(std::string_view op, const Signature& types, std::string_view library) {
  waiter_.wait();
  const double seconds = stopwatch_.seconds();
  times_.push_back({std::string(op), types, std::string(library), seconds});
  stopwatch_.restart();
}

}  // namespace tic
