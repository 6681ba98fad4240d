#include <cmath>
#include <map>
#include <numeric>
#include <regex>
#include <sstream>

#include "base/text.h"
#include "io/checkpoints/checkpoint.h"
#include "tests/backends/cuda/gpu_program.h"
#include "tests/support/box_pictures.h"
#include "tests/support/recorded.h"
#include "tests/support/tagged_pictures.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

// "weights", "moving_mean" or "gamma/Momentum", say.
std::string kind_of(const std::string& name) {
  const bool is_derived =
      name.ends_with("/Momentum") || name.ends_with("/ExponentialMovingAverage");
  return name.substr(name.rfind('/', is_derived ? name.rfind('/') - 1 : std::string::npos) + 1);
}

// For each kind of tensor: how far `actual` is from `expected`, as a share of the way from `start`.
std::map<std::string, double> errors_of_change(const NamedTensors& start,
                                               const NamedTensors& expected,
                                               const NamedTensors& actual) {
  std::map<std::string, double> errors;
  std::map<std::string, double> changes;
  for (const auto& [name, tensor] : expected) {
    if (tensor.type().dtype != DType::kFloat32) continue;
    double& error = errors[kind_of(name)];
    double& change = changes[kind_of(name)];
    const std::span<const float> before = start.at(name).values<float>();
    const std::span<const float> got = actual.at(name).values<float>();
    for (size_t i = 0; const double wanted : tensor.values<float>()) {
      error += std::pow(got[i] - wanted, 2);
      change += std::pow(wanted - before[i], 2);
      ++i;
    }
  }
  for (auto& [kind, error] : errors)
    error = error > 0 || std::isnan(error) ? std::sqrt(error / changes[kind]) : 0;
  return errors;
}

// Freshly initialized, these networks are chaotic: a value that rounds to the other side of a ReLU
// moves the gradient by some percent, and runs part within three steps. So each channel is put five
// deviations from its activation's bounds, and every eighth on the side where it is switched off.
void move_away_from_kinks(const NamedTensors& tensors) {
  // Slim's usual name, ResNet v2's two, and NASNet's many.
  const std::regex of_batch_norm("(/BatchNorm|/preact|/postnorm|bn.*)/beta$");
  for (const auto& [name, beta] : tensors) {
    if (!std::regex_search(name, of_batch_norm)) continue;
    // MobileNetV4's linear layers have no kinks. Shifted, they would drown its variances in
    // rounding.
    if (name.find("/dw_start/") != std::string::npos || name.find("/pw_proj/") != std::string::npos)
      continue;
    const auto gamma = tensors.find(name.substr(0, name.rfind('/')) + "/gamma");
    const float deviation = gamma != tensors.end() ? 0.6F : 1;
    if (gamma != tensors.end()) std::ranges::fill(gamma->second.values<float>(), deviation);
    for (int c = 0; float& shift : beta.values<float>())
      shift = (++c % 8 == 0 ? -5 : 5) * deviation;
  }
}

class GpuTraining : public GpuProgramTest {
 protected:
  static Words on_the_cpu() { return {"--clone_on_cpu", "--precision=fp32"}; }
  static Words on_gpus() {
    return {"--train_dir=gpu", "--clone_on_cpu=False", "--precision=fp32", "--deterministic"};
  }

  std::vector<float> losses(const std::string& train_dir,
                            const std::string& file = "metrics.jsonl") const {
    std::vector<float> all;
    std::istringstream lines(read_file(folder / train_dir / file));
    for (std::string line; std::getline(lines, line);) all.push_back(Json::parse(line)["loss"]);
    return all;
  }

  // Over three steps.
  void expect_to_follow_the_cpu(const Words& flags, int clones) const {
    succeed(flags + Words{"--max_number_of_steps=0"});
    const NamedTensors start = checkpoint();
    move_away_from_kinks(start);
    write_checkpoint(folder / "run/model.ckpt-0", start);
    fs::copy(folder / "run", folder / "gpu");

    succeed(flags + on_the_cpu());
    EXPECT_THAT(succeed(flags + on_gpus()).log, has_all(fmt::format("GPU {}", clones - 1)));
    ASSERT_EQ(losses("run").size(), 3);
    expect_close(losses("gpu"), losses("run"), {.relative = 1e-4});
    for (const auto& [kind, error] : errors_of_change(start, checkpoint(), checkpoint("gpu"))) {
      EXPECT_LE(error, 0.01) << kind;
    }
  }
};

