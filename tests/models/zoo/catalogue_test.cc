#include "models/zoo/catalogue.h"

#include <cmath>
#include <set>

#include "base/named.h"
#include "graph/ops/basic.h"
#include "tests/models/zoo/recorded_model.h"
#include "tests/support/matchers.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

struct Built {
  Built(const Model& model, int side, int channels = 3, int classes = 10) {
    const Value images = graph.input("images", floats({2, side, side, channels}));
    heads = model.build(Scope(network), images, classes);
  }

  Graph graph;
  Network network{graph, TrainingMode{.example_keys = graph.input("keys", {DType::kInt64, {2}})}};
  Values heads;
};

class EveryModel : public testing::TestWithParam<std::string> {
 protected:
  const Model& model = find_model(GetParam());
};

class EveryTable : public EveryModel {
 protected:
  const Json slim = recorded("models/" + GetParam() + ".json");
};

INSTANTIATE_TEST_SUITE_P(LargeCatalogue, EveryModel, testing::ValuesIn(names_of(all_models())),
                         model_name);
INSTANTIATE_TEST_SUITE_P(LargeCatalogue, EveryTable, testing::ValuesIn(models_with_tables()),
                         model_name);

TEST_P(EveryTable, HasSlimsVariablesInitializersAndDecay) {
  ASSERT_EQ(model.default_image_size, slim["default_image_size"]);
  const Built built(model, model.default_image_size, slim["channels"]);
  ASSERT_EQ(built.network.variables.size(), slim["variables"].size());
  for (size_t k = 0; const ModelVariable& variable : built.network.variables) {
    const Json& row = slim["variables"][k++];
    const Json ours = {variable.name,
                       variable.shape,
                       is_trainable(variable.role) ? 1 : 0,
                       describe(variable.initializer),
                       variable.role == VariableRole::kDecayed ? 1 : 0,
                       row[5],
                       row[6]};
    EXPECT_EQ(ours, row);
  }
}

TEST_P(EveryTable, HasSlimsDropout) {
  std::vector<float> keep_probabilities;
  const Built built(model, model.default_image_size);
  for (const Node& node : built.graph.nodes()) {
    if (const auto* op = node.op.as<Dropout>()) keep_probabilities.push_back(op->keep_probability);
  }
  EXPECT_EQ(keep_probabilities, slim["keep_probs"].get<std::vector<float>>());
}

TEST_P(EveryModel, GivesOneRowOfLogitsAtAnySizeFromItsSmallest) {
  for (int side = model.min_image_size; side < 420; side += side < 140 ? 3 : 16) {
    const Built built(model, side);
    for (const Value head : built.heads) {
      EXPECT_EQ(head.shape(), (Shape{2, 1, 1, 10})) << "at " << side;
    }
  }
  if (model.min_image_size > 1) {
    EXPECT_THAT([&] { Built(model, model.min_image_size - 1); }, fails_with("window fits"));
  }
}

// Evaluation reads the channels and the classes off these two.
TEST_P(EveryModel, StartsWithItsFirstKernelAndEndsWithTheBiasOfItsLogits) {
  const Built built(model, model.default_image_size, 1, 77);
  EXPECT_EQ(built.network.variables.front().shape.at(2), 1);
  EXPECT_EQ(built.network.variables.back().shape, Shape{77});
}

TEST(Catalogue, NamesTheAuxiliaryKernelAfterItsSize) {
  const Built built(find_model("inception_v3"), 139);
  EXPECT_THAT(built.network.variables,
              testing::Contains(testing::Field(&ModelVariable::name,
                                               "InceptionV3/AuxLogits/Conv2d_2a_1x1/weights")));
}

TEST_P(EveryTable, HasSlimsScheduledDropPath) {
  Graph graph;
  Network network{graph, TrainingMode{.example_keys = graph.input("keys", {DType::kInt64, {1}}),
                                      .step = graph.input("step", floats({}))}};
  const int side = model.default_image_size;
  model.build(Scope(network), graph.input("images", floats({1, side, side, 3})), 10);
  std::vector<float> ours;
  std::set<uint64_t> keys;
  for (const Node& node : graph.nodes()) {
    const auto* op = node.op.as<Dropout>();
    if (op == nullptr || op->ramp_steps == 0) continue;
    EXPECT_EQ(op->ramp_steps, slim["drop_path"]["ramp_steps"]);
    EXPECT_TRUE(keys.insert(op->layer_key).second) << "paths are dropped one by one";
    ours.push_back(op->keep_probability);
  }
  const bool has_it = slim.contains("drop_path");
  expect_close(ours, has_it ? flatten(slim["drop_path"]["final_keep_probs"]) : std::vector<float>{},
               {1e-6});
}

TEST(Catalogue, SuggestsTheNearestName) {
  EXPECT_THAT([] { find_model("inceptionv3"); },
              fails_with("--model_name=inceptionv3", "Did you mean inception_v3?"));
}

struct Spread {
  double variance = 0;
  float largest = 0;
};

// With a fan-in of 900, and a fan-out of 1800.
Spread spread_of(Initializer initializer) {
  const Tensor weights = initial_values(initializer, {3, 3, 100, 200}, 1);
  Spread spread;
  for (const float weight : weights.values<float>()) {
    spread.variance += double{weight} * weight / weights.type().elements();
    spread.largest = std::max(spread.largest, std::abs(weight));
  }
  return spread;
}

TEST(Initializer, HeFanInHasTheVarianceOfSlims) {
  constexpr double kVarianceLeftByTruncation = 0.7737413;
  EXPECT_NEAR(spread_of(kHeFanIn).variance / (2.6 / 900), kVarianceLeftByTruncation, 0.01);
}

TEST(Initializer, KaimingFanOutIsAWholeNormal) {
  const auto [variance, largest] = spread_of(kKaimingFanOut);
  EXPECT_NEAR(variance / (2.0 / 1800), 1, 0.01);
  EXPECT_GT(largest, 3.5 * std::sqrt(variance));
}

TEST(Initializer, XavierIsUniformWithinItsLimit) {
  const auto [variance, largest] = spread_of(kXavier);
  EXPECT_NEAR(variance / (2.0 / 2700), 1, 0.01);
  EXPECT_NEAR(largest, std::sqrt(6.0 / 2700), 1e-5);
}

}  // namespace
}  // namespace tic
