// The update and averaging graphs on one variable `w`, against Slim's numbers.

#include <gtest/gtest.h>

#include "backends/cpu/cpu_device.h"
#include "runtime/program.h"
#include "tests/support/tensors.h"
#include "tests/training/slim_flags.h"
#include "training/clone_state.h"
#include "training/step_graphs.h"

namespace tic {
namespace {

using Floats = std::vector<float>;

class OneVariable {
 public:
  explicit OneVariable(const TrainOptions& options)
      : settings{.options = options.step,
                 .optimizer = make_optimizer(options.optimizer),
                 .groups = group_variables({{"w", {6}, {}, VariableRole::kUndecayed}}, {"w"})},
        state(allocate_state(settings, options.step.keeps_averages(), cpu)) {}

  void set(const std::string& name, const Json& values) {
    cpu.upload(Tensor::of({6}, values.get<Floats>()), state.variables.at(name));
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
    OneVariable variable(options_from(test["flags"]));
    variable.set("w", test["initial"]["w"]);
    variable.expect_stored(test["initial"], tolerance);
    for (size_t step = 0; step < test["after_step"].size(); ++step) {
      variable.set("w/gradient", slim["gradients"][step]);
      variable.run(update_graph(variable.settings), kLearningRate, test["learning_rates"][step]);
      variable.expect_stored(test["after_step"][step], tolerance);
    }
  }
}

TEST(Optimizers, AllLeaveTheWeightsAloneAtTheStartOfAWarmUp) {
  const Floats weights = {1, -2, 3, 0, 5, 6};
  for (const std::string& name : optimizer_names()) {
    OneVariable variable(options_from({{"optimizer", name}}));
    variable.set("w", weights);
    variable.set("w/gradient", Floats{1, 1, 0, 1, 1, 1});
    variable.run(update_graph(variable.settings), kLearningRate, 0);
    EXPECT_EQ(floats_of(variable.state.stored.at("w")), weights) << name;
  }
}

TEST(MovingAverages, FollowSlims) {
  const Json slim = recorded("training/moving_average.json");
  for (const Json& test : slim["cases"]) {
    OneVariable variable(options_from({{"moving_average_decay", test["moving_average_decay"]}}));
    variable.set(test["shadow_name"], test["initial_shadow"]);
    for (const Json& update : test["updates"]) {
      variable.set("w", update["w"]);
      variable.run(averaging_graph(variable.settings), kLeastAverageRate,
                   least_average_rate(update["global_step"]));
      expect_close(variable.state.stored.at(test["shadow_name"]).values<float>(),
                   update["shadow"].get<Floats>(), {slim["tolerance"]["absolute"]});
    }
  }
}

}  // namespace
}  // namespace tic