TEST_F(GpuTraining, LargeAccumulatesAndValidatesAsTheCpuDoes) {
  const Words words = lenet(4) + Words{"--model_file=configs://five_layers.yaml",
                                       "--train_image_size=12",
                                       "--num_clones=2",
                                       "--batch_size=4",
                                       "--global_batch_size=16",
                                       "--moving_average_decay=0.9",
                                       "--eval_split_name=test",
                                       "--eval_every_n_steps=2"};
  succeed(words + on_the_cpu());
  succeed(words + on_gpus());
  const auto validation_losses = [&](const std::string& train_dir) {
    return losses(train_dir, "validation.jsonl");
  };
  ASSERT_EQ(validation_losses("gpu").size(), 2);
  expect_close(validation_losses("gpu"), validation_losses("run"), {1e-4});
}

struct Setup {
  std::string model;
  int image_size;
  int clones;
  double learning_rate = 0.001;
  int batch_size = 4;
  Words flags{};
};

class FollowsTheCpu : public GpuTraining, public testing::WithParamInterface<Setup> {};

auto with_each_count_of_clones(const std::string& model, int image_size) {
  return testing::Values(Setup{model, image_size, 1}, Setup{model, image_size, 2},
                         Setup{model, image_size, 4});
}

std::string name_of(const testing::TestParamInfo<Setup>& info) {
  return fmt::format("{}_on_{}", info.param.model, info.param.clones);
}

INSTANTIATE_TEST_SUITE_P(V1, FollowsTheCpu, with_each_count_of_clones("mobilenet_v1_025", 64),
                         name_of);
INSTANTIATE_TEST_SUITE_P(LargeV2, FollowsTheCpu, with_each_count_of_clones("mobilenet_v2_035", 64),
                         name_of);
INSTANTIATE_TEST_SUITE_P(SlowInception, FollowsTheCpu,
                         with_each_count_of_clones("inception_v3", 107), name_of);
// At the others' rate, a max pool's near tie that falls the other way tips more at the next step,
// and Inception v2 parts by 1.7% even between two thread counts of one CPU. At its rate, the
// others' gammas would move too little for a float to show.
INSTANTIATE_TEST_SUITE_P(SlowFamilies, FollowsTheCpu,
                         testing::Values(Setup{"mobilenet_v3_small", 64, 2},
                                         Setup{"resnet18", 64, 2}, Setup{"resnet_v2_50", 64, 2},
                                         Setup{"inception_v2", 64, 2, 0.0001}),
                         name_of);

INSTANTIATE_TEST_SUITE_P(LargeBackbones, FollowsTheCpu,
                         testing::Values(Setup{"vit_tiny", 32, 1}, Setup{"convnext_atto", 32, 2}),
                         name_of);
// Their own first weights give logits so large that two thread counts of one CPU part in a step.
Setup nasnet_setup(const std::string& model, int image_size, int clones) {
  return {model, image_size, clones, 0.0001, 4, {"--init_stddev=0.05"}};
}

INSTANTIATE_TEST_SUITE_P(SlowNasnets, FollowsTheCpu,
                         testing::Values(nasnet_setup("nasnet_cifar", 16, 2),
                                         nasnet_setup("nasnet_mobile", 96, 2),
                                         nasnet_setup("pnasnet_mobile", 96, 1),
                                         nasnet_setup("nasnet_large", 67, 1),
                                         nasnet_setup("pnasnet_large", 67, 1)),
                         name_of);
// timm's MobileNets start with heads so large that the usual rate is chaotic. V4 has a batch norm
// after its pool, which magnifies rounding if it sees few pictures.
INSTANTIATE_TEST_SUITE_P(SlowBackbones, FollowsTheCpu,
                         testing::Values(Setup{"dinov2_small", 28, 2},
                                         Setup{"efficientnet_b0", 64, 2},
                                         Setup{"tf_efficientnetv2_s", 64, 1},
                                         Setup{"mobilenetv3_small_100", 64, 2, 0.0001},
                                         Setup{"mobilenetv4_conv_small", 64, 1, 0.0001, 8}),
                         name_of);

