#include "kernels/cpu/parallel.h"

#include <omp.h>

#include <algorithm>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

namespace tic::kernels::cpu {
namespace {

void flush_denormals() {
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#elif defined(__aarch64__)
  constexpr uint64_t kFlushToZero = 1 << 24;
  uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  asm volatile("msr fpcr, %0" : : "r"(control | kFlushToZero));
#endif
}

}  // namespace

void use_workers(int count) {
  // oneDNN gives wrong sums, or hangs, if its team is smaller than it was promised.
  omp_set_dynamic(0);
  omp_set_max_active_levels(1);
  omp_set_num_threads(std::min(count, max_workers()));
#pragma omp parallel
  flush_denormals();
}

int max_workers() { return omp_get_thread_limit(); }

int worker_count() { return omp_get_max_threads(); }

int run_shares(int64_t items, int64_t values_per_item,
               const std::function<void(const Share&)>& work) {
  const int64_t worthwhile = std::min(items, items * values_per_item / kGrainSize);
  const int workers = static_cast<int>(std::clamp<int64_t>(worthwhile, 1, worker_count()));
  // Always the whole team or none: GNU OpenMP ends the threads that a smaller team leaves out.
#pragma omp parallel for schedule(static, 1) if (workers > 1)
  for (int worker = 0; worker < workers; ++worker) {
    work({worker, items * worker / workers, items * (worker + 1) / workers});
  }
  return workers;
}

}  // namespace tic::kernels::cpu
