// Each ImageNet recipe's first weights, rates and updates, against those of its source's own code.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "graph/ops/basic.h"
#include "step/step_graphs.h"
#include "step/trainer.h"
#include "tasks/classification/mixing.h"
#include "tests/models/zoo/golden.h"
#include "tests/run/recipes/twin.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

// Of a variable's change over the five steps, as shares of that change's norm. Rounding flips a few
// ReLUs, which some variables feel more than others.
constexpr double kWorstError = 0.03;
constexpr double kMedianError = 0.003;

enum Column { kName, kFirstMean, kFirstDeviation, kOffset, kScale, kChangeNorm, kChangeDot };

std::map<std::string, Json> rows_by_name(const Twin& twin) {
  std::map<std::string, Json> rows;
  for (const Json& row : twin.source["variables"]) rows[row[kName]] = row;
  return rows;
}

std::vector<std::string> small_sizes(const Twin& twin) {
  const Json& steps = twin.source["steps"];
  return {"--clone_on_cpu",
          "--precision=fp32",
          "--num_threads=2",
          "--train_image_size=" + steps["side"].dump(),
          "--num_clones=" + steps["clones"].dump(),
          "--global_batch_size=" + steps["batch"].dump(),
          fmt::format("--batch_size={}", steps["batch"].get<int>() / steps["clones"].get<int>())};
}

StepSettings step_of(const Twin& twin, const TrainOptions& options) {
  return plan_step(options, stand_in_dataset(twin.source["classes"]));
}

// At ImageNet's size and the recipe's batch. The recorders also look 0.3 into each epoch, clear of
// the boundaries, which the sources round to whole steps in their own ways.
std::vector<double> rates_by_epoch(const Twin& twin) {
  const TrainOptions options = twin.options();
  const Schedule schedule(options.schedule, run_length_of(options, kImageNetExamples));
  std::vector<double> rates(static_cast<size_t>(options.num_epochs.value()));
  for (size_t epoch = 0; epoch < rates.size(); ++epoch) {
    const double examples = (static_cast<double>(epoch) + 0.3) * kImageNetExamples;
    rates[epoch] = schedule.rate(static_cast<int64_t>(examples) / options.global_batch());
  }
  return rates;
}

// All the examples of a step have the step's number for their key.
std::vector<Batch> batches_of_step(const Twin& twin, const Tensor& all_images, int step) {
  const int64_t clones = twin.source["steps"]["clones"];
  const int64_t rows = twin.source["steps"]["batch"].get<int64_t>() / clones;
  const Shape& shape = all_images.shape();
  std::vector<Batch> batches;
  for (int64_t clone = 0; clone < clones; ++clone) {
    const int64_t first = (step * clones + clone) * rows;
    std::vector<int32_t> labels(rows);
    for (int row = 0; row < rows; ++row) {
      labels[row] = static_cast<int32_t>(7 * (first + row) % twin.source["classes"].get<int>());
    }
    const Batch& batch = batches.emplace_back(
        Batch{.images = Tensor::zeros(floats({rows, shape[1], shape[2], shape[3]})),
              .jitter = Tensor::zeros(jitter_type(rows)),
              .keys = Tensor::of({rows}, std::vector<int64_t>(rows, step)),
              .targets = {{label_target_name(0), Tensor::of({rows}, labels)}}});
    std::fill_n(reinterpret_cast<formulas::Jitter*>(batch.jitter.data()), rows, formulas::Jitter{});
    const float* golden =
        all_images.values<float>().data() + first * shape[1] * shape[2] * shape[3];
    for (float& level : batch.images.values<float>()) level = 127.5F + 60 * *golden++;
  }
  return batches;
}

double error_of_change(const Json& row, const Tensor& before, const Tensor& after) {
  const Golden probe("probe/" + row[kName].get<std::string>());
  const std::span<const float> start = before.values<float>();
  double squares = 0;
  double dot = 0;
  for (int64_t i = 0; const double value : after.values<float>()) {
    const double change = value - start[i];
    squares += change * change;
    dot += change * probe(i++);
  }
  const double norm = row[kChangeNorm];
  const double gap =
      std::max(std::abs(std::sqrt(squares) - norm), std::abs(dot - row[kChangeDot].get<double>()));
  // A beta that feeds another batch norm has no gradient, and moves by rounding alone.
  constexpr double kRoundingOfAWeight = 1e-6;
  return gap / (norm + kRoundingOfAWeight * std::sqrt(start.size()) / kWorstError);
}

