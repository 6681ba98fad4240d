// Whole models on the tuned CPU path, against the numbers recorded from Slim. Those of the models
// that Slim lacks come from torchvision and timm.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "backends/cpu/cpu_device.h"
#include "backends/devices.h"
#include "backends/selftest/interpreter.h"
#include "graph/ops/loss.h"
#include "models/zoo/catalogue.h"
#include "step/trainer.h"
#include "tests/models/zoo/recorded_model.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

class SlimNumbers : public RecordedModel {
 protected:
  void expect_logits(const Tensor& logits, const Json& test, const char* key) {
    const std::vector<float> expected = flatten(test[key]);
    ASSERT_EQ(logits.type().elements(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) {
      const double error = std::abs(logits.values<float>()[i] - expected[i]);
      ASSERT_TRUE(is_within("logits", error, test["tolerance"]["logits"])) << key << " " << i;
    }
  }

  // Each head's logits, and its weight in the loss.
  std::vector<std::pair<Tensor, float>> run_heads(const Json& test,
                                                  const std::optional<TrainingMode>& mode) {
    Graph graph;
    Network network{graph, mode};
    const Tensor images = images_for(test);
    const Model& model = find_model(GetParam());
    Values heads =
        model.build(Scope(network), graph.input("images", images.type()), slim["num_classes"]);
    if (!mode) heads.resize(1);
    for (size_t k = 0; k < heads.size(); ++k) graph.output(std::to_string(k), heads[k]);

    Program program(graph, cpu, weights);
    program.feed("images", images);
    program.run();
    std::vector<std::pair<Tensor, float>> results(heads.size());
    for (size_t k = 0; k < heads.size(); ++k) {
      results[k] = {program.fetch(std::to_string(k)), model.architecture.heads[k].loss_weight};
    }
    return results;
  }

  Batch batch_for(const Json& test) const {
    Batch batch = batch_of_golden(images_for(test));
    batch.targets[label_target_name(0)] =
        Tensor::of({test["batch"].get<int64_t>()}, test["labels"].get<std::vector<int32_t>>());
    return batch;
  }

  // After one step, this optimizer's slot is the total loss's gradient.
  StepSettings momentum_step_for(const Json& test) const {
    const ModelSpec spec{.model = &find_model(GetParam()),
                         .preprocessing = &kUndoingLevels,
                         .classes = {slim["num_classes"].get<int>()},
                         .batch_size = test["batch"],
                         .image_size = test["image_size"].get<int>(),
                         .pixel_channels = slim["channels"],
                         .pixel_type = DType::kFloat32};
    const StepOptions options{
        .weight_decay = test["weight_decay"], .dropout_keep_prob = 1, .batch_norm_warmup = false};
    StepSettings step = step_for(spec, options, {.name = "momentum"});
    step.task = make_task(spec, {{.label_smoothing = test["label_smoothing"]}});
    return step;
  }

  CpuDevice cpu{2};
};

// These two lists have one of each family between them.
std::vector<std::string> small_families() {
  return {"mobilenet_v1_025", "mobilenet_v2_035", "mobilenet_v3_small", "cifarnet", "lenet"};
}

std::vector<std::string> large_families() {
  return {"inception_v2",           "inception_v3",    "nasnet_mobile", "pnasnet_mobile",
          "resnet_v2_50",           "resnet18",        "alexnet_v2",    "mobilenetv3_small_100",
          "mobilenetv4_conv_small", "efficientnet_b0", "convnext_atto", "vit_tiny"};
}

std::vector<std::string> all_others() {
  std::vector<std::string> names = models_with_tables();
  for (const std::string& quick : small_families()) std::erase(names, quick);
  for (const std::string& quick : large_families()) std::erase(names, quick);
  return names;
}

INSTANTIATE_TEST_SUITE_P(SmallFamilies, SlimNumbers, testing::ValuesIn(small_families()),
                         model_name);
INSTANTIATE_TEST_SUITE_P(LargeFamilies, SlimNumbers, testing::ValuesIn(large_families()),
                         model_name);
INSTANTIATE_TEST_SUITE_P(SlowOthers, SlimNumbers, testing::ValuesIn(all_others()), model_name);

TEST_P(SlimNumbers, InferenceLogits) {
  for (const auto& [name, test] : slim["cases"].items()) {
    if (name == "training") continue;
    SCOPED_TRACE(name);
    expect_logits(run_heads(test, std::nullopt)[0].first, test, "logits");
  }
}

TEST_P(SlimNumbers, TrainingLogitsAndTheirLosses) {
  constexpr const char* kLogitsKeys[] = {"logits", "aux_logits"};
  constexpr const char* kLossKeys[] = {"cross_entropy", "aux_loss"};
  if (!slim["cases"].contains("training")) GTEST_SKIP() << "no step is recorded";
  const Json& test = slim["cases"]["training"];
  const Tensors targets = run_op(cpu, SmoothTargets{slim["num_classes"], test["label_smoothing"]},
                                 {batch_for(test).targets.at(label_target_name(0))});
  const auto heads = run_heads(test, TrainingMode{.dropout_keep_prob = 1});
  ASSERT_EQ(heads.size(), test.contains("aux_logits") ? 2 : 1);
  for (size_t k = 0; k < heads.size(); ++k) {
    const auto& [logits, weight] = heads[k];
    expect_logits(logits, test, kLogitsKeys[k]);
    const float loss = floats_of(run_op(cpu, CrossEntropy{weight}, {logits, targets[0]})[0])[0];
    expect_loss(loss, test, kLossKeys[k]);
  }
}

TEST_P(SlimNumbers, RegularizationLoss) {
  if (!slim["cases"].contains("training")) GTEST_SKIP() << "no step is recorded";
  const Json& test = slim["cases"]["training"];
  double loss = 0;
  for (const VariableGroup& group : momentum_step_for(test).groups) {
    const WeightPenalty penalty{group.is_decayed() ? test["weight_decay"].get<float>() : 0};
    for (const auto& member : group.members) {
      loss += floats_of(run_op(cpu, penalty, {weights.at(member.name)})[0])[0];
    }
  }
  expect_loss(loss, test, "regularization_loss");
}

TEST_P(SlimNumbers, TotalLossGradientsAndMovingStatistics) {
  if (!slim["cases"].contains("training")) GTEST_SKIP() << "no step is recorded";
  const Json& test = slim["cases"]["training"];
  Trainer trainer(
      momentum_step_for(test),
      open_devices({.clone_on_cpu = true, .threads = 2, .precision = Precision::kFloat32}));
  trainer.load(weights);
  trainer.start_step(std::vector{batch_for(test)}, 0, 0.1);
  const float total_loss = trainer.record().loss;
  expect_loss(total_loss, test, "total_loss");

  expect_gradients_and_statistics(trainer.download(), test);
}

}  // namespace
}  // namespace tic
