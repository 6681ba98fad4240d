#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>
#include <string>
#include <vector>

#include "backends/cpu/cpu_device.h"
#include "backends/reference/reference_device.h"
#include "backends/selftest/interpreter.h"
#include "base/random.h"
#include "graph/ops/window.h"
#include "kernels/cpu/elementwise.h"
#include "tests/support/tensors.h"

namespace tic {

// A test of the tuned kernels with one of this machine's SIMD targets.
class OnEachTarget : public testing::TestWithParam<int64_t> {
 public:
  static auto targets() { return testing::ValuesIn(hwy::SupportedAndGeneratedTargets()); }
  static std::string name(const testing::TestParamInfo<int64_t>& info) {
    return hwy::TargetName(info.param);
  }

 protected:
  void SetUp() override {
    hwy::SetSupportedTargetsForTest(GetParam());
    ASSERT_STREQ(kernels::cpu::simd_target(), hwy::TargetName(GetParam()));
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

// Returns the reference's first output. Three threads make for uneven shares.
inline Tensor expect_matches_reference(const Op& op, const Tensors& inputs,
                                       const std::vector<int>& thread_counts = {1, 3}) {
  const auto numbered = [](const Tensors& tensors) {
    NamedTensors named;
    for (const Tensor& tensor : tensors) named[fmt::format("output {}", named.size())] = tensor;
    return named;
  };
  ReferenceDevice reference;
  const Tensors expected = run_op(reference, op, inputs);
  for (const int threads : thread_counts) {
    SCOPED_TRACE(fmt::format("{} on {} threads", op.name(), threads));
    CpuDevice cpu(threads);
    expect_close(numbered(run_op(cpu, op, inputs)), numbered(expected), 1e-5);
  }
  return expected[0];
}

// A window and images that it fits, of odd sizes more often than not.
struct WindowCase {
  Window window;
  Shape images;

  std::string describe() const {
    constexpr const char* kPaddingNames[] = {"SAME", "VALID", "centred"};
    return fmt::format("{}x{} stride {} {} on {}", window.size.height, window.size.width,
                       window.stride, kPaddingNames[static_cast<int>(window.padding)],
                       to_string(images));
  }
};

inline WindowCase random_window_case(uint64_t seed, int64_t max_channels) {
  Random random(derive_key(seed, "window"));
  const Window window{.size = {1 + random.below(5), 1 + random.below(5)},
                      .stride = static_cast<int>(1 + random.below(3)),
                      .padding = static_cast<Padding>(random.below(3))};
  const Size least = window.padding == kValid ? window.size : Size{1, 1};
  return {window,
          {1 + random.below(4), least.height + random.below(14), least.width + random.below(14),
           1 + random.below(max_channels)}};
}

}  // namespace tic
