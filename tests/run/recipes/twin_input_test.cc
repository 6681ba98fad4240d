// What each ImageNet recipe feeds its network, against what its source's own code feeds.

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "backends/cpu/cpu_device.h"
#include "backends/selftest/interpreter.h"
#include "data/image/decode.h"
#include "graph/ops/image.h"
#include "tasks/classification/mixing.h"
#include "tests/data/image/distributions.h"
#include "tests/data/pipeline/fake_dataset.h"
#include "tests/run/recipes/twin.h"
#include "training/training_input.h"

namespace tic {
namespace {

constexpr int kRows = 100;

// Each channel's mean and deviation, the mean step down and across, and how much brighter the top
// half and the left half are than the others.
constexpr int kMeasures = 10;
using Measured = std::array<std::vector<double>, kMeasures>;

void measure(std::span<const float> image, int64_t side, Measured& measured) {
  const auto pixels = static_cast<double>(side * side);
  std::array<double, kMeasures> sums{};
  for (int64_t i = 0; i < std::ssize(image); ++i) {
    const int64_t x = i / 3 % side;
    const int64_t y = i / 3 / side;
    const double value = image[i];
    sums[i % 3] += value / pixels;
    sums[3 + i % 3] += value * value / pixels;
    if (y > 0) sums[6] += std::abs(value - image[i - 3 * side]) / (3 * (pixels - side));
    if (x > 0) sums[7] += std::abs(value - image[i - 3]) / (3 * (pixels - side));
    sums[8] += (y < side / 2 ? value : -value) / (1.5 * pixels);
    sums[9] += (x < side / 2 ? value : -value) / (1.5 * pixels);
  }
  for (int c = 0; c < 3; ++c)
    sums[3 + c] = std::sqrt(std::max(sums[3 + c] - sums[c] * sums[c], 0.0));
  for (int k = 0; k < kMeasures; ++k) measured[k].push_back(sums[k]);
}

// Of the next batches, as they reach the network.
Measured measure_input(InputPipeline pipeline, const ModelSpec& spec, int batches) {
  CpuDevice cpu(1);
  Graph graph;
  graph.output("images", add_preprocessing(graph, spec));
  Measured measured;
  for (int k = 0; k < batches; ++k) {
    const Batch batch = pipeline.next().value();
    const Tensor images = interpret(graph, cpu, image_inputs(batch)).at("images");
    for (int64_t row = 0; row < batch.examples; ++row) {
      measure(row_view(images, row).values<float>(), images.shape()[1], measured);
    }
  }
  return measured;
}

// `slack` allows for values that tie but for rounding.
testing::AssertionResult has_deciles(const std::vector<double>& values, const Json& deciles,
                                     double slack) {
  for (double share = 0.1; const double decile : deciles) {
    const double allowed = share_allowance(share, std::ssize(values));
    if (share_below(values, decile - slack) > share + allowed ||
        share_below(values, decile + slack) < share - allowed) {
      return testing::AssertionFailure()
             << share_below(values, decile) << " of ours are below " << decile << ", not " << share;
    }
    share += 0.1;
  }
  return testing::AssertionSuccess();
}

// The size is set last, since it is too small for some of the networks, which are not built here.
TrainOptions for_one_picture(const Twin& twin) {
  const std::string rows = std::to_string(kRows);
  TrainOptions options = twin.options({"--batch_size=" + rows, "--global_batch_size=" + rows});
  options.common.image_size = twin.source["input"]["side"].get<int>();
  return options;
}

FakeDataset the_picture() {
  FakeDataset dataset;
  dataset.add(decode_image({read_file(test_data("recipes/picture.png"))}, 3));
  return dataset;
}

testing::AssertionResult augments_as_the_source(const Twin& twin) {
  const TrainOptions options = for_one_picture(twin);
  const FakeDataset dataset = the_picture();
  const Json& input = twin.source["input"];
  const Measured measured = measure_input(open_training_input(options, dataset),
                                          training_spec_for(options.common, stand_in_dataset()),
                                          input["samples"].get<int>() / kRows);
  for (int k = 0; k < kMeasures; ++k) {
    testing::AssertionResult result = has_deciles(measured[k], input["training"][k], 1e-4);
    if (!result) return result << ", in measure " << k;
  }
  return testing::AssertionSuccess();
}

using RecipeInput = testing::TestWithParam<std::string>;

TEST_P(RecipeInput, IsAugmentedAsItsSources) {
  EXPECT_TRUE(augments_as_the_source(Twin(GetParam())));
}

TEST_P(RecipeInput, IsCroppedForEvaluationAsItsSources) {
  const Twin twin(GetParam());
  const TrainOptions options = for_one_picture(twin);
  const FakeDataset dataset = the_picture();
  const Measured measured =
      measure_input(InputPipeline::for_evaluation(dataset, input_for(options.common)),
                    inference_spec_for(options.common, stand_in_dataset()), 1);
  for (int k = 0; k < kMeasures; ++k) {
    EXPECT_NEAR(measured[k].at(0), twin.source["input"]["evaluation"][k], 1e-3) << "measure " << k;
  }
}

INSTANTIATE_TEST_SUITE_P(ImageNet, RecipeInput, testing::ValuesIn(imagenet_recipes()),
                         name_of_recipe);

using OtherAugmentation = testing::TestWithParam<Departure>;

TEST_P(OtherAugmentation, HasAnotherDistribution) {
  EXPECT_FALSE(augments_as_the_source(Twin(GetParam().recipe, {GetParam().flag})));
}

INSTANTIATE_TEST_SUITE_P(RecipeTwins, OtherAugmentation,
                         testing::Values(Departure{"imagenet_resnet50_a1", "--auto_augment=rand"},
                                         Departure{"imagenet_inception_v3", "--nochroma_jitter"}));

INSTANTIATE_TEST_SUITE_P(
    SlowRecipeTwins, OtherAugmentation,
    testing::Values(Departure{"imagenet_resnet50_a1", "--norandom_interpolation"},
                    Departure{"imagenet_resnet50_a1", "--rand_augment_magnitude=15"},
                    Departure{"imagenet_resnet50", "--nomirror"},
                    Departure{"imagenet_mobilenet_v2", "--min_crop_area=0.2"}));

TEST(RecipeA1, MixesAsTimm) {
  const Twin twin("imagenet_resnet50_a1");
  const MixingOptions options = twin.options().task.classification.mixing;
  const int64_t side = twin.source["input"]["side"];
  const int samples = twin.source["input"]["samples"];
  const Tensor images = Tensor::zeros(floats({4, side, side, 1}));
  std::vector<double> own_shares;
  double blended = 0;
  double pairs_alike = 0;
  for (int64_t key = 0; key < 4L * samples; key += 4) {
    const NamedTensors mixes = mixing_inputs(
        options,
        {.images = images, .keys = Tensor::of<int64_t>({4}, {key, key + 1, key + 2, key + 3})});
    const auto* of_images = reinterpret_cast<const formulas::Mix*>(mixes.at(kImageMixes).data());
    const auto* of_targets = reinterpret_cast<const formulas::Mix*>(mixes.at(kTargetMixes).data());
    own_shares.push_back(of_targets[0].own_share);
    blended += of_images[0].own_share > 0 && of_images[0].own_share < 1 ? 1 : 0;
    pairs_alike += of_targets[0].own_share == of_targets[1].own_share ? 1 : 0;
  }
  const Json& timm = twin.source["mixing"];
  EXPECT_TRUE(has_deciles(own_shares, timm["own_share"], 1e-4));
  EXPECT_NEAR(blended / samples, timm["blended"], share_allowance(0.5, samples));
  EXPECT_EQ(pairs_alike / samples, timm["pairs_alike"]);
}

TEST(RecipeA1, RepeatsPicturesAsTimm) {
  const Twin twin("imagenet_resnet50_a1");
  const Json& timm = twin.source["repeats"];
  const int64_t examples = timm["examples"];
  FakeDataset dataset;
  while (dataset.size() < examples) dataset.add(black_image({1, 1}, 3));
  const TrainOptions options = twin.options({"--train_image_size=1", "--input_cache_mb=0"});
  InputPipeline pipeline = open_training_input(options, dataset);
  std::vector<int32_t> stream;
  while (std::ssize(stream) < 2 * examples) {
    const Batch batch = pipeline.next().value();
    std::ranges::copy(batch.targets.at(label_target_name(0)).values<int32_t>(),
                      std::back_inserter(stream));
  }

  // The mean number of different pictures in each stretch of this length.
  const auto pictures_in = [&](int64_t length) {
    double sum = 0;
    for (auto first = stream.begin(); first != stream.end(); first += length) {
      sum += static_cast<double>(std::set(first, first + length).size());
    }
    return sum * length / std::ssize(stream);
  };
  EXPECT_EQ(pictures_in(options.common.batch_size), timm["in_group"]);
  // timm carries a step's spare copy into the next step, which then counts that picture too.
  EXPECT_NEAR(pictures_in(options.global_batch()), timm["in_step"], 1);
  EXPECT_NEAR(pictures_in(examples) / timm["in_epoch"].get<double>(), 1, 0.001);
  EXPECT_NEAR(pictures_in(2 * examples) / timm["in_two_epochs"].get<double>(), 1, 0.01);
}

}  // namespace
}  // namespace tic
