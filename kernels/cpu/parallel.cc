#include "kernels/cpu/parallel.h"

#include <omp.h>

#include <algorithm>
#include <optional>

#include "kernels/cpu/team.h"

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

void set_up_thread() {
  flush_denormals();
  omp_set_num_threads(1);  // For oneDNN, which each worker calls on its own share.
}

thread_local std::optional<Team> team;

}  // namespace

void use_workers(int count) {
  set_up_thread();
  if (count != worker_count()) team.emplace(count, set_up_thread);
}

int max_workers() { return omp_get_thread_limit(); }

int worker_count() { return team ? team->size() : 1; }

int run_shares(int64_t items, int64_t values_per_item,
               const std::function<void(const Share&)>& work) {
  const int64_t worthwhile = std::min(items, items * values_per_item / kGrainSize);
  const int workers = static_cast<int>(std::clamp<int64_t>(worthwhile, 1, worker_count()));
  const auto do_share = [&](int worker) {
    work({worker, items * worker / workers, items * (worker + 1) / workers});
  };
  if (workers > 1) {
    team->run(workers, std::cref(do_share));
  } else {
    do_share(0);
  }
  return workers;
}

}  // namespace tic::kernels::cpu
