// What the host asks of the GPUs in a step, from the double's journal.

#include <algorithm>

#include "backends/devices.h"
#include "distributed/staged_communicator.h"
#include "models/zoo/catalogue.h"
#include "step/divergence.h"
#include "step/restore.h"
#include "step/trainer.h"
#include "tests/backends/cuda/on_double.h"
#include "tests/step/tiny_run.h"
#include "tests/support/matchers.h"
#include "tests/support/tensors.h"
#include "tools/benchmark/step_work.h"
#include "tools/benchmark/synthetic_batch.h"

namespace tic {
namespace {

using cuda_double::Entry;
using testing::Contains;
using testing::Each;
using testing::Not;
using Words = std::vector<std::string>;

const GpuOptions kAsShipped{.deterministic = true};

StepSettings small_model(std::string_view name, int image_size) {
  const Model& model = find_model(name);
  const ModelSpec spec{&model, &find_preprocessing("inception"), {5}, 2, image_size};
  return step_for(spec, {.moving_average_decay = 0.9}, {.name = "adam"});
}

std::vector<CloneSite> open_sites(int clones, const GpuOptions& options) {
  static const Cluster alone;
  std::vector<CloneSite> sites(clones);
  for (int k = 0; k < clones; ++k) sites[k].device = open_gpu(k, options);
  assign_communicators(
      clones > 1 ? cuda::platform().link(devices_of(sites), {cuda::platform().new_link_id()})
                 : make_staged_communicators(devices_of(sites), alone),
      sites);
  return sites;
}

class GpuRun {
 public:
  explicit GpuRun(int clones, const GpuOptions& options = kAsShipped,
                  StepSettings settings = small_model("mobilenet_v1_025", 32))
      : clones_(clones),
        settings_(std::move(settings)),
        trainer_(settings_, open_sites(clones, options)) {
    trainer_.load(
        start_afresh(variables_of(settings_.spec), trainer_.stored_types(), {}, 0).tensors);
  }

  Trainer& trainer() { return trainer_; }

  // Each has its own batches and its own rate. Returns the first GPU's journal of them.
  std::vector<Entry> start_steps(int count, double rate = 0.01) {
    cuda_double::take_journal(0);
    for (const int64_t end = steps_ + count; steps_ < end; ++steps_) {
      std::vector<Batch> batches(static_cast<size_t>(clones_) * settings_.options.micro_batches);
      for (size_t k = 0; k < batches.size(); ++k)
        batches[k] = synthetic_batch(settings_, steps_ * batches.size() + k);
      trainer_.start_step(batches, steps_, rate / (1 + steps_));
    }
    return cuda_double::take_journal(0);
  }

  void check() { check_steps(trainer_, variables_of(settings_.spec), steps_); }

