#include "run/flags/parser.h"
#include "run/options/shared_flags.h"
#include "run/plan/run_length.h"
#include "run/plan/run_settings.h"
#include "tests/run/photo_run.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

using testing::HasSubstr;
using testing::Not;

Settings given(const Words& words) {
  TrainOptions unused;
  Arguments arguments;
  for (const std::string& word : words) arguments.push_back({word});
  return parse_arguments(arguments, train_flags(unused));
}

TrainOptions started(const Words& words) {
  return options_from(resolve_settings(given(words), {}), train_flags);
}

RunRecord record_of_run(const Words& words) {
  TrainOptions options = started(words);
  return {.set = Settings::of(train_flags(options), Source::kRecord),
          .recipe = given(words).value_of("recipe")};
}

TrainOptions resumed_from(const RunRecord& record, const Words& words) {
  return options_from(resolve_settings(given(words), {record, /*has_resume_point=*/true}),
                      train_flags);
}

TrainOptions resumed(const Words& first, const Words& second) {
  return resumed_from(record_of_run(first), second);
}

TEST(ResumedFlags, KeepTheRunsValuesUnlessGiven) {
  const TrainOptions options =
      resumed({"--optimizer=momentum", "--max_to_keep=0", "--seed=3", "--moving_average_decay=0.9",
               "--max_train_secs=60", "--log_device_placement"},
              {"--seed=4", "--moving_average_decay="});
  EXPECT_EQ(options.optimizer.name, "momentum");
  EXPECT_EQ(options.max_to_keep, 0);
  EXPECT_EQ(options.seed, 4);
  EXPECT_EQ(options.step.moving_average_decay, std::nullopt);
  EXPECT_EQ(options.max_train_secs, std::nullopt);
  EXPECT_FALSE(options.common.devices.log_placement);
}

TEST(ResumedFlags, TrainAllLayersOnlyIfTheCommandNamesTheModel) {
  const Words first = {"--model_name=lenet", "--trainable_scopes=LeNet/fc4"};
  EXPECT_EQ(resumed(first, {}).trainable_scopes, "LeNet/fc4");
  EXPECT_EQ(resumed(first, {"--model_name=lenet"}).trainable_scopes, "");
  const Words with_recipe = {"--recipe=finetune", "--model_name=resnet18"};
  EXPECT_EQ(resumed(with_recipe, with_recipe).trainable_scopes,
            started(with_recipe).trainable_scopes);
}

TEST(ResumedFlags, NeverTakeThoseThatChooseTheFirstWeights) {
  const TrainOptions options =
      resumed({"--checkpoint_path=/a"}, {"--checkpoint_path=/b", "--checkpoint_exclude_scopes=x"});
  EXPECT_EQ(options.fine_tuning.checkpoint_path, "/a");
  EXPECT_EQ(options.fine_tuning.exclude_scopes, "");
}

TEST(ResumedFlags, LetAPeriodInEpochsReplaceOneInSteps) {
  EXPECT_EQ(
      resumed({"--eval_every_n_steps=5"}, {"--eval_every_n_epochs=2"}).validation.every_n_steps,
      std::nullopt);
}

TEST(ResumedFlags, OutlastAChangeOfTheRecipe) {
  RunRecord record = record_of_run({"--recipe=finetune"});
  record.set.add({"learning_rate", "0.123", "", Source::kRecord});  // As an earlier release had it.
  EXPECT_EQ(resumed_from(record, {"--recipe=finetune"}).schedule.learning_rate, 0.123);
}

TEST(ResumedFlags, RefuseAnotherRecipe) {
  EXPECT_THAT([] { resumed({"--recipe=finetune"}, {"--recipe=cifar10"}); },
              fails_with("--recipe=cifar10", "began with --recipe=finetune"));
  EXPECT_THAT([] { resumed({"--seed=1"}, {"--recipe=cifar10"}); }, fails_with("began with none"));
}

