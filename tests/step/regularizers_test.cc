// Losses, mixing and stochastic depth, against the numbers of PyTorch and timm.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "backends/cpu/cpu_device.h"
#include "backends/selftest/interpreter.h"
#include "base/random.h"
#include "graph/ops/image.h"
#include "graph/passes/differentiate.h"
#include "models/zoo/catalogue.h"
#include "step/step_graphs.h"
#include "tasks/classification/mixing.h"
#include "tests/step/slim_flags.h"
#include "tests/step/tiny_run.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

using Floats = std::vector<float>;

Tensor keys_from(int64_t first, int64_t count) {
  Tensor keys = Tensor::zeros({DType::kInt64, {count}});
  for (int64_t& key : keys.values<int64_t>())
    key = static_cast<int64_t>(formulas::random_bits(1, first++));
  return keys;
}

Graph gradient_graph_of(const Model& model, const StepOptions& options,
                        const ClassificationOptions& task = {}, int batch_size = 2) {
  const ModelSpec spec{
      &model, &find_preprocessing("inception"), {5}, batch_size, model.default_image_size};
  return gradient_graph({.spec = spec, .options = options, .task = make_classification(task)}, 0, 1)
      .parts[0];
}

TEST(Losses, OfMixedTargetsAreThoseOfPyTorchAndTimm) {
  const Json torch = recorded("training/torch.json", "losses");
  const Batch batch{.targets = {{label_target_name(0),
                                 Tensor::of({4}, torch["labels"].get<std::vector<int32_t>>())}}};
  const Floats shares = torch["own_shares"];
  CpuDevice cpu(1);
  for (const Json& test : torch["cases"]) {
    SCOPED_TRACE(test["flags"].dump() + test["class_weights"].dump());
    ClassificationOptions options = options_from(test["flags"]).task.classification;
    const auto weights = test["class_weights"].get<Floats>();
    NamedTensors given =
        make_classification(options, weights)->step_inputs(tiny_settings({}, {}).spec, batch);
    options.mixing.mixup_alpha = 1;
    given[kTargetMixes] = Tensor::of<float>({2, 5}, {shares[0], 0, 0, 0, 0, shares[1], 0, 0, 0, 0});
    given["logits"] = Tensor::of({4, 1, 1, 5}, torch["logits"].get<Floats>());

    Graph graph;
    const Value logits = graph.input("logits", given["logits"].type());
    const auto [loss, of_heads] =
        make_classification(options, weights)->add_loss(tiny_settings({}, {}).spec, {logits}, 1);
    graph.output(loss_of_head(0), of_heads[0]);
    graph.output("gradient", differentiate(loss, fill(graph, {}, 1), {logits})[0]);
    const NamedTensors results = interpret(graph, cpu, given);
    expect_close(floats_of(results.at(loss_of_head(0))), Floats{test["loss"].get<float>()},
                 {0, 1e-6});
    expect_close(floats_of(results.at("gradient")), test["gradient"].get<Floats>(), {2e-7, 1e-6});
  }
}

TEST(Losses, RefuseFlagsThatWouldDoNothing) {
  const Model& model = find_model("lenet");
  EXPECT_THAT([&] { gradient_graph_of(model, {}, {.loss = "sigmod"}); },
              fails_with("--loss=sigmod", "Did you mean sigmoid"));
  EXPECT_THAT([&] { gradient_graph_of(model, {}, {.sigmoid_target_threshold = 0.2}); },
              fails_with("Use --loss=sigmoid"));
}

// Each pair is a picture of ones and a picture of zeros.
Batch ones_and_zeros(int64_t pairs, int64_t rows, int64_t columns, int64_t first_key = 0) {
  const Tensor images = Tensor::zeros(floats({2 * pairs, rows, columns, 1}));
  for (int64_t pair = 0; pair < pairs; ++pair) {
    std::ranges::fill(images.values<float>().subspan(2 * pair * rows * columns, rows * columns), 1);
  }
  return {.images = images, .keys = keys_from(first_key, 2 * pairs)};
}

