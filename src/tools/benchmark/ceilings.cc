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
constexpr int kTriesOfASize = 2;
constexpr int kTriesOfTheLastSize = 8;

// One op on two operands, at a size that can grow.
struct Load {
  Op op;
  int64_t smallest_size;
  int64_t largest_size;
  Types (*operands)(int64_t size);
  double (*work)(int64_t size);  // In the ceiling's unit.
};

// The sides are no powers of two, whose rows would compete for the same lines of the cache.
Load matrix_product(Precision precision) {
  Load load{
      .op = Dense{},
      .smallest_size = 96,
      .largest_size = 6144,
      .operands =
          [](int64_t side) { return Types{floats({side, 1, 1, side}), floats({side, side})}; },
      .work = [](int64_t side) { return 2 * std::pow(side, 3); }};
  if (precision == Precision::kBfloat16) {
    load.op = DenseWeightGrad{};  // The one product that has no weights to round first.
    load.operands = [](int64_t side) { return Types(2, {DType::kBfloat16, {side, 1, 1, side}}); };
  }
  return load;
}

Load array_sum() {
  return {.op = Add{},
          .smallest_size = 1 << 16,
          .largest_size = 1 << 27,
          .operands = [](int64_t count) { return Types(2, floats({count})); },
          .work = [](int64_t count) { return 3.0 * sizeof(float) * count; }};
}

// On zeros a chip draws less power, and may then run faster than it can on a model.
Tensor random_operand(Device& device, const TensorType& type) {
  constexpr size_t kMostDrawn = 1 << 20;
  const auto bytes = [](size_t count) {
    return TensorType{DType::kUint8, {static_cast<int64_t>(count)}};
  };
  const Tensor drawn = Tensor::zeros(bytes(kMostDrawn));
  Random random(0);
  for (size_t at = 0; at < kMostDrawn; at += size_of(type.dtype)) {
    // A bfloat16 is the upper half of a float.
    const auto number = std::bit_cast<std::array<std::byte, sizeof(float)>>(random.uniform(-1, 1));
    std::copy(number.end() - size_of(type.dtype), number.end(), drawn.data() + at);
  }

  Tensor operand(type, device.allocate(type.bytes()));
  for (size_t done = 0; done < type.bytes(); done += kMostDrawn) {
    const TensorType piece = bytes(std::min(type.bytes() - done, kMostDrawn));
    device.upload(drawn.view(0, piece), operand.view(done, piece));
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

// Whatever else goes on can only slow a try down, so the fastest says the most about the device.
double fastest_run_secs(Program& program, DeviceWaiter& waiter, int tries, int runs_in_a_try) {
  double fastest = INFINITY;
  for (int attempt = 0; attempt < tries; ++attempt) {
    waiter.wait();
    const Stopwatch time;
    for (int run = 0; run < runs_in_a_try; ++run) program.run();
    waiter.wait();
    fastest = std::min(fastest, time.seconds() / runs_in_a_try);
  }
  return fastest;
}

bool leaves_room(const Types& operands, size_t free_bytes) {
  const size_t with_result = 3 * sizeof(float) * operands[0].elements();
  return with_result <= free_bytes / 2;
}

double best_rate(const Load& load, Device& device) {
  const size_t free_bytes = device.free_memory().bytes;
  DeviceWaiter waiter(device);
  for (int64_t size = load.smallest_size;; size *= 2) {
    Program program = compile(load.op, load.operands(size), device);
    const double seconds = fastest_run_secs(program, waiter, kTriesOfASize, 1);
    const bool can_grow =
        size < load.largest_size && leaves_room(load.operands(2 * size), free_bytes);
    if (seconds < kLongEnoughSecs && can_grow) continue;

    // A GPU is quick even at the largest size, so several runs share one wait.
    const auto runs = static_cast<int>(std::ceil(kLongEnoughSecs / seconds));
    return load.work(size) / fastest_run_secs(program, waiter, kTriesOfTheLastSize, runs);
  }
}

}  // namespace

Rates measure_ceilings(Device& device) {
  device.make_current();
  return {.flops = best_rate(matrix_product(device.precision()), device),
          .bytes = best_rate(array_sum(), device)};
}

}  // namespace tic
