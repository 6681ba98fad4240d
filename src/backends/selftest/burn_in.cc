#include "backends/selftest/burn_in.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/process/thread_team.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "runtime/program.h"

namespace tic {
namespace {

constexpr int kProductsPerRound = 16;

Tensor random_matrix(int64_t side, uint64_t key) {
  Tensor matrix = Tensor::zeros(floats({side, side}));
  Random random(key);
  for (float& value : matrix.values<float>()) value = random.uniform(-1, 1);
  return matrix;
}

// The products are added up, so that an error in any of them shows.
Graph round_graph(int64_t side) {
  Graph graph;
  const Value a = graph.input("a", floats({side, 1, 1, side}));
  const Value b = graph.input("b", floats({side, side}));
  Value sum = emit(Dense{}, {a, b});
  for (int k = 1; k < kProductsPerRound; ++k) sum = sum + emit(Dense{}, {a, b});
  graph.output("sum", sum);
  graph.output("done", fill(graph, {}, 1));
  return graph;
}

// The first round is checked on the host, along its diagonal. Later ones must have its very bits.
class Load {
 public:
  Load(Device& device, int64_t side) : side_(side), program_(round_graph(side), device, {}) {
    const Tensor a = random_matrix(side, 1);
    const Tensor b = random_matrix(side, 2);
    program_.feed("a", a.view(0, floats({side, 1, 1, side})));
    program_.feed("b", b);
    program_.run();
    const std::span<const float> sum = program_.fetch("sum").values<float>();
    first_.assign(sum.begin(), sum.end());
    check_diagonal(a.values<float>(), b.values<float>());
  }

  double flop() const { return 2 * std::pow(side_, 3) * kProductsPerRound; }

  // Returns the seconds spent multiplying.
  double run_round() {
    const Stopwatch time;
    program_.run();
    program_.fetch("done");
    const double seconds = time.seconds();
    if (!std::ranges::equal(program_.fetch("sum").values<float>(), first_)) {
      fail("the same product came out differently the next time");
    }
    return seconds;
  }

 private:
  void check_diagonal(std::span<const float> a, std::span<const float> b) const {
    for (int64_t i = 0; i < side_; ++i) {
      double expected = 0;
      for (int64_t k = 0; k < side_; ++k) expected += double{a[i * side_ + k]} * b[k * side_ + i];
      const double actual = first_[i * side_ + i] / kProductsPerRound;
      const bool is_close = std::abs(actual - expected) < 1e-3 * std::sqrt(side_);
      if (!is_close) fail("a product came out as {}, not {}", actual, expected);
    }
  }

  int64_t side_;
  Program program_;
  std::vector<float> first_;
};

// Grows the matrices until the device, and not the launching, is what takes the time.
std::unique_ptr<Load> full_load(Device& device) {
  constexpr int64_t kLargestSide = 4096;
  constexpr double kLongEnough = 0.03;
  for (int64_t side = 64;; side *= 2) {
    auto load = std::make_unique<Load>(device, side);
    if (side == kLargestSide || load->run_round() > kLongEnough) return load;
  }
}

}  // namespace

std::vector<BurnInResult> burn_in(const std::vector<Device*>& devices, double seconds) {
  std::vector<BurnInResult> results(devices.size());
  std::vector<std::unique_ptr<Load>> loads(devices.size());
  std::vector<double> busy_seconds(devices.size());
  ThreadTeam team(static_cast<int>(devices.size()), [] {});
  const auto on_each_working_device = [&](const std::function<void(int)>& job) {
    team.run([&](int k) {
      try {
        if (!results[k].failure) job(k);
      } catch (const Error& error) {
        results[k].failure = error.what();
      }
    });
  };
  const auto has_failed = [](const BurnInResult& result) { return result.failure.has_value(); };

  on_each_working_device([&](int k) { loads[k] = full_load(*devices[k]); });
  const Stopwatch time;
  while (time.seconds() < seconds && !std::ranges::all_of(results, has_failed)) {
    on_each_working_device([&](int k) {
      busy_seconds[k] += loads[k]->run_round();
      results[k].flops = ++results[k].rounds * loads[k]->flop() / busy_seconds[k];
    });
  }
  return results;
}

}  // namespace tic
