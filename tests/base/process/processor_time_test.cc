#include "base/process/processor_time.h"

#include <gtest/gtest.h>

#include <thread>

namespace tic {
namespace {

TEST(ProcessorTime, OfAnotherThreadCountsForTheProcessAlone) {
  constexpr double kWork = 0.02;
  const double before = processor_seconds_of_all_threads();
  std::thread([] {
    while (processor_seconds_of_this_thread() < kWork) std::this_thread::yield();
  }).join();
  const double own = processor_seconds_of_this_thread();
  EXPECT_GE(processor_seconds_of_all_threads(), before + kWork);
  EXPECT_GE(processor_seconds_of_all_threads(), own + kWork);
}

}  // namespace
}  // namespace tic