 private:
  int clones_;
  StepSettings settings_;
  Trainer trainer_;
  int64_t steps_ = 0;
};

Words names_in(const std::vector<Entry>& journal) {
  Words names;
  for (const Entry& entry : journal) {
    if (entry.what != "copy") names.push_back(entry.what + (entry.on_side_stream ? " aside" : ""));
  }
  return names;
}

TEST(SteadyStep, OnOneGpuIsOneGraphLaunchWithNoAllocationAndNoWait) {
  start_double();
  GpuRun run(1);
  run.start_steps(2);
  run.check();
  EXPECT_EQ(names_in(run.start_steps(2)),
            (Words{"upload aside", "graph", "upload aside", "graph"}));

  // Only a host that is steps ahead waits, and then for an upload. The GPU never runs dry.
  const Words later = names_in(run.start_steps(6));
  EXPECT_THAT(later, Each(testing::AnyOf("upload aside", "graph", "wait aside")));
  EXPECT_THAT(later, Contains("graph").Times(6));
}

TEST(SteadyStep, OnFourGpusAllReducesGradientsBesideTheBackwardPass) {
  start_double();
  GpuRun run(4);
  run.start_steps(5);
  run.check();
  std::vector<Entry> step = run.start_steps(1);
  std::erase_if(step, [](const Entry& entry) { return entry.what == "copy"; });
  const std::string sum = "all-reduce aside";
  ASSERT_EQ(names_in(step), (Words{"upload aside", "graph", sum, "graph", sum, "graph", sum,
                                   "graph", sum, sum, "graph"}));
  for (const int after_a_sum : {3, 5, 7}) {
    // More than the unpacking of gradients: whole layers are still to come.
    EXPECT_GE(step[after_a_sum].recorded.size(), 10);
  }
}

TEST(LostGpu, WhoseThreadIsIdleIsNamedByOneThatWaitsForIt) {
  start_double();
  GpuRun run(2);
  run.start_steps(12);
  run.check();
  run.start_steps(1);
  cuda_double::lose(1);
  EXPECT_THAT([&] { run.trainer().record(); },
              fails_with("GPU 1", "failed in its step", "CUDA says"));
}

TEST(SteadyStep, WithMicroBatchesIsAGraphLaunchForEachAndOneAllReduce) {
  start_double();
  GpuRun run(2, kAsShipped, tiny_settings({.micro_batches = 2}, {}));
  run.start_steps(12);  // The first sums are awaited.
  run.check();
  const std::string sum = "all-reduce aside";
  EXPECT_EQ(names_in(run.start_steps(1)),
            (Words{"upload aside", "graph", "upload aside", "graph", sum, sum, "graph"}));
}

TEST(MicroBatches, FollowClonesInEitherOrderOfTheStreams) {
  const auto run = [](int clones, const char* order) {
    start_double(order);
    const StepOptions options{.moving_average_decay = 0.9, .micro_batches = 4 / clones};
    return run_tiny(tiny_settings(options, {.name = "momentum"}), open_sites(clones, kExactly));
  };
  const TinyRun four_clones = run(4, "");
  for (const char* order : {"eager=0", "eager=1"}) {
    for (const int clones : {1, 2}) expect_same_to_rounding(run(clones, order), four_clones);
  }
}

TEST(EveryRegularizer, FollowsTheCpuInFloat32AndBfloat16) {
  const StepSettings settings = with_every_regularizer(tiny_settings({}, clipped_lamb()));
  const TinyRun on_cpu = run_tiny(
      settings,
      open_devices({.clone_on_cpu = true, .threads = 1, .precision = Precision::kFloat32}));
  start_double();
  expect_same_to_rounding(run_tiny(settings, open_sites(1, kExactly)), on_cpu);
  const GpuOptions halved{.precision = Precision::kBfloat16, .deterministic = true};
  expect_close(run_tiny(settings, open_sites(1, halved)).losses, on_cpu.losses, {.relative = 0.02});
}

TEST(EveryRegularizer, LeavesTheStepOneGraphLaunch) {
  start_double();
  GpuRun run(1, kAsShipped, with_every_regularizer(tiny_settings({}, clipped_lamb())));
  run.start_steps(2);
  run.check();
  EXPECT_EQ(names_in(run.start_steps(1)), (Words{"upload aside", "graph"}));
}

class Replay : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Clones, Replay, testing::Values(1, 2));

TEST_P(Replay, EqualsPlainExecutionInEitherOrderOfTheStreams) {
  const auto state_after_steps = [](const char* settings, bool graphs) {
    start_double(settings);
    GpuRun run(GetParam(), {.deterministic = true, .graphs = graphs});
    const Words journal = names_in(run.start_steps(7));
    EXPECT_EQ(std::ranges::count(journal, "graph") > 0, graphs);
    run.check();
    return run.trainer().download();
  };
  const NamedTensors plain = state_after_steps("", false);
  expect_close(state_after_steps("eager=0", true), plain, 0);
  expect_close(state_after_steps("eager=1", true), plain, 0);
}

struct ForkedStep {
  std::string name;
  std::string model;
  int image_size;
  int clones;
  int micro_batches;
};

class Forked : public testing::TestWithParam<ForkedStep> {};
INSTANTIATE_TEST_SUITE_P(Steps, Forked,
                         testing::Values(ForkedStep{"Buckets", "mobilenet_v2_035", 32, 2, 1},
                                         ForkedStep{"MicroBatches", "mobilenet_v1_025", 32, 1, 2}),
                         [](const auto& info) { return info.param.name; });
INSTANTIATE_TEST_SUITE_P(SlowSteps, Forked,
                         testing::Values(ForkedStep{"Residuals", "resnet18", 32, 1, 1},
                                         ForkedStep{"Branches", "inception_v1", 32, 2, 1}),
                         [](const auto& info) { return info.param.name; });

TEST_P(Forked, HasTheBitsOfOneStreamInEitherOrder) {
  StepSettings settings = small_model(GetParam().model, GetParam().image_size);
  settings.options.micro_batches = GetParam().micro_batches;
  const auto state_after_steps = [&](const char* order, bool graphs, bool streams) {
    start_double(order);
    GpuRun run(GetParam().clones, {.deterministic = true, .graphs = graphs, .streams = streams},
               settings);
    const std::vector<Entry> journal = run.start_steps(3);
    if (graphs) {
      EXPECT_EQ(std::ranges::max(journal, {}, &Entry::streams).streams > 1, streams);
    }
    run.check();
    return run.trainer().download();
  };
  const NamedTensors on_one_stream = state_after_steps("", /*graphs=*/true, /*streams=*/false);
  for (const char* order : {"eager=0", "eager=1"}) {
    for (const bool graphs : {false, true}) {
      expect_close(state_after_steps(order, graphs, /*streams=*/true), on_one_stream, 0);
    }
  }
}

TEST(RequestedResult, IsOfItsOwnStepAndLeavesTheGpuBusyWithTheNext) {
  start_double();
  GpuRun run(1);
  run.start_steps(3);
  run.trainer().request_result();
  const float loss = run.trainer().record().loss;
  const LossParts parts = run.trainer().loss_parts();
  run.start_steps(1);
  const StepResult late = run.trainer().requested_result();
  EXPECT_EQ(late.record.loss, loss);
  EXPECT_EQ(late.loss_parts.mean_of_clones, parts.mean_of_clones);
  EXPECT_EQ(late.loss_parts.heads, parts.heads);

  run.trainer().request_result();
  run.start_steps(1);
  EXPECT_NE(run.trainer().requested_result().record.loss, loss);
  EXPECT_EQ(names_in(cuda_double::take_journal(0)), Words{"wait"});
}

TEST(UncheckedSteps, StillNameTheFirstThatWasNotFinite) {
  const auto message_after = [](int later_steps) {
    start_double();
    GpuRun run(1);
    run.start_steps(2);
    run.start_steps(1, /*rate=*/1e30);
    run.start_steps(later_steps);
    try {
      run.check();
    } catch (const Error& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  const std::string at_once = message_after(0);
  EXPECT_THAT(at_once, testing::ContainsRegex("^MobilenetV1/.* has reached .* at step 3\\."));
  EXPECT_EQ(message_after(4), at_once);
}

class CountedLaunches : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(LargeModels, CountedLaunches,
                         testing::Values("mobilenet_v3_small", "cifarnet"),
                         [](const auto& info) { return info.param; });
INSTANTIATE_TEST_SUITE_P(SlowModels, CountedLaunches, testing::Values("resnet18", "inception_v2"),
                         [](const auto& info) { return info.param; });

TEST_P(CountedLaunches, AreThoseOfTheGraph) {
  start_double();
  const StepSettings settings = small_model(GetParam(), 32);
  GpuRun run(1, kAsShipped, settings);
  const size_t launched = run.start_steps(2).back().recorded.size();
  const OfflineGpu card = cuda::platform().find_offline_gpu("H100", kAsShipped);
  EXPECT_EQ(count_step_work(settings, {.on_cpu = false}, *card.target).kernels, launched);
}

}  // namespace
}  // namespace tic
