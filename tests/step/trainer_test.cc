#include "step/trainer.h"

#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "run/plan/choices.h"
#include "tests/step/slim_flags.h"
#include "tests/step/tiny_run.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

// A small run on Slim's recorded records, a step at a time.
class SmallRun {
 public:
  explicit SmallRun(const Json& flags)
      : options_(complete(options_from(flags))),
        dataset_(open_dataset(options_.common.dataset)),
        spec_(training_spec_for(options_.common, dataset_->info())),
        variables_(variables_of(spec_)),
        trainer_(step_for(spec_, options_.step, options_.optimizer, options_.trainable_scopes),
                 open_devices(options_.common.devices)),
        input_(InputPipeline::for_training(*dataset_, input_for(options_.common), 0, 0)) {
    trainer_.load(start_afresh(variables_, trainer_.stored_types(), {}, 0).tensors);
  }

  float step() {
    std::vector<Batch> batches(options_.common.devices.clones);
    for (Batch& batch : batches) batch = *input_.next();
    trainer_.start_step(batches, steps_++, options_.schedule.learning_rate);
    return trainer_.record().loss;
  }

  void load(const NamedTensors& state) { trainer_.load(state); }
  NamedTensors state() { return trainer_.download(); }
  std::vector<float> values(const std::string& name) { return floats_of(state().at(name)); }

 private:
  static TrainOptions complete(TrainOptions options) {
    const bool is_lenet = options.common.model_name == "lenet";
    options.common.dataset.directory = test_data(is_lenet ? "formats/mnist" : "formats/flowers");
    options.common.image_size = is_lenet ? 28 : 32;
    options.common.devices.clone_on_cpu = true;
    options.common = with_choices_made(options.common, "");
    return options;
  }

  TrainOptions options_;
  std::unique_ptr<Dataset> dataset_;
  ModelSpec spec_;
  std::vector<ModelVariable> variables_;
  Trainer trainer_;
  InputPipeline input_;
  int64_t steps_ = 0;
};

Json mobilenet(Json flags) {
  flags["model_name"] = "mobilenet_v1_025";
  flags["batch_size"] = 4;
  return flags;
}

const std::string kFirstWeights = "MobilenetV1/Conv2d_0/weights";
const std::string kFirstMean = "MobilenetV1/Conv2d_0/BatchNorm/moving_mean";

TEST(Trainer, TwoClonesOfEightFollowOneCloneOfSixteen) {
  SmallRun one({{"model_name", "lenet"},
                {"optimizer", "momentum"},
                {"learning_rate", 0.001},
                {"batch_size", 16}});
  SmallRun two({{"model_name", "lenet"},
                {"optimizer", "momentum"},
                {"learning_rate", 0.001},
                {"batch_size", 8},
                {"num_clones", 2}});
  const std::vector<float> at_start = one.values("LeNet/fc4/weights");
  // Once weights differ by a rounding, a near tie in a pool or a ReLU may fall either way, and its
  // gradient jumps. So each pair of steps starts from one state. Its second loss, which cannot
  // jump, shows that both clones took the update.
  for (int pair = 0; pair < 5; ++pair) {
    SCOPED_TRACE(pair);
    two.load(one.state());
    EXPECT_NEAR(two.step() / one.step(), 1, 1e-5);
    expect_close(two.state(), one.state(), 1e-4);
    EXPECT_NEAR(two.step() / one.step(), 1, 1e-5);
  }
  EXPECT_NE(one.values("LeNet/fc4/weights"), at_start);
}

TEST(Trainer, OnlyTheFirstCloneMovesTheStatistics) {
  SmallRun one(mobilenet({{"num_threads", 1}}));
  SmallRun three(mobilenet({{"num_threads", 3}, {"num_clones", 3}}));
  one.step();
  three.step();
  EXPECT_EQ(three.values(kFirstMean), one.values(kFirstMean));
  EXPECT_NE(three.values(kFirstWeights), one.values(kFirstWeights));
}

TEST(Trainer, WarmsUpTheDecayOfTheStatistics) {
  // With no decay the statistics are each batch's own, and at a rate of zero all see the same.
  SmallRun instant(mobilenet({{"learning_rate", 0}, {"batch_norm_decay", 0}}));
  SmallRun warming(mobilenet({{"learning_rate", 0}, {"batch_norm_decay", 0.2}}));
  std::vector<float> expected(8);
  for (const float decay : {1 / 10.0F, 2 / 11.0F, 0.2F, 0.2F}) {
    instant.step();
    warming.step();
    const std::vector<float> batch_mean = instant.values(kFirstMean);
    for (size_t c = 0; c < expected.size(); ++c) {
      expected[c] = decay * expected[c] + (1 - decay) * batch_mean[c];
    }
    expect_close(warming.values(kFirstMean), expected, {1e-6});
  }
}