TEST(Mixing, IsDistributedAsTimms) {
  constexpr int64_t kPairs = 10000;
  constexpr Tolerance kFourDeviations{4 * 0.5 / 100};
  const Json timm = recorded("training/torch.json", "mixing");
  const int64_t rows = timm["size"][0];
  const int64_t columns = timm["size"][1];
  const int64_t area = rows * columns;
  const Floats shares = timm["shares"];
  const Batch batch = ones_and_zeros(kPairs, rows, columns);
  CpuDevice cpu(1);
  for (const Json& test : timm["cases"]) {
    SCOPED_TRACE(test["flags"].dump());
    const NamedTensors mixes =
        mixing_inputs(options_from(test["flags"]).task.classification.mixing, batch);
    const Floats images =
        floats_of(run_op(cpu, MixPairs{}, {batch.images, mixes.at(kImageMixes)})[0]);
    const Floats targets = floats_of(
        run_op(cpu, MixPairs{}, {ones_and_zeros(kPairs, 1, 1).images, mixes.at(kTargetMixes)})[0]);

    Floats share_below(shares.size());
    Floats mean_of_rows(rows);
    Floats mean_of_columns(columns);
    for (int64_t example = 0; example < 2 * kPairs; ++example) {
      double sum = 0;
      for (int64_t pixel = 0; pixel < area; ++pixel) sum += images[example * area + pixel];
      ASSERT_NEAR(sum / area, targets[example], 1e-6) << "the target tells what the picture shows";
    }
    for (int64_t first = 0; first < 2 * kPairs; first += 2) {
      for (size_t k = 0; k < shares.size(); ++k)
        share_below[k] += targets[first] < shares[k] ? 1.0F / kPairs : 0;
      for (int64_t pixel = 0; pixel < area; ++pixel) {
        mean_of_rows[pixel / columns] += images[first * area + pixel] / (kPairs * columns);
        mean_of_columns[pixel % columns] += images[first * area + pixel] / (kPairs * rows);
      }
    }
    expect_close(share_below, test["share_below"].get<Floats>(), kFourDeviations);
    expect_close(mean_of_rows, test["mean_of_rows"].get<Floats>(), kFourDeviations);
    expect_close(mean_of_columns, test["mean_of_columns"].get<Floats>(), kFourDeviations);
  }
}

TEST(Mixing, FollowsThePairAndNotItsBatch) {
  const auto mixes_of = [](int64_t pairs, int64_t first_key) {
    const MixingOptions options{.mixup_alpha = 1, .cutmix_alpha = 1};
    return floats_of(
        mixing_inputs(options, ones_and_zeros(pairs, 9, 7, first_key)).at(kImageMixes));
  };
  Floats in_two_batches = mixes_of(3, 0);
  std::ranges::copy(mixes_of(5, 6), std::back_inserter(in_two_batches));
  EXPECT_EQ(in_two_batches, mixes_of(8, 0));
  EXPECT_NE(mixes_of(3, 0), mixes_of(3, 6));
}

TEST(Mixing, ReachesTheImagesAndTheTargetsAndNeedsAPair) {
  const ClassificationOptions options{.mixing = {.cutmix_alpha = 1}};
  const auto is_mixing = [](const Node& node) { return node.op.as<MixPairs>() != nullptr; };
  const Model& model = find_model("lenet");
  EXPECT_EQ(std::ranges::count_if(gradient_graph_of(model, {}, options).nodes(), is_mixing), 2);
  EXPECT_EQ(std::ranges::count_if(gradient_graph_of(model, {}).nodes(), is_mixing), 0);
  EXPECT_THAT([&] { gradient_graph_of(model, {}, options, 1); },
              fails_with("--batch_size of at least 2"));
}

// Of the blocks that are ever dropped.
Floats drop_rates(const Model& model) {
  const Graph graph = gradient_graph_of(model, {.dropout_keep_prob = 1, .drop_path_rate = 0.2});
  Floats rates;
  for (const Node& node : graph.nodes()) {
    if (const auto* dropout = node.op.as<Dropout>()) rates.push_back(1 - dropout->keep_probability);
  }
  return rates;
}

TEST(StochasticDepth, HasTimmsRates) {
  const Json timm = recorded("training/torch.json", "drop_path_rates");
  for (const auto& [name, rates] : timm.items()) {
    expect_close(drop_rates(find_model(name)), rates.get<Floats>(), {1e-7});
  }
}

TEST(StochasticDepth, ReachesEveryResidualBlockButTheFirst) {
  const std::map<std::string, size_t> blocks = {{"resnet_v1_50", 16},
                                                {"resnet_v2_50", 16},
                                                {"mobilenet_v2", 10},
                                                {"mobilenet_v3_large", 10},
                                                {"inception_resnet_v2", 40}};
  for (const auto& [name, count] : blocks)
    EXPECT_EQ(drop_rates(find_model(name)).size(), count - 1) << name;
  EXPECT_THAT([] { drop_rates(find_model("mobilenet_v1")); },
              fails_with("--drop_path_rate", "mobilenet_v1 has none"));
}

TEST(StochasticDepth, DropsWholeExamplesAndEachBlockOnItsOwn) {
  constexpr int64_t kBatch = 10000;
  constexpr int64_t kSize = 12;
  const NamedTensors given = {{"keys", keys_from(0, kBatch)}};
  Graph graph;
  Network network{graph, TrainingMode{.example_keys = graph.input("keys", given.at("keys").type()),
                                      .drop_path_rates = {0.2, 0.5}}};
  const Scope scope(network);
  graph.output("y", drop_path(scope, drop_path(scope, fill(graph, {kBatch, 2, 2, 3}, 1))));
  CpuDevice cpu(1);
  const Floats y = floats_of(interpret(graph, cpu, given).at("y"));

  int kept = 0;
  for (int64_t first = 0; first < std::ssize(y); first += kSize) {
    ASSERT_EQ(std::count(&y[first], &y[first] + kSize, y[first] == 0 ? 0 : 2.5F), kSize);
    if (y[first] != 0) ++kept;
  }
  EXPECT_NEAR(kept, 0.8 * 0.5 * kBatch, 4 * std::sqrt(0.4 * 0.6 * kBatch));
}

}  // namespace
}  // namespace tic
