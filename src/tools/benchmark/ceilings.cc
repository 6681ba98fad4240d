#include "tools/benchmark/ceilings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/random.h"
#include "base/stopwatch.h"
#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "runtime/kernel_timer.h"
#include "runtime/program.h"

namespace tic {
namespace {

// A kernel that takes this long has outgrown the caches, and the cost of its launch.
constexpr double kLongEnoughSecs = 0.01;
constexpr int kTrialsPerSize = 2;
constexpr int kTrialsOfLastSize = 8;

// One op on two operands, at a size that can grow.
struct Microbenchmark {
  Op op;
  int64_t min_size;
  int64_t max_size;
  Types (*operands)(int64_t size);
  double (*work)(int64_t size);  // In the ceiling's unit.
};

// The sides are no powers of two, whose rows would compete for the same lines of the cache.
Microbenchmark matrix_product(Precision precision, bool on_cpu) {
  Microbenchmark benchmark{
      .op = Dense{},
      .min_size = 96,
      .max_size = 6144,
      .operands =
          [](int64_t side) { return Types{floats({side, 1, 1, side}), floats({side, side})}; },
      .work = [](int64_t side) { return 2 * std::pow(side, 3); }};
  if (precision == Precision::kBfloat16) {
    benchmark.op = DenseWeightGrad{};  // The one product that has no weights to round first.
    benchmark.operands = [](int64_t side) {
      return Types(2, {DType::kBfloat16, {side, 1, 1, side}});
    };
  }
  if (precision == Precision::kBfloat16 && on_cpu) {
    benchmark.op = ConvWeightGrad{{.size = {1, 1}}};  // Its fully connected layers are in fp32.
    benchmark.operands = [](int64_t side) {
      return Types(2, {DType::kBfloat16, {1, 1, side, side}});
    };
  }
  return benchmark;
}

Microbenchmark array_sum() {
  return {.op = Add{},
          .min_size = 1 << 16,
          .max_size = 1 << 27,
          .operands = [](int64_t count) { return Types(2, floats({count})); },
          .work = [](int64_t count) { return 3.0 * sizeof(float) * count; }};
}

// On zeros a chip draws less power, and may then run faster than it can on a model.
Tensor random_operand(Device& device, const TensorType& type) {
  constexpr size_t kRandomBytes = 1 << 20;
  const auto bytes = [](size_t count) {
    return TensorType{DType::kUint8, {static_cast<int64_t>(count)}};
  };
  const Tensor drawn = Tensor::zeros(bytes(kRandomBytes));
  Random random(0);
  for (size_t at = 0; at < kRandomBytes; at += size_of(type.dtype)) {
    // A bfloat16 is the upper half of a float.
    const auto number = std::bit_cast<std::array<std::byte, sizeof(float)>>(random.uniform(-1, 1));
    std::copy(number.end() - size_of(type.dtype), number.end(), drawn.data() + at);
  }

  Tensor operand(type, device.allocate(type.bytes()));
  for (size_t done = 0; done < type.bytes(); done += kRandomBytes) {
    const TensorType chunk = bytes(std::min(type.bytes() - done, kRandomBytes));
    device.upload(drawn.view(0, chunk), operand.view(done, chunk));
  }
  return operand;
}

Program compile(const Op& op, const Types& operands, Device& device) {
  Graph graph;
  const Value result =
      emit(op, {graph.variable("a", operands[0]), graph.variable("b", operands[1])});
  graph.assign("result", result);
  return {graph,
          device,
          {{"a", random_operand(device, operands[0])},
           {"b", random_operand(device, operands[1])},
           {"result", Tensor(result.type(), device.allocate(result.type().bytes()))}}};
}

// Interference can only slow a trial down, so the fastest trial is the best estimate.
double fastest_run_secs(Program& program, DeviceWaiter& waiter, int trials, int runs_per_trial) {
  double fastest = INFINITY;
  for (int trial = 0; trial < trials; ++trial) {
    waiter.wait();
    const Stopwatch time;
    for (int run = 0; run < runs_per_trial; ++run) program.run();
    waiter.wait();
    fastest = std::min(fastest, time.seconds() / runs_per_trial);
  }
  return fastest;
}

bool fits_in_memory(const Types& operands, size_t free_bytes) {
  const size_t with_result = 3 * sizeof(float) * operands[0].elements();
  return with_result <= free_bytes / 2;
}

double best_rate(const Microbenchmark& benchmark, Device& device) {
  const size_t free_bytes = device.free_memory().bytes;
  DeviceWaiter waiter(device);
  for (int64_t size = benchmark.min_size;; size *= 2) {
    Program program = compile(benchmark.op, benchmark.operands(size), device);
    const double seconds = fastest_run_secs(program, waiter, kTrialsPerSize, 1);
    const bool can_grow =
        size < benchmark.max_size && fits_in_memory(benchmark.operands(2 * size), free_bytes);
    if (seconds < kLongEnoughSecs && can_grow) continue;

    // A GPU is quick even at the largest size, so several runs share one wait.
    const auto runs = static_cast<int>(std::ceil(kLongEnoughSecs / seconds));
    return benchmark.work(size) / fastest_run_secs(program, waiter, kTrialsOfLastSize, runs);
  }
}

}  // namespace

Rates measure_ceilings(Device& device) {
  device.make_current();
  return {
      .flops = best_rate(matrix_product(device.precision(), device.free_memory().is_ram), device),
      .bytes = best_rate(array_sum(), device)};
}

}  // namespace tic