TEST(GivenLength, ReplacesTheRecipes) {
  const auto end_of = [](const Words& words, int64_t examples) {
    return last_step(started(Words{"--recipe=finetune"} + words), examples);
  };
  EXPECT_EQ(end_of({"--num_epochs=5"}, 60000), 5 * 60000 / 16);
  EXPECT_EQ(end_of({"--num_epochs=1"}, 160), 10);
  EXPECT_EQ(end_of({"--max_number_of_steps=7"}, 160), 7);
  EXPECT_EQ(end_of({"--max_number_of_steps=5000"}, 160), 5000);
  EXPECT_EQ(end_of({}, 160), 180);
  EXPECT_EQ(end_of({}, 60000), 15000);
  EXPECT_EQ(last_step(started({"--num_epochs=1", "--recipe=finetune"}), 160), 10);
}

TEST(GivenLength, ReplacesTheRuns) {
  EXPECT_EQ(last_step(resumed({"--num_epochs=1"}, {"--max_number_of_steps=50"}), 320), 50);
  EXPECT_EQ(last_step(resumed({"--max_number_of_steps=5"}, {"--num_epochs=2"}), 320), 20);
  EXPECT_EQ(last_step(resumed({"--max_number_of_steps=5"}, {"--max_number_of_steps="}), 320),
            std::nullopt);
  EXPECT_EQ(last_step(started({"--num_epochs=1", "--max_number_of_steps=50"}), 320), 10);
}

TEST(RecipesSchedule, ReachesZeroOnlyAtItsEndOnAnyData) {
  for (const Words& length : {Words{}, Words{"--max_number_of_steps=9000"}}) {
    for (const int64_t examples : {500, 60000}) {
      const TrainOptions options = started(Words{"--recipe=fashion_mnist"} + length);
      const Schedule schedule(options.schedule, run_length_of(options, examples));
      const int64_t last = *last_step(options, examples);
      EXPECT_GT(schedule.rate(last - 1), 0);
      EXPECT_EQ(schedule.rate(last), 0);
    }
  }
}

class RunsRecord : public PhotoRunTest {
 protected:
  RunsRecord() { add_two_classes("photos", 10); }
};

TEST_F(RunsRecord, LetsABareResumeEqualAnUnbrokenRun) {
  const Words flags = {"--moving_average_decay=0.9", "--max_to_keep=0", "--save_interval_steps=1"};
  succeed(first_run(12) + flags);
  EXPECT_THAT(succeed(resume(13)).log, has_all("keep the run's values", "--optimizer=adam"));
  succeed(first_run(13) + flags + Words{"--train_dir=unbroken"});
  EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("unbroken"));
  for (int step = 1; step <= 13; ++step) {
    EXPECT_TRUE(fs::exists(folder / fmt::format("run/model.ckpt-{}.index", step)));
  }
}

TEST_F(RunsRecord, KeepsEarlierValuesAndNoIgnoredOnes) {
  succeed(first_run(2) + Words{"--learning_rate=0.003"});
  succeed(resume(4) +
          Words{"--learning_rate=0.002", "--checkpoint_path=ignored", "--model_name=lenet"});
  succeed(resume(6) + Words{"--learning_rate=0.001"});
  EXPECT_THAT(flags_file(),
              has_all("# Until step 2: --max_number_of_steps=2 --learning_rate=0.003\n",
                      "# Until step 4: --max_number_of_steps=4 --learning_rate=0.002\n",
                      "\n--learning_rate=0.001\n"));
  EXPECT_THAT(flags_file(),
              Not(testing::AnyOf(HasSubstr("ignored"), HasSubstr("model_name=lenet"))));

  const std::string before = flags_file();
  EXPECT_THAT(succeed(resume(6) + Words{"--learning_rate=9"}).log, HasSubstr("Nothing to do"));
  EXPECT_EQ(flags_file(), before);
}

