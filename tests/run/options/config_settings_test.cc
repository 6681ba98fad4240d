// What a pipeline config says, as flags.

#include "run/options/config_settings.h"

#include <cmath>
#include <numbers>
#include <regex>

#include "models/ssd/ssd_model.h"
#include "run/flags/parser.h"
#include "run/options/shared_flags.h"
#include "run/plan/run_settings.h"
#include "tests/support/matchers.h"
#include "tests/support/program.h"

namespace tic {
namespace {

class PipelineConfig : public testing::Test {
 protected:
  static std::string tutorial_with(const std::string& old, const std::string& with) {
    return replaced(read_file(test_data("detection/configs/ssd_mobilenet_v1.config")), old, with);
  }

  TrainOptions options_of(const std::string& config, const Words& flags = {}) const {
    TrainOptions unused;
    Arguments arguments = {{"--pipeline_config_path=" + folder.write("a.config", config).string()}};
    for (const std::string& word : flags) arguments.push_back({word});
    const Settings given = parse_arguments(arguments, train_flags(unused));
    return options_from(resolve_settings(with_config_settings(given, ConfigPart::kAll), {}),
                        train_flags);
  }

  Schedule schedule_of(const std::string& rate) const {
    const std::string config =
        "model { ssd {} } train_config { optimizer { momentum_optimizer { "
        "learning_rate {" +
        rate + "} } } }";
    return {options_of(config).schedule, {.examples = 100, .batch_size = 10}};
  }

  TempFolder folder;
};

TEST_F(PipelineConfig, GivesItsValuesAndTheApisDefaults) {
  const TrainOptions options = options_of(tutorial_with("", ""));
  EXPECT_EQ(options.common.batch_size, 4);
  EXPECT_EQ(options.max_number_of_steps, 3);
  EXPECT_EQ(options.optimizer.name, "rmsprop");
  EXPECT_EQ(options.step.weight_decay, 0.00004);
  EXPECT_EQ(options.step.moving_average_decay, 0.9999);
  const Schedule schedule(options.schedule, {.examples = 8, .batch_size = 4});
  EXPECT_EQ(schedule.rate(800719), 0.004);
  EXPECT_EQ(schedule.rate(800720), 0.004 * 0.95);
}

TEST_F(PipelineConfig, GivesWayToFlags) {
  const TrainOptions options = options_of(
      tutorial_with("num_steps: 3", "num_steps: 3 fine_tune_checkpoint: 'gs://bucket/model.ckpt'"),
      {"--batch_size=7", "--max_number_of_steps=9", "--learning_rate=0.5", "--checkpoint_path="});
  EXPECT_EQ(options.common.batch_size, 7);
  EXPECT_EQ(options.max_number_of_steps, 9);
  EXPECT_EQ(options.schedule.learning_rate, 0.5);
}

TEST_F(PipelineConfig, FindsItsRecordsAndItsLabelMapByNameInAnotherFolder) {
  folder.write("raccoon_8.record", "");
  folder.write("other.pbtxt", "");
  const fs::path map = folder.write("object-detection.pbtxt", "");
  const std::string in_the_cloud = std::regex_replace(
      tutorial_with("", ""), std::regex("_path: \""), "_path: \"gs://bucket/data/");
  const Words flags = {"--dataset_dir=" + folder.path().string()};
  const DatasetOptions data = options_of(in_the_cloud, flags).common.dataset;
  EXPECT_EQ(data.train_records, "raccoon_8.record");
  EXPECT_EQ(data.label_map_path, map);
  EXPECT_EQ(options_of(in_the_cloud, flags + Words{"--label_map_path=mine"})
                .common.dataset.label_map_path,
            "mine");
}

// By the formulas of the API's learning_schedules.py.
TEST_F(PipelineConfig, GivesTheApisCosineAndManualRates) {
  const Schedule cosine = schedule_of(
      "cosine_decay_learning_rate { learning_rate_base: 0.5 total_steps: 100 "
      "warmup_learning_rate: 0.1 warmup_steps: 20 }");
  for (int step = 0; step < 120; ++step) {
    const double falling = 0.25 * (1 + std::cos(std::numbers::pi * (step - 20) / 80));
    ASSERT_NEAR(cosine.rate(step), step < 20 ? 0.1 + 0.02 * step : (step > 100 ? 0 : falling),
                1e-9);
  }
  const std::string steps =
      "initial_learning_rate: 0.1 schedule { step: 4 learning_rate: 0.5 } "
      "schedule { step: 6 learning_rate: 0.05 }";
  const Schedule plain = schedule_of("manual_step_learning_rate {" + steps + "}");
  const Schedule warm = schedule_of("manual_step_learning_rate { warmup: true " + steps + "}");
  for (int step = 0; step < 9; ++step) {
    const double later = step < 6 ? 0.5 : 0.05;
    EXPECT_NEAR(plain.rate(step), step < 4 ? 0.1 : later, 1e-9);
    EXPECT_NEAR(warm.rate(step), step < 4 ? 0.1 + 0.1 * step : later, 1e-9);
  }
}

TEST_F(PipelineConfig, IsRefusedByTheNameOfWhatIsNotImplemented) {
  const auto parsing = [](const std::string& old, const std::string& with) {
    return [config = tutorial_with(old, with)] { parse_ssd_model(config, "a.config"); };
  };
  EXPECT_THAT(parsing("ssd {", "faster_rcnn {"), fails_with("a.config, line", "faster_rcnn"));
  EXPECT_THAT(parsing("'ssd_mobilenet_v1'", "'ssd_inception_v2'"), fails_with("ssd_inception_v2"));
  EXPECT_THAT(parsing("fixed_shape_resizer", "keep_aspect_ratio_resizer"),
              fails_with("keep_aspect_ratio_resizer is not supported"));
  EXPECT_THAT(parsing("num_steps: 3", "data_augmentation_options { random_black_patches {} }"),
              fails_with("random_black_patches is not supported"));
  EXPECT_THAT(parsing("box_code_size: 4", "box_code_size: 6"),
              fails_with("box_code_size: 6 is not supported. Make it 4"));
  EXPECT_THAT(parsing("batch_size", "batch_sise"), fails_with("Did you mean batch_size?"));
  EXPECT_THAT(parsing("height: 300", "height: -1"), fails_with("height: -1", "at least"));
  EXPECT_THAT(parsing("model {", "model { {"), fails_with("a.config, line"));
}

}  // namespace
}  // namespace tic
