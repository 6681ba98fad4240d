#include "graph/ops/loss.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "backends/cpu/cpu_device.h"
#include "backends/selftest/interpreter.h"
#include "graph/ops/basic.h"
#include "tasks/classification/single_label/scores.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

TEST(CrossEntropy, GivesSlimsLossAndGradient) {
  const Json slim = recorded("training/losses.json");
  const Tolerance tolerance{slim["tolerance"]["absolute"], slim["tolerance"]["relative"]};
  const Tensor logits = Tensor::of({4, 5}, flatten(slim["logits"]));
  CpuDevice cpu(1);
  for (const Json& test : slim["cases"]) {
    const Tensor labels = Tensor::of({4}, test["labels"].get<std::vector<int32_t>>());
    const Tensor targets = run_op(cpu, SmoothTargets{5, test["label_smoothing"]}, {labels})[0];
    const Tensor loss = run_op(cpu, CrossEntropy{test["weight"]}, {logits, targets})[0];
    const Tensor gradient =
        run_op(cpu, CrossEntropyGrad{test["weight"]}, {Tensor::scalar(1.0F), logits, targets})[0];
    expect_close(loss.values<float>(), std::vector{test["loss"].get<float>()}, tolerance);
    expect_close(gradient.values<float>(), flatten(test["gradient"]), tolerance);
  }
}

TEST(Scores, SettleTiesAsSlimDoes) {
  const Json slim = recorded("training/losses.json")["metrics_with_ties"];
  for (size_t k = 0; k < slim["labels"].size(); ++k) {
    Scores scores(7);
    scores.add(slim["logits"][k].get<std::vector<float>>(), slim["labels"][k]);
    EXPECT_EQ(scores.overall().accuracy() == 1, slim["counts_for_accuracy"][k]) << k;
    EXPECT_EQ(scores.recall_5() == 1, slim["counts_for_recall_5"][k]) << k;
  }
}

TEST(Scores, HaveSlimsUnsmoothedLoss) {
  const Json slim = recorded("training/losses.json");
  const Json& unsmoothed = slim["cases"][0];
  Scores scores(5);
  for (size_t k = 0; k < slim["logits"].size(); ++k) {
    scores.add(slim["logits"][k].get<std::vector<float>>(), unsmoothed["labels"][k]);
  }
  EXPECT_NEAR(scores.loss(), unsmoothed["loss"], 1e-5);
}

TEST(Dropout, KeepsItsShareAndFollowsTheExample) {
  constexpr int64_t kValues = 20000;
  CpuDevice cpu(1);
  const Tensor ones = random_floats({3, kValues}, 0, 1, 1);
  const std::vector<float> y =
      floats_of(run_op(cpu, Dropout{0.8F, 1}, {ones, Tensor::of<int64_t>({3}, {5, 6, 5})})[0]);
  const auto row = [&](int k) { return std::span(y).subspan(k * kValues, kValues); };

  const int64_t kept = std::ranges::count(row(0), 1.25F);
  EXPECT_EQ(kept + std::ranges::count(row(0), 0.0F), kValues);
  EXPECT_NEAR(kept, 0.8 * kValues, 5 * std::sqrt(0.8 * 0.2 * kValues));
  EXPECT_FALSE(std::ranges::equal(row(0), row(1)));
  EXPECT_TRUE(std::ranges::equal(row(0), row(2)));
}

}  // namespace
}  // namespace tic
