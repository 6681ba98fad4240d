#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "backends/cpu/cpu_device.h"
#include "backends/selftest/interpreter.h"
#include "base/named.h"
#include "models/variable_specs.h"
#include "models/zoo/catalogue.h"
#include "tests/models/model_files/built_model.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::IsSupersetOf;

// With random variables, which depend on their order and not on their names.
std::vector<float> logits_of(const Model& model, const Shape& images) {
  BuiltModel built(model, images);
  built.graph.output("logits", built.heads.front());
  NamedTensors given = {{"images", random_floats(images, 0)}};
  for (const ModelVariable& variable : built.network.variables) {
    const int64_t count = element_count(variable.shape);
    const auto limit = static_cast<float>(std::sqrt(3.0 * variable.shape.back() / count));
    const bool is_factor = variable.name.ends_with("gamma") || variable.name.ends_with("variance");
    const Tensor values = is_factor ? random_floats(variable.shape, given.size(), 0.5, 1.5)
                                    : random_floats(variable.shape, given.size(), -limit, limit);
    given[variable.name] = values;
  }
  CpuDevice device(1);
  return floats_of(interpret(built.graph, device, given).at("logits"));
}

void expect_same_logits(const std::string& yaml, const std::string& built_in, int side) {
  const Shape images = {2, side, side, 3};
  expect_close(logits_of(model_from(yaml), images), logits_of(find_model(built_in), images),
               {1e-4, 1e-4});
}

TEST(ModelFile, CanSayCifarNet) {
  expect_same_logits(R"(
name: Net
defaults: {batch_norm: false}
trunk:
  layers:
    - &conv {conv: {depth: 64, kernel: 5}}
    - max_pool
    - local_response_norm
    - *conv
    - local_response_norm:
    - max_pool: {kernel: 2, stride: 2, padding: VALID}
heads:
  - name: Out
    layers: [dense: {depth: 384}, dropout: {keep_prob: 0.5}, dense: {depth: 192}]
)",
                     "cifarnet", 12);
}

TEST(ModelFile, CanSayResNet18) {
  std::string yaml = R"(
name: Net
defaults: {batch_norm: {epsilon: 1e-5}}
heads: [name: Out]
trunk:
  layers:
    - conv: {depth: 64, kernel: 7, stride: 2, padding: centred}
    - max_pool: {kernel: 3, padding: centred}
    - residual: {repeat: 2, layers: [conv: {depth: 64, repeat: 2}]}
)";
  for (const int depth : {128, 256, 512}) {
    yaml += fmt::format(
        "    - residual: {{layers: [conv: {{depth: {0}, stride: 2, padding: centred}}, conv: "
        "{{depth: {0}}}]}}\n"
        "    - residual: {{layers: [conv: {{depth: {0}, repeat: 2}}]}}\n",
        depth);
  }
  expect_same_logits(yaml, "resnet18", 40);
}

TEST(ModelFile, CanGoOnFromAnEndPointAsInceptionDoes) {
  expect_same_logits(R"(
name: Net
defaults: {batch_norm: {gamma: false}}
trunk:
  model: inception_v1
  end_point: Mixed_5b
  layers:
    - branches:
        paths:
          - [conv: {depth: 384, kernel: 1}]
          - [conv: {depth: 192, kernel: 1}, conv: {depth: 384}]
          - [conv: {depth: 48, kernel: [1, 1]}, conv: {depth: 128}]
          - [max_pool: {kernel: 3, stride: 1, padding: same}, conv: {depth: 128, kernel: 1}]
heads: [name: Out]
)",
                     "inception_v1", 40);
}

TEST(ModelFile, CanGoOnFromAnEndPointAsMobileNetV3Does) {
  expect_same_logits(R"(
name: Net
defaults: {activation: hard_swish}
trunk:
  model: mobilenet_v3_small
  end_point: layer_11
  layers:
    - residual:
        activation: none
        layers: [conv: {depth: 576, kernel: 1}, depthwise: {kernel: 5}, squeeze_excite, conv: {depth: 96, kernel: 1}]
    - conv: {depth: 576, kernel: 1}
heads: [{name: Out, layers: [global_avg_pool, dense: {depth: 1024, batch_norm: false}]}]
)",
                     "mobilenet_v3_small", 40);
}

