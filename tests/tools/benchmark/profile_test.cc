#include "tools/benchmark/profile.h"

#include <gmock/gmock.h>

#include "backends/reference/reference_device.h"
#include "graph/ops/basic.h"
#include "runtime/prepared_graph.h"
#include "runtime/program.h"
#include "tools/benchmark/measurements.h"

namespace tic {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;

TEST(Spread, InterpolatesPercentiles) {
  const Spread spread = spread_of({40, 10, 1000, 20, 30, 50});
  EXPECT_DOUBLE_EQ(spread.median, (30 + 40) / 2.0);
  EXPECT_DOUBLE_EQ(spread.low, (10 + 20) / 2.0);
  EXPECT_DOUBLE_EQ(spread.high, (50 + 1000) / 2.0);
  EXPECT_EQ(spread.count, 6);
  EXPECT_THAT(spread_of({7}), FieldsAre(7, 7, 7, 1));
}

std::vector<KernelTime> step_taking(double small_conv, double add) {
  const Signature small{{floats({8})}, {floats({8})}};
  const Signature large{{floats({64})}, {floats({64})}};
  return {{"Conv", small, "", small_conv},
          {"Add", small, "", add},
          {"Conv", large, "", 4},
          {"Conv", small, "", small_conv}};
}

TEST(Profile, RanksOpsAndKernelsByTheirMedianTimes) {
  const Profile profile = rank_by_time({step_taking(3, 5), step_taking(90, 5), step_taking(2, 70)});
  EXPECT_EQ(profile.seconds, 15);
  EXPECT_THAT(profile.ops,
              ElementsAre(FieldsAre("Conv", _, "", 3, 10), FieldsAre("Add", _, "", 1, 5)));
  EXPECT_THAT(profile.kernels,
              ElementsAre(FieldsAre("Conv", _, "", 2, 6), FieldsAre("Add", _, "", 1, 5),
                          FieldsAre("Conv", _, "", 1, 4)));
  EXPECT_EQ(profile.kernels.back().types.in, Types{floats({64})});
}

// On a GPU, only a download waits.
class RecordingDevice : public ReferenceDevice {
 public:
  Kernel prepare(const Op& op, const Signature& /*types*/) override {
    return {[this, name = op.name()](const Operands& /*io*/) { calls.emplace_back(name); }};
  }
  void download(const Tensor& /*from*/, const Tensor& /*on_host*/) override {
    calls.emplace_back("wait");
  }

  std::vector<std::string> calls;
};

// y = 2x + x, of ten floats.
Graph two_kernels() {
  Graph graph;
  const Value x = graph.input("x", floats({10}));
  graph.output("y", emit(Scale{2}, {x}) + x);
  emit(Scale{3}, {x});  // Nothing needs it.
  return graph;
}

TEST(KernelTimer, WaitsForEachKernelThoughAPlainRunWaitsForNone) {
  RecordingDevice device;
  Program program(two_kernels(), device, {});
  program.run();
  EXPECT_THAT(device.calls, ElementsAre("Scale", "Add"));

  device.calls.clear();
  KernelTimer timer(device);
  timer.start();
  program.run(&timer);
  EXPECT_THAT(device.calls, ElementsAre("wait", "Scale", "wait", "Add", "wait"));
  EXPECT_THAT(timer.times(),
              ElementsAre(Field(&KernelTime::op, "Scale"), Field(&KernelTime::op, "Add")));
}

TEST(Traffic, CountsTheOperandsOfTheKernelsThatRun) {
  constexpr size_t kOperands = 2 + 3;
  ReferenceDevice device;
  EXPECT_THAT(traffic_of(prepare_for(device, fuse_for(device, two_kernels()))),
              FieldsAre(2, kOperands * 10 * sizeof(float), 0));
}

}  // namespace
}  // namespace tic