TEST(Trainer, AveragesSeeTheVariablesFromBeforeTheStep) {
  SmallRun run(mobilenet({{"moving_average_decay", 0.1}, {"optimizer", "sgd"}}));
  const NamedTensors at_start = run.state();
  run.step();
  const NamedTensors after_one = run.state();
  run.step();
  for (const std::string& name : {kFirstWeights, kFirstMean}) {
    std::vector<float> expected = floats_of(at_start.at(name));
    for (size_t i = 0; i < expected.size(); ++i) {
      expected[i] = 0.1F * expected[i] + 0.9F * after_one.at(name).values<float>()[i];
    }
    expect_close(run.values(name + "/ExponentialMovingAverage"), expected, {1e-6});
  }
}

TEST(Trainer, FrozenLayersKeepTheirWeightsButMoveTheirStatisticsAndCountInTheLoss) {
  SmallRun all(mobilenet({{"weight_decay", 0.01}}));
  SmallRun head(
      mobilenet({{"weight_decay", 0.01}, {"trainable_scopes", ".*/Logits, MobilenetV1/Log"}}));
  const std::vector<float> at_start = head.values(kFirstWeights);
  EXPECT_NEAR(head.step(), all.step(), 1e-5);

  EXPECT_EQ(head.values(kFirstWeights), at_start);
  EXPECT_FALSE(head.state().contains(kFirstWeights + "/RMSProp"));
  expect_close(head.values(kFirstMean), all.values(kFirstMean), {1e-6});
  // Once, although both scopes name it.
  const std::string logits = "MobilenetV1/Logits/Conv2d_1c_1x1/weights";
  expect_close(head.values(logits), all.values(logits), {1e-6});
}

std::vector<CloneSite> on_cpu(int clones, int devices = 1) {
  return open_devices({.clones = clones,
                       .devices_per_clone = devices,
                       .clone_on_cpu = true,
                       .threads = clones * devices,
                       .precision = Precision::kFloat32});
}

TEST(Trainer, RoundsFollowClones) {
  const auto run = [](int clones, int rounds, int devices) {
    const StepOptions options{.moving_average_decay = 0.9, .micro_batches = rounds};
    return run_tiny(tiny_settings(options, {.name = "momentum"}, devices), on_cpu(clones, devices));
  };
  const TinyRun four_clones = run(4, 1, 1);
  for (const int devices : {1, 2}) {
    for (const int clones : {1, 2}) {
      SCOPED_TRACE(fmt::format("{} clones of {} devices", clones, devices));
      expect_same_to_rounding(run(clones, 4 / clones, devices), four_clones);
    }
  }
}

TEST(Trainer, ClipsAndRegularizesAlikeHoweverTheWorkIsShared) {
  const auto run = [](int clones, int devices, const OptimizerOptions& optimizer) {
    const StepSettings settings = tiny_settings({.micro_batches = 2 / clones}, optimizer, devices);
    return run_tiny(with_every_regularizer(settings), on_cpu(clones, devices));
  };
  const TinyRun whole = run(1, 1, clipped_lamb());
  expect_same_to_rounding(run(2, 1, clipped_lamb()), whole);
  expect_same_to_rounding(run(1, 2, clipped_lamb()), whole);
  expect_same_to_rounding(run(2, 2, clipped_lamb()), whole);

  OptimizerOptions unclipped = clipped_lamb();
  unclipped.clip_gradient_norm = 0;
  EXPECT_GT(std::abs(run(1, 1, unclipped).losses.back() / whole.losses.back() - 1), 1e-3);
}

TEST(Trainer, ClipsWhereADeviceHasOnlyFrozenLayers) {
  const auto run = [](int devices) {
    StepSettings settings = tiny_settings({}, clipped_lamb(), devices);
    const std::vector<ModelVariable> variables = variables_of(settings.spec);
    settings.groups = group_variables(variables, trained_variables(variables, "stem,logits"));
    return run_tiny(settings, on_cpu(1, devices));
  };
  expect_same_to_rounding(run(2), run(1));
}

TEST(Trainer, KeepsDecoupledDecayOutOfTheLoss) {
  const auto first_losses = [](const char* optimizer) {
    return run_tiny(tiny_settings({.weight_decay = 0.1}, {.name = optimizer}), on_cpu(1), 1).losses;
  };
  for (const char* optimizer : {"adamw", "lamb"}) {
    const std::vector<float> losses = first_losses(optimizer);
    EXPECT_EQ(losses[0], losses[1]) << optimizer;
  }
  const std::vector<float> coupled = first_losses("adam");
  EXPECT_GT(coupled[0], coupled[1] + 0.1);
}

TEST(Trainer, RunsAJobOnEachClonesFirstDevice) {
  std::vector<CloneSite> sites = on_cpu(2, 2);
  const std::vector<Device*> expected = devices_of(sites);
  Trainer trainer(tiny_settings({}, {}, 2), std::move(sites));
  std::vector<Device*> devices(2);
  std::vector<std::thread::id> threads(2);
  trainer.on_each_clone([&](int clone, Device& device) {
    devices.at(clone) = &device;
    threads.at(clone) = std::this_thread::get_id();
  });
  EXPECT_EQ(devices, expected);
  EXPECT_NE(threads[0], threads[1]);
}

}  // namespace
}  // namespace tic