TEST_P(FollowsTheCpu, StepByStep) {
  const Words flags = mobilenet(3) + GetParam().flags +
                      Words{"--model_name=" + GetParam().model,
                            fmt::format("--train_image_size={}", GetParam().image_size),
                            fmt::format("--num_clones={}", GetParam().clones),
                            fmt::format("--batch_size={}", GetParam().batch_size),
                            "--optimizer=momentum",
                            fmt::format("--learning_rate={}", GetParam().learning_rate),
                            "--moving_average_decay=0.9",
                            "--log_every_n_steps=1"};
  expect_to_follow_the_cpu(flags, GetParam().clones);
}

TEST_F(GpuTraining, OfADetectorFollowsTheCpu) {
  expect_to_follow_the_cpu(write_detection_run(folder, 3) +
                               Words{"--num_clones=2", "--num_threads=2", "--optimizer=momentum",
                                     "--learning_rate=0.001", "--eval_split_name=test"},
                           /*clones=*/2);
  expect_close(losses("gpu", "validation.jsonl"), losses("run", "validation.jsonl"),
               {.relative = 1e-4});
}

// A value that rounds to the next level changes all later ones a little, so the limits are wider.
TEST_F(GpuTraining, LargeQuantizedTrainingFollowsTheCpu) {
  const Words flags = lenet(4) + Words{"--model_file=configs://five_layers.yaml",
                                       "--train_image_size=12",
                                       "--num_clones=2",
                                       "--batch_size=4",
                                       "--learning_rate=0.001",
                                       "--log_every_n_steps=1",
                                       "--quantize_delay=2",
                                       "--eval_split_name=test"};
  succeed(flags + on_the_cpu());
  succeed(flags + on_gpus());
  expect_close(losses("gpu"), losses("run"), {.relative = 0.01});
  expect_close(losses("gpu", "validation.jsonl"), losses("run", "validation.jsonl"),
               {.relative = 0.01});
  NamedTensors statistics = checkpoint();
  std::erase_if(statistics,
                [](const auto& named) { return named.first.find("/int8_") == std::string::npos; });
  NamedTensors on_gpu = checkpoint("gpu");
  std::erase_if(on_gpu, [&](const auto& named) { return !statistics.contains(named.first); });
  ASSERT_FALSE(statistics.empty());
  expect_close(on_gpu, statistics, 0.02);
}

TEST_F(GpuTraining, SlowLenetStaysWithTheCpuThroughoutARun) {
  const Words flags = lenet(6) + Words{"--num_clones=4", "--batch_size=2", "--optimizer=momentum",
                                       "--learning_rate=0.001", "--log_every_n_steps=1"};
  succeed(flags + on_the_cpu());
  succeed(flags + on_gpus());
  expect_close(losses("gpu"), losses("run"), {.relative = 1e-4});
  const NamedTensors weights = checkpoint("gpu");
  const auto name = "LeNet/conv1/weights/Momentum";
  expect_close({{name, weights.at(name)}}, {{name, checkpoint().at(name)}}, 0.01);
}

// A net with batch norm and depthwise layers, until it has learnt the few pictures by heart.
TEST_F(GpuTraining, LargeRunInBfloat16ReachesFloat32sLoss) {
  // Until the rate has fallen, the seed or the rounding alone moves the loss by a fifth.
  constexpr int kSteps = 200;
  constexpr int kLastSteps = 20;
  const auto last_losses = [&](const std::string& precision) {
    succeed(tiny(kSteps) + Words{"--train_dir=" + precision, "--precision=" + precision,
                                 "--batch_size=8", "--preprocessing_name=lenet", "--optimizer=adam",
                                 "--opt_epsilon=1e-8", "--learning_rate=0.003",
                                 "--learning_rate_decay_type=cosine", "--label_smoothing=0.1"});
    const std::vector<float> all = losses(precision);
    return std::reduce(all.end() - kLastSteps, all.end()) / kLastSteps;
  };
  const float in_float32 = last_losses("fp32");
  const float in_bfloat16 = last_losses("bf16");
  fmt::print("from {} to {} in fp32, and to {} in bf16\n", losses("fp32").front(), in_float32,
             in_bfloat16);
  EXPECT_LT(in_float32, losses("fp32").front() / 2);
  EXPECT_LT(in_bfloat16, 1.1 * in_float32);
  EXPECT_NE(losses("bf16"), losses("fp32"));
  const NamedTensors expected = checkpoint("fp32");
  for (const auto& [name, tensor] : checkpoint("bf16"))
    EXPECT_EQ(tensor.type(), expected.at(name).type());
}