// Takes the five steps, with no dropout, as the two sides cannot draw the same masks.
testing::AssertionResult ends_on_the_sources_weights(const Twin& twin) {
  std::vector<std::string> flags = small_sizes(twin);
  flags.insert(flags.end(), {"--dropout_keep_prob=1", "--drop_path_rate=0"});
  const TrainOptions options = twin.options(flags);
  StepSettings settings = step_of(twin, options);
  settings.spec.pixel_type = DType::kFloat32;
  const std::map<std::string, Json> rows = rows_by_name(twin);
  const std::vector<ModelVariable> variables = variables_of(settings.spec);
  NamedTensors start;
  for (const ModelVariable& variable : variables) {
    const Json& row = rows.at(variable.name);
    start[variable.name] =
        golden_variable(variable.name, variable.shape, row[kOffset], row[kScale]);
  }

  Trainer trainer(settings, open_devices(options.common.devices));
  trainer.load(start_afresh(variables, trainer.stored_types(), start, 0).tensors);
  const Json& steps = twin.source["steps"];
  const int count = steps["count"];
  const double rate = rates_by_epoch(twin).at(steps["epoch"]);
  const Tensor images = golden_images(count * steps["batch"].get<int64_t>(), steps["side"], 3);
  for (int step = 0; step < count; ++step) {
    trainer.start_step(batches_of_step(twin, images, step), step, rate);
  }

  const NamedTensors trained = trainer.download();
  std::vector<std::pair<double, std::string>> errors;
  for (const auto& [name, before] : start) {
    errors.emplace_back(error_of_change(rows.at(name), before, trained.at(name)), name);
  }
  const bool is_near = std::ranges::all_of(errors, [](auto& e) { return e.first < kWorstError; });
  std::ranges::sort(errors);
  const double median = errors[errors.size() / 2].first;
  return testing::AssertionResult(is_near && median < kMedianError)
         << "the median error is " << median << ", and the worst " << errors.back().first << ", in "
         << errors.back().second;
}

testing::AssertionResult starts_as_the_source(const Twin& twin) {
  const TrainOptions options = twin.options(small_sizes(twin));
  const std::map<std::string, Json> rows = rows_by_name(twin);
  const std::vector<ModelVariable> variables =
      variables_of(step_of(twin, options).spec, options.initialization);
  if (variables.size() != rows.size()) return testing::AssertionFailure() << "other variables";
  for (const auto& [name, tensor] : start_afresh(variables, {}, {}, 0).tensors) {
    double sum = 0;
    double squares = 0;
    for (const double value : tensor.values<float>()) {
      sum += value;
      squares += value * value;
    }
    const auto count = static_cast<double>(tensor.type().elements());
    const double mean = sum / count;
    const double deviation = std::sqrt(std::max(squares / count - mean * mean, 0.0));
    const Json& row = rows.at(name);
    // Five standard errors of a difference of two samples, and the recording's four digits.
    const double allowed = row[kFirstDeviation].get<double>() * (5 / std::sqrt(count) + 1e-3);
    if (std::abs(mean - row[kFirstMean].get<double>()) > std::numbers::sqrt2 * allowed ||
        std::abs(deviation - row[kFirstDeviation].get<double>()) > allowed) {
      return testing::AssertionFailure()
             << "a mean of " << mean << " and a deviation of " << deviation << " for " << row;
    }
  }
  return testing::AssertionSuccess();
}

using RecipeTwin = testing::TestWithParam<std::string>;

TEST_P(RecipeTwin, EndsFiveStepsOnTheSameWeights) {
  EXPECT_TRUE(ends_on_the_sources_weights(Twin(GetParam())));
}

TEST_P(RecipeTwin, StartsEachVariableAlike) { EXPECT_TRUE(starts_as_the_source(Twin(GetParam()))); }

TEST_P(RecipeTwin, HasTheSameRateInEveryEpoch) {
  const Twin twin(GetParam());
  const std::vector<double> theirs = twin.source["rates"];
  const std::vector<double> ours = rates_by_epoch(twin);
  ASSERT_EQ(ours.size(), theirs.size());
  // Our run ends on a whole step, which shows where a cosine is almost down to zero.
  const double last_step = 1e-7 * std::ranges::max(theirs);
  for (size_t epoch = 0; epoch < ours.size(); ++epoch) {
    ASSERT_NEAR(ours[epoch], theirs[epoch], 1e-4 * theirs[epoch] + last_step) << "epoch " << epoch;
  }
}

