#include <cmath>

#include "backends/reference/reference_device.h"
#include "backends/selftest/interpreter.h"
#include "tasks/classification/classification.h"
#include "tasks/classification/head_kind.h"
#include "tasks/classification/multi_label/tag_scores.h"
#include "tests/support/matchers.h"
#include "tests/support/property.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

TEST(TagMetrics, AreScikitLearns) {
  const Json cases = recorded("training/tag_metrics.json", "cases");
  for (const Json& test : cases) {
    const auto evaluation = multi_label_kind().start_evaluation({"a", "b", "c", "d", "e"});
    for (int64_t row = 0; row < test["logits"].size(); ++row) {
      evaluation->add(row, test["logits"][row].get<std::vector<float>>(),
                      test["tags"][row].get<std::vector<int32_t>>());
    }
    const std::vector<Metric> metrics = evaluation->metrics();
    ASSERT_EQ(metrics.size(), test["metrics"].size());
    for (const auto& [name, value] : metrics) {
      EXPECT_NEAR(value, test["metrics"][std::string(name)].get<double>(),
                  name == "loss" ? 1e-7 : 1e-12)
          << name;
    }
    const ReportJson per_tag = evaluation->per_class();
    for (const auto& [name, values] : test["per_tag"].items()) {
      for (size_t tag = 0; tag < values.size(); ++tag) {
        EXPECT_NEAR(per_tag[tag][name].get<double>(), values[tag].get<double>(), 1e-12)
            << name << tag;
      }
    }
  }
}

TEST(TagMetrics, AveragePrecisionIsTheAreaUnderEveryThresholdsStep) {
  expect_property([](const std::vector<std::pair<int8_t, bool>>& examples) {
    TagScores scores(1);
    double positives = 0;
    for (int64_t index = 0; const auto& [level, is_true] : examples) {
      const auto logit = static_cast<float>(level % 8);
      scores.add(index++, {&logit, 1}, is_true ? std::vector{0} : std::vector<int32_t>());
      positives += is_true ? 1 : 0;
    }
    RC_ASSERT(scores.average_precision(0).has_value() == (positives > 0));
    double area = 0;
    double hits = 0;
    double ranked = 0;
    for (int threshold = 8; threshold >= -8; --threshold) {
      const double hits_before = hits;
      for (const auto& [level, is_true] : examples) {
        ranked += level % 8 == threshold ? 1 : 0;
        hits += level % 8 == threshold && is_true ? 1 : 0;
      }
      if (hits > hits_before) area += (hits - hits_before) / positives * hits / ranked;
    }
    RC_ASSERT(std::abs(scores.average_precision(0).value_or(0) - area) < 1e-12);
  });
}

TEST(TagMetrics, LeaveOutATagThatNoExampleHasAndNeedOneThatSomeHave) {
  const auto evaluation = multi_label_kind().start_evaluation({"seen", "unseen"});
  evaluation->add(0, std::vector<float>{1, 5}, {});
  EXPECT_THAT([&] { evaluation->metrics(); }, fails_with("has a tag"));
  evaluation->add(1, std::vector<float>{-1, 5}, {0});
  EXPECT_EQ(evaluation->metrics().front().value, 0.5);
  EXPECT_EQ(evaluation->score_without({0}), 1.0);
  EXPECT_TRUE(evaluation->per_class()[1]["average_precision"].is_null());
}

TEST(TagLoss, IsTheMeanBinaryCrossEntropyOfSmoothedTags) {
  const Model model{.architecture = {.heads = {Head()}}};
  const ModelSpec spec{.model = &model, .classes = {3}, .batch_size = 2, .multi_label = {true}};
  const auto task = make_classification({.label_smoothing = 0.2});
  const std::vector<float> logits = {2, -1, 0.5, -3, 0, 1};
  const std::vector<double> targets = {0.9, 0.1, 0.9, 0.1, 0.1, 0.1};
  const Tensor tags = Tensor::of<int32_t>({2, 2}, {0, 2, kUnknownLabel, kUnknownLabel});
  NamedTensors given = task->step_inputs(spec, {.targets = {{label_target_name(0), tags}}});
  given["logits"] = Tensor::of({2, 1, 1, 3}, logits);

  Graph graph;
  graph.output("loss",
               task->add_loss(spec, {graph.input("logits", given["logits"].type())}, 1).total);
  double expected = 0;
  for (size_t k = 0; k < logits.size(); ++k) {
    const double probability = 1 / (1 + std::exp(-logits[k]));
    expected -=
        (targets[k] * std::log(probability) + (1 - targets[k]) * std::log(1 - probability)) / 6;
  }
  ReferenceDevice device;
  EXPECT_NEAR(interpret(graph, device, given).at("loss").values<float>()[0], expected, 1e-6);
}

}  // namespace

}  // namespace tic
