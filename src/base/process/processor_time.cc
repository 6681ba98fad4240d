#include "base/process/processor_time.h"

#include <ctime>

namespace tic {
namespace {

double seconds_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

}  // namespace

double processor_seconds_of_this_thread() { return seconds_of(CLOCK_THREAD_CPUTIME_ID); }
double processor_seconds_of_all_threads() { return seconds_of(CLOCK_PROCESS_CPUTIME_ID); }

}  // namespace tic
