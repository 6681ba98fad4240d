#pragma once

#include <cstdio>
#include <cstdlib>

namespace cuda_double {

// It aborts, so that the code under test cannot catch it and carry on.
[[noreturn]] inline void break_rule(const char* expectation) {
  std::fprintf(stderr, "CUDA double: broken rule: %s\n", expectation);
  std::abort();
}

inline void rule(bool holds, const char* expectation) {
  if (!holds) break_rule(expectation);
}

}  // namespace cuda_double