TEST_F(GpuTraining, LargeAResumedRunHasTheBitsOfAnUnbrokenOne) {
  succeed(tiny(3, 2) + Words{"--precision=bf16"});
  succeed(tiny(1, 2) + on_gpus() + Words{"--precision=bf16"});
  set_double("reverse=1");
  succeed(tiny(3, 2) + on_gpus() + Words{"--precision=bf16"});
  EXPECT_TRUE(checkpoint_bytes("gpu") == checkpoint_bytes());
}

// A step that is saved is read at once, and one that is only logged is read a step late.
TEST_F(GpuTraining, LargeLateLogLinesAreOfTheirOwnSteps) {
  const Words flags = tiny(7, 2) + Words{"--learning_rate_decay_type=cosine"};
  const auto rows_of = [&](const std::string& train_dir, const Words& more) {
    const std::string log = succeed(flags + Words{"--train_dir=" + train_dir} + more).log;
    std::vector<Json> rows;
    for (const std::string& line : split_lines(read_file(folder / train_dir / "metrics.jsonl"))) {
      const Json row = Json::parse(line);
      rows.push_back({row["step"], row["loss"], row["learning_rate"], row["epoch"]});
      EXPECT_THAT(log, has_all(fmt::format("global step {}: loss = {:.4f}", row["step"].get<int>(),
                                           row["loss"].get<float>())));
    }
    return rows;
  };
  const std::vector<Json> at_once = rows_of("at_once", {"--save_interval_steps=1"});
  ASSERT_EQ(at_once.size(), 7);
  EXPECT_EQ(rows_of("late", {"--save_summaries_secs=0"}), at_once);
  EXPECT_EQ(rows_of("mixed", {"--save_interval_steps=3"}), at_once);
  EXPECT_TRUE(checkpoint_bytes("late") == checkpoint_bytes("at_once"));
}

TEST_F(GpuTraining, LargeADivergenceThatIsReadLateNamesItsOwnStepAndIsNotSaved) {
  const auto ending_of = [&](const std::string& train_dir, const Words& more) {
    const Outcome outcome =
        run(lenet(30) + on_gpus() + more +
            Words{"--train_dir=" + train_dir, "--optimizer=sgd", "--batch_size=2",
                  "--learning_rate=1000", "--log_every_n_steps=1"});
    EXPECT_EQ(outcome.status, static_cast<int>(ExitStatus::kNotFinite));
    std::smatch found;
    EXPECT_TRUE(std::regex_search(outcome.log, found, std::regex(" at step ([0-9]+)[.,]")));
    const int faulty = std::stoi(found[1]);
    EXPECT_EQ(losses(train_dir).size(), faulty - 1);
    for (const int step : {faulty, faulty + 1}) {
      EXPECT_FALSE(fs::exists(folder / train_dir / fmt::format("model.ckpt-{}.index", step)));
    }
    return faulty;
  };
  const int step = ending_of("at_once", {"--save_interval_steps=1"});
  ASSERT_GT(step, 2);
  EXPECT_TRUE(fs::exists(folder / "at_once" / fmt::format("model.ckpt-{}.index", step - 1)));
  EXPECT_EQ(ending_of("late", {}), step);
  // The step that is started before the faulty one is read is due to be saved.
  EXPECT_EQ(ending_of("due", {fmt::format("--save_interval_steps={}", step + 1)}), step);
}

