// The sizes of timm's families that have no recorded table, against timm's counts and logits.

#include <algorithm>
#include <cmath>

#include "backends/cpu/cpu_device.h"
#include "runtime/program.h"
#include "tests/models/zoo/recorded_model.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

// As in scripts/recorders/torch_variables.py.
Tensor golden_value_of(const ModelVariable& variable, bool is_of_head) {
  const std::string leaf = variable.name.substr(variable.name.rfind('/') + 1);
  const auto golden = [&](double offset, double scale) {
    return golden_variable(variable.name, variable.shape, offset, scale);
  };
  if (!is_trainable(variable.role)) return golden(variable.initializer.number, 0);
  if (leaf == "gamma") return golden(1, 0.2);
  if (leaf == "biases") return golden(0, 0.1);
  if (leaf == "layer_scale") return golden(0.5, 0.2);
  if (!leaf.ends_with("weights")) return golden(0, 0.2);
  if (is_of_head) return golden(0, 0.03);
  const Shape& shape = variable.shape;
  const int64_t fan_in = shape[0] * shape[1] * (leaf == "weights" ? shape[2] : 1);
  // As in Python, a tie goes to the even digit. A fan-in of 768 is one.
  return golden(0, std::nearbyint(1000 * std::sqrt(3.0 / fan_in)) / 1000);
}

std::vector<std::string> other_sizes() {
  const Json record = recorded("models/other_sizes.json");
  std::vector<std::string> names;
  for (const auto& entry : record.items()) names.push_back(entry.key());
  return names;
}

class OtherSize : public testing::TestWithParam<std::string> {
 protected:
  OtherSize() {
    graph.output("logits",
                 model.build(Scope(network), graph.input("images", images.type()), 10)[0]);
  }

  const Model& model = find_model(GetParam());
  const Json timm = recorded("models/other_sizes.json")[GetParam()];
  const Tensor images = golden_images(timm["batch"], timm["image_size"], 3);
  Graph graph;
  Network network{graph, TrainingMode{.dropout_keep_prob = 1}};
};

class SlowOtherSize : public OtherSize {};

INSTANTIATE_TEST_SUITE_P(Timms, OtherSize, testing::ValuesIn(other_sizes()), model_name);
INSTANTIATE_TEST_SUITE_P(Timms, SlowOtherSize, testing::ValuesIn(other_sizes()), model_name);

TEST_P(OtherSize, HasItsParametersAndImageSize) {
  int64_t parameters = 0;
  for (const ModelVariable& variable : network.variables) {
    if (is_trainable(variable.role)) parameters += element_count(variable.shape);
  }
  EXPECT_EQ(parameters, timm["parameters"]);
  EXPECT_EQ(model.default_image_size, timm["default_image_size"]);
}

TEST_P(SlowOtherSize, GivesItsTrainingLogits) {
  NamedTensors weights;
  const std::vector<ModelVariable>& variables = network.variables;
  for (size_t k = 0; k < variables.size(); ++k) {
    weights[variables[k].name] = golden_value_of(variables[k], k + 2 >= variables.size());
  }
  CpuDevice cpu(2);
  Program program(graph, cpu, weights);
  program.feed("images", images);
  program.run();
  expect_close(floats_of(program.fetch("logits")), flatten(timm["logits"]), {.absolute = 2e-4});
}

}  // namespace
}  // namespace tic