TEST(ModelFile, TakesEveryBuiltInModelAsItsTrunk) {
  for (const Model& model : all_models()) {
    SCOPED_TRACE(model.name);
    const Model own = model_from(
        fmt::format("{{name: Net, trunk: {{model: {}}}, heads: [name: Out]}}", model.name));
    EXPECT_EQ(own.preprocessing, model.preprocessing);
    const Shape images = {1, own.default_image_size, own.default_image_size, 3};
    std::vector<std::string> expected = BuiltModel(model, images).variable_names();
    std::erase_if(expected, is_auxiliary);
    expected.end()[-2] = "Net/Out/Logits/weights";
    expected.end()[-1] = "Net/Out/Logits/biases";
    EXPECT_EQ(BuiltModel(own, images).variable_names(), expected);
  }
}

// The shapes are those in the papers, and in Slim's tests of its end points.
TEST(ModelFile, CutsModelsWhereSlimDoes) {
  struct Cut {
    const char* model;
    const char* end_point;
    int64_t side;
    int64_t depth;
  };
  const Cut cuts[] = {{"inception_v1", "Mixed_3c", 28, 480},
                      {"inception_v2", "Mixed_4a", 14, 576},
                      {"inception_v3", "Mixed_6e", 17, 768},
                      {"inception_v4", "Mixed_5a", 35, 384},
                      {"inception_resnet_v2", "PreAuxLogits", 17, 1088},
                      {"mobilenet_v1", "Conv2d_11_pointwise", 14, 512},
                      {"mobilenet_v2", "layer_18", 7, 320},
                      {"mobilenet_v2", "layer_19", 7, 1280},
                      {"mobilenet_v3_large", "layer_17", 7, 960},
                      {"mobilenet_edgetpu", "layer_3", 56, 32},
                      {"resnet_v1_50", "block2", 14, 512},
                      {"resnet18", "layer2", 28, 128},
                      {"vgg_16", "pool4", 14, 512},
                      {"alexnet_v2", "pool2", 12, 192},
                      {"lenet", "pool1", 14, 32}};
  for (const auto& [name, end_point, side, depth] : cuts) {
    const Model model = model_from(fmt::format(
        "{{name: Net, trunk: {{model: {}, end_point: {}}}, heads: [{{name: Out, layers: []}}]}}",
        name, end_point));
    const BuiltModel built(model, {1, model.default_image_size, model.default_image_size, 3});
    EXPECT_EQ(built.network.variables.end()[-2].shape[0], side * side * depth)
        << name << " " << end_point;
  }
}

// Checkpoints rest on these names.
TEST(ModelFile, NamesEachVariableAfterItsScopes) {
  const Model model = model_from(R"(
name: Net
defaults: {batch_norm: false}
trunk:
  layers:
    - conv: {depth: 2, repeat: 2}
    - block: {name: Stage, repeat: 2, layers: [depthwise]}
    - branches: {join: add, paths: [[], [separable: {depth: 2}]]}
    - residual: {layers: [conv: {name: Wide, depth: 4}]}
    - batch_norm
heads:
  - {name: A, layers: [dense: {depth: 3, batch_norm: true}]}
  - {name: B, from: Stage_1, loss_weight: 0.25}
)");
  const BuiltModel built(model, {1, 8, 8, 3});
  EXPECT_THAT(
      built.variable_names(),
      IsSupersetOf({"Net/Trunk/Conv/weights", "Net/Trunk/Conv_1/biases",
                    "Net/Trunk/Stage_2/Depthwise/depthwise_weights",
                    "Net/Trunk/Mixed/Branch_1/Separable/pointwise_weights",
                    "Net/Trunk/Residual/Wide/weights", "Net/Trunk/Residual/Shortcut/weights",
                    "Net/Trunk/BatchNorm/gamma", "Net/A/Dense/BatchNorm/moving_mean",
                    "Net/A/Logits/biases", "Net/B/Logits/weights"}));
  EXPECT_THAT(built.network.variables.end()[-2].shape, ElementsAre(2, BuiltModel::kClasses));
  EXPECT_EQ(model.heads()[1].loss_weight, 0.25);
  EXPECT_EQ(model.default_image_size, 224);
  EXPECT_EQ(model.preprocessing, "inception");
}

}  // namespace
}  // namespace tic