TEST_F(RunsRecord, IsReadAlikeByEveryCommandHoweverItIsEdited) {
  succeed(first_run(1));
  std::string edited = "\xEF\xBB\xBF";
  for (const std::string& line : split_lines(flags_file())) edited += line + "\r\n";
  folder.write("run/flags.txt", edited + "# --- mine ---\r\n--train-image-size 12  # Larger\r\n");
  EXPECT_THAT(eval("run").log, HasSubstr("at 12 px"));
  EXPECT_THAT(succeed({"predict", "--checkpoint_path=run", "photos"}).log, HasSubstr("at 12 px"));
  EXPECT_THAT(succeed(resume(2)).log, HasSubstr("12 x 12 x 3"));
  EXPECT_FALSE(fs::exists(folder / "run/flags.original.txt"));
}

TEST_F(RunsRecord, OfALaterFormatIsRefused) {
  succeed(first_run(1));
  folder.write("run/flags.txt", replaced(flags_file(), "version: 2", "version: 3"));
  EXPECT_THAT(run(resume(2)).log, has_all("format version 3", "later release"));
}

TEST_F(RunsRecord, DoesNotCallChangedDataNothingToDo) {
  succeed(first_run(5));
  fs::rename(folder / files_in("photos").front(), folder / "photos/dark/renamed.png");
  EXPECT_THAT(succeed(first_run(5)).log, HasSubstr("Nothing to do"));

  // As many pictures as before, but not the same.
  const Pictures held_out = contents_of(eval("run").files);
  for (const std::string& file : files_in("photos/dark")) {
    if (held_out.contains(read_file(folder / file))) continue;
    fs::remove(folder / file);
    break;
  }
  add_photos("photos/dark", 100, 1);
  const Outcome outcome = run(first_run(5));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("the data has changed", "labels or pictures are not the same",
                                   "Train again in a new", "raise --max_number_of_steps"));
  EXPECT_THAT(outcome.log, Not(HasSubstr("Nothing to do")));
  EXPECT_THAT(succeed(resume(6)).log, HasSubstr("Finished training"));
}

TEST_F(RunsRecord, NamesAClassThatCameOrWentAndACommandThatWorks) {
  const Words in_odd_folder = {"--train_dir=my run"};
  succeed(first_run(5) + in_odd_folder);
  add_photos("photos/grey", 125, 10);
  const Outcome added = run(first_run(9) + in_odd_folder);
  EXPECT_EQ(added.status, 1);
  EXPECT_THAT(added.log, HasSubstr("the class \"grey\" is new"));

  const std::string command = last_line_of(added);
  const Outcome carried = run(
      {"-c", R"(train_image_classifier() { "$0" "$@"; }; )" + command, program_path()}, "/bin/sh");
  EXPECT_EQ(carried.status, 0) << command << carried.log;
  EXPECT_THAT(carried.log, HasSubstr("my run/best/model.ckpt-5"));
  EXPECT_EQ(eval("my run-2").json["per_class"].size(), 3);

  fs::remove_all(folder / "photos/dark");
  EXPECT_THAT(run({"--train_dir=my run-2", "--max_number_of_steps=9"}).log,
              HasSubstr("the class \"dark\" is gone"));
}

using FineTuningRecipe = PhotoRunTest;

TEST_F(FineTuningRecipe, LeavesABestWithOnlyTrainAndTest) {
  add_two_classes("photos/train", 10);
  add_two_classes("photos/test", 3);
  succeed({"convert", "--source=photos", "--dataset_dir=shards"});
  for (const std::string data : {"photos", "shards"}) {
    fs::remove_all(folder / "run");
    const Outcome outcome =
        succeed({"--recipe=finetune", "--checkpoint_path=", "--model_file=tiny.yaml",
                 "--dataset_dir=" + data, "--train_dir=run", "--clone_on_cpu", "--num_epochs=2"});
    EXPECT_THAT(last_line_of(outcome), HasSubstr(claim_of_best()));
    EXPECT_THAT(eval("run/best").log, HasSubstr("split test"));
  }
}

}  // namespace
}  // namespace tic