TEST_P(RecipeTwin, HasTheSameBatchesLengthAveragesAndDropout) {
  const Twin twin(GetParam());
  const TrainOptions options = twin.options();
  EXPECT_EQ(options.common.batch_size, twin.source["group"]);
  EXPECT_EQ(options.global_batch(), twin.source["global_batch"]);
  if (!twin.source["epochs"].is_null()) {
    EXPECT_NEAR(options.num_epochs.value(), twin.source["epochs"], 0.5);
  }
  EXPECT_EQ(options.step.moving_average_decay.value_or(0), twin.source["average_decay"]);

  std::vector<float> drop_rates;
  const SplitGraph graph = gradient_graph(step_of(twin, options), 0, 1);
  for (const Node& node : graph.parts[0].nodes()) {
    const auto* dropout = node.op.as<Dropout>();
    const float rate = dropout != nullptr ? 1 - dropout->keep_probability : 0;
    // A gradient has the same op again.
    if (rate > 0 && std::ranges::count(drop_rates, rate) == 0) drop_rates.push_back(rate);
  }
  expect_close(drop_rates, twin.source["drop_rates"].get<std::vector<float>>(), {1e-6});
}

INSTANTIATE_TEST_SUITE_P(ImageNet, RecipeTwin, testing::ValuesIn(imagenet_recipes()),
                         name_of_recipe);

TEST(RecipeTwins, TookTheirStepsWithTheMixesThatWeDraw) {
  const Twin twin("imagenet_resnet50_a1");
  const Tensor images = golden_images(40, twin.source["steps"]["side"], 3);
  const MixingOptions mixing = twin.options().task.classification.mixing;
  for (int step = 0; const Json& mix : twin.source["mixes"]) {
    const std::vector<float> ours =
        floats_of(mixing_inputs(mixing, batches_of_step(twin, images, step++)[0]).at(kImageMixes));
    expect_close(std::span(ours).first(mix.size()), mix.get<std::vector<float>>(), {1e-6});
  }
}

TEST(RecipeTwins, TellOtherFirstWeights) {
  EXPECT_FALSE(starts_as_the_source(Twin("imagenet_resnet50_a1", {"--nozero_init_residual"})));
  EXPECT_FALSE(starts_as_the_source(Twin("imagenet_mobilenet_v3_large", {"--init_stddev=0.09"})));
}

using OtherSteps = testing::TestWithParam<Departure>;

TEST_P(OtherSteps, EndOnOtherWeights) {
  EXPECT_FALSE(ends_on_the_sources_weights(Twin(GetParam().recipe, {GetParam().flag})));
}

INSTANTIATE_TEST_SUITE_P(
    RecipeTwins, OtherSteps,
    testing::Values(Departure{"imagenet_resnet50", "--nodecay_all_variables"},
                    Departure{"imagenet_resnet50_a1", "--sigmoid_target_threshold=0"},
                    Departure{"imagenet_inception_v3", "--learning_rate=0.045"}));

INSTANTIATE_TEST_SUITE_P(
    SlowRecipeTwins, OtherSteps,
    testing::Values(Departure{"imagenet_inception_v3", "--clip_gradient_norm=0.1"},
                    Departure{"imagenet_inception_v3", "--batch_norm_decay=0.9997"},
                    Departure{"imagenet_inception_v3", "--weight_decay=0.00001"},
                    Departure{"imagenet_inception_v3", "--label_smoothing=0"},
                    Departure{"imagenet_mobilenet_v1", "--weight_decay=0.00001"},
                    Departure{"imagenet_mobilenet_v1", "--batch_norm_warmup"},
                    Departure{"imagenet_mobilenet_v2", "--decay_all_variables"},
                    Departure{"imagenet_mobilenet_v2", "--rmsprop_momentum=0.8"},
                    Departure{"imagenet_mobilenet_v3_large", "--opt_epsilon=1"},
                    Departure{"imagenet_mobilenet_v3_large", "--weight_decay=0.00004"},
                    Departure{"imagenet_resnet50", "--use_nesterov"},
                    Departure{"imagenet_resnet50_a1", "--weight_decay=0.02"},
                    Departure{"imagenet_resnet50_a1", "--mixup_alpha=0"}));

}  // namespace
}  // namespace tic
