// The clipping, update and averaging graphs, against the numbers of Slim, PyTorch and timm.

#include <gtest/gtest.h>

#include <cmath>

#include "backends/cpu/cpu_device.h"
#include "kernels/formulas/norms.h"
#include "runtime/program.h"
#include "step/clone_state.h"
#include "step/step_graphs.h"
#include "tests/step/slim_flags.h"
#include "tests/support/matchers.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using Floats = std::vector<float>;

using enum VariableRole;

class Variables {
 public:
  explicit Variables(const TrainOptions& options,
                     const std::vector<ModelVariable>& variables = {{"w", {6}, {}, kUndecayed}})
      : settings{.options = options.step,
                 .optimizer = make_optimizer(options.optimizer),
                 .groups = group_variables(variables, trained_variables(variables, ""))},
        state(allocate_state(settings, options.step.keeps_averages(), cpu)) {}

  void set(const std::string& name, const Json& values) {
    cpu.upload(Tensor::of({std::ssize(values)}, values.get<Floats>()), state.variables.at(name));
  }

  void update(float rate) {
    for (const Graph& part : clipping_graph(settings).parts)
      Program(part, cpu, state.variables).run();
    run(update_graph(settings), kLearningRate, rate);
  }

  void run(const Graph& graph, const char* input, float value) {
    Program program(graph, cpu, state.variables);
    program.feed(input, Tensor::scalar(value));
    program.run();
  }

  // `expected` has everything that a checkpoint would.
  void expect_stored(Json expected, Tolerance tolerance) const {
    expected.erase("global_step");
    ASSERT_EQ(state.stored.size(), expected.size());
    for (const auto& [name, values] : expected.items()) {
      SCOPED_TRACE(name);
      expect_close(state.stored.at(name).values<float>(),
                   values.is_array() ? values.get<Floats>() : Floats{values.get<float>()},
                   tolerance);
    }
  }

  CpuDevice cpu{1};
  StepSettings settings;
  CloneState state;
};

TEST(Optimizers, TakeSlimsStepsAndKeepSlimsSlots) {
  const Json slim = recorded("training/optimizers.json");
  for (const Json& test : slim["cases"]) {
    SCOPED_TRACE(test["flags"].dump());
    const std::string kind = test["flags"]["optimizer"] == "ftrl" ? "ftrl_" : "";
    const Tolerance tolerance{slim["tolerance"][kind + "absolute"],
                              slim["tolerance"][kind + "relative"]};
    Variables variable(options_from(test["flags"]));
    variable.set("w", test["initial"]["w"]);
    variable.expect_stored(test["initial"], tolerance);
    for (size_t step = 0; step < test["after_step"].size(); ++step) {
      variable.set("w/gradient", slim["gradients"][step]);
      variable.update(test["learning_rates"][step]);
      variable.expect_stored(test["after_step"][step], tolerance);
    }
  }
}

TEST(Optimizers, AllLeaveTheWeightsAloneAtTheStartOfAWarmUp) {
  const Floats weights = {1, -2, 3, 0, 5, 6};
  for (const std::string& name : optimizer_names()) {
    Variables variable(options_from({{"optimizer", name}}));
    variable.set("w", weights);
    variable.set("w/gradient", Floats{1, 1, 0, 1, 1, 1});
    variable.update(0);
    EXPECT_EQ(floats_of(variable.state.stored.at("w")), weights) << name;
  }
}

TEST(Optimizers, TakeTheStepsOfPyTorchAndTimm) {
  const Json torch = recorded("training/torch.json", "optimizers");
  for (const Json& test : torch["cases"]) {
    SCOPED_TRACE(test["flags"].dump());
    Variables variables(options_from(test["flags"]), {{"kernel", {18}, {}, kDecayed},
                                                      {"bias", {3}, {}, kUndecayed},
                                                      {"zeros", {4}, {}, kDecayed}});
    for (const auto& [name, values] : torch["initial"].items()) variables.set(name, values);
    for (size_t step = 0; step < torch["gradients"].size(); ++step) {
      for (const auto& [name, values] : torch["gradients"][step].items())
        variables.set(name + "/gradient", values);
      variables.update(torch["learning_rates"][step]);
    }
    for (const auto& [name, values] : test["final"].items()) {
      SCOPED_TRACE(name);
      // As a float, 0.999 leaves 1 - beta2 wrong by 1.3e-5 of itself.
      expect_close(variables.state.stored.at(name).values<float>(), values.get<Floats>(),
                   {2e-6, 3e-5});
    }
  }
}

TEST(Lamb, HasOneTrustRatioForAVariableOfSeveralPieces) {
  constexpr int64_t kCount = 2 * formulas::kMaxChunkSize + 5;
  constexpr double kDecay = 0.01;
  Variables variable(
      options_from({{"optimizer", "lamb"}, {"weight_decay", kDecay}, {"clip_gradient_norm", 0}}),
      {{"w", {kCount}, {}, kDecayed}});
  Floats weights(kCount);
  double of_weights = 0;
  double of_direction = 0;
  for (int64_t i = 0; i < kCount; ++i) {
    weights[i] = 3.0F * i / kCount;
    of_weights += std::pow(weights[i], 2);
    of_direction += std::pow(1 + kDecay * weights[i], 2);  // At first, Adam's part is the sign.
  }
  variable.set("w", weights);
  variable.set("w/gradient", Floats(kCount, 7));
  variable.update(0.5F);
  for (float& weight : weights)
    weight -= 0.5 * std::sqrt(of_weights / of_direction) * (1 + kDecay * weight);
  expect_close(variable.state.stored.at("w").values<float>(), weights, {1e-5});
}

TEST(Clipping, LeavesSoundGradientsAloneBesideANan) {
  Variables variable(options_from({{"optimizer", "sgd"}, {"clip_gradient_norm", 1}}));
  const std::span<float> gradient = variable.state.variables.at("w/gradient").values<float>();
  gradient[0] = NAN;
  gradient[1] = 5;
  variable.update(1);
  EXPECT_TRUE(std::isnan(gradient[0]));
  EXPECT_EQ(gradient[1], 5);
}

TEST(Nesterov, IsRefusedForOtherOptimizers) {
  EXPECT_THAT([] { make_optimizer({.name = "adam", .use_nesterov = true}); },
              fails_with("--use_nesterov", "--optimizer=momentum"));
}

TEST(MovingAverages, FollowSlims) {
  const Json slim = recorded("training/moving_average.json");
  for (const Json& test : slim["cases"]) {
    Variables variable(options_from({{"moving_average_decay", test["moving_average_decay"]}}));
    variable.set(test["shadow_name"], test["initial_shadow"]);
    for (const Json& update : test["updates"]) {
      variable.set("w", update["w"]);
      variable.run(averaging_graph(variable.settings), kMinAverageRate,
                   min_average_rate(update["global_step"]));
      expect_close(variable.state.stored.at(test["shadow_name"]).values<float>(),
                   update["shadow"].get<Floats>(), {slim["tolerance"]["absolute"]});
    }
  }
}

}  // namespace
}  // namespace tic