TEST_F(GpuTraining, LargeAStopLosesNoLogLine) {
  succeed(tiny(100000) + Words{"--max_train_secs=3"});
  const int64_t steps = checkpoint().at("global_step").values<int64_t>()[0];
  EXPECT_EQ(losses("run").size(), steps);
}

TEST_F(GpuTraining, LargeACheckpointMovesBetweenDevicesAndCountsOfClones) {
  succeed(tiny(1, 4));
  EXPECT_THAT(succeed(tiny(2, 2) + Words{"--clone_on_cpu"}).log,
              has_all("model.ckpt-1", "global step 2"));
  EXPECT_THAT(succeed(tiny(3, 1)).log, has_all("GPU 0", "model.ckpt-2", "global step 3"));

  const Words eval = {"eval", "--checkpoint_path=run", "--json"};
  const Outcome on_gpu = succeed(eval);
  EXPECT_THAT(on_gpu.log, has_all("GPU 0", "in fp32"));
  EXPECT_THAT(succeed(eval + Words{"--precision=auto"}).log, has_all("in bf16"));
  const Json actual = Json::parse(on_gpu.output);
  const Json expected = Json::parse(succeed(eval + Words{"--clone_on_cpu"}).output);
  EXPECT_EQ(actual["per_class"], expected["per_class"]);
  EXPECT_NEAR(actual["loss"].get<double>() / expected["loss"].get<double>(), 1, 1e-4);
}

TEST_F(GpuTraining, LargeThePlacementShowsNoOpOnTheCpu) {
  const std::string log =
      succeed(lenet(0) + on_gpus() + Words{"--num_clones=2", "--log_device_placement"}).log;
  EXPECT_THAT(log, testing::ContainsRegex(
                       "clone_1/gradients/PackedConv [^\n]*: GPU 1 .double of H100., cuDNN"));
  EXPECT_THAT(log, testing::ContainsRegex(
                       "clone_0/gradients/Dense [^\n]*: GPU 0 .double of H100., cuBLAS"));
  EXPECT_THAT(log, has_all("clone_1/AllReduce: NCCL", "clone_1/update/ApplyUpdate"));
  EXPECT_THAT(log, testing::Not(testing::ContainsRegex("clone_[^\n]*CPU")));
}

TEST_F(GpuTraining, LargeThePlacementNamesEachConvolutionsEngine) {
  const Words flags =
      lenet(1) + Words{"--clone_on_cpu=False", "--precision=tf32", "--log_device_placement"};
  const auto engines = [](const std::string& log) {
    const std::regex line("engine/.*GPU 0 .*cuDNN's ([a-z_]+:[0-9]+), with");
    Words names;
    for (std::sregex_iterator at(log.begin(), log.end(), line), end; at != end; ++at) {
      names.push_back((*at)[1]);
    }
    return names;
  };
  const Words chosen = engines(succeed(flags).log);
  ASSERT_EQ(chosen.size(), 5);
  const Words others = engines(
      succeed(flags + Words{"--train_dir=other", "--exclude_cudnn_engines=" + join(chosen, ", ")})
          .log);
  EXPECT_THAT(others, testing::SizeIs(5));
  EXPECT_THAT(others, testing::Each(testing::Not(testing::AnyOfArray(chosen))));

  const Outcome mistyped = run(flags + Words{"--exclude_cudnn_engines=62"});
  EXPECT_EQ(mistyped.status, 2);
  EXPECT_THAT(mistyped.log, has_all("forward:62"));
}

TEST_F(GpuTraining, LearnsTagsAsTheCpuDoes) {
  const Words flags = write_tagged_pictures(folder, 10) + Words{"--mixup_alpha=0.5"};
  succeed(flags + on_the_cpu());
  succeed(flags + on_gpus());
  const Json on_cpu = Json::parse(read_file(folder / "run/validation.jsonl"));
  const Json on_gpu = Json::parse(read_file(folder / "gpu/validation.jsonl"));
  EXPECT_NEAR(on_gpu["loss"], on_cpu["loss"], 1e-4);
  EXPECT_NEAR(on_gpu["mean_average_precision"], on_cpu["mean_average_precision"], 1e-6);
}

}  // namespace
}  // namespace tic
