#include <cmath>
#include <map>

#include "tests/run/photo_run.h"

namespace tic {
namespace {

using testing::HasSubstr;

class CrossValidation : public PhotoRunTest {
 protected:
  // The classes are far apart, so that only a wrong label is contradicted.
  CrossValidation() {
    add_photos("photos/dark", 70, 15);
    add_photos("photos/light", 185, 9);
  }

  static Words validating(const std::string& train_dir = "run", int steps = 60) {
    return Words{"cross_validate"} + first_run(steps) +
           Words{"--folds=3", "--json", "--learning_rate=0.02", "--train_dir=" + train_dir};
  }

  // As eval finds them.
  Words files_of_fold(int number) const {
    return eval(fmt::format("run/fold_{}_of_3", number)).files;
  }

  void expect_refusal(const Words& words, const std::string& message) const {
    const Outcome refused = run(words);
    EXPECT_NE(refused.status, 0);
    EXPECT_THAT(refused.log, HasSubstr(message));
  }
};

TEST_F(CrossValidation, ScoresEachPictureOnceInFoldsByClassThatKeepCopiesTogether) {
  for (const std::string& file : files_in("photos/light")) {
    fs::copy(folder / file, folder / (file + ".copy.png"));
  }
  const Json result = Json::parse(succeed(validating("run", 2)).output);
  ASSERT_EQ(result["folds"].size(), 3);

  Words all;
  std::vector<double> scores;
  for (int number = 1; number <= 3; ++number) {
    const Words files = files_of_fold(number);
    EXPECT_EQ(files.size(), 5 + 6);
    EXPECT_THAT(shared_by(contents_of(files), contents_of(all)), testing::IsEmpty());
    all = all + files;
    scores.push_back(accuracy_on(files, fmt::format("run/fold_{}_of_3", number)));
    EXPECT_NEAR(result["folds"][number - 1]["accuracy"], scores.back(), 1e-9);
  }
  EXPECT_EQ(contents_of(all), contents_of(files_in("photos")));
  EXPECT_EQ(contents_of(files_scored_in("run/eval")), contents_of(all));

  const double mean = (scores[0] + scores[1] + scores[2]) / 3;
  double squares = 0;
  for (const double score : scores) squares += std::pow(score - mean, 2);
  EXPECT_NEAR(result["accuracy"], mean, 1e-9);
  EXPECT_NEAR(result["accuracy_std"], std::sqrt(squares / 2), 1e-9);
}

TEST_F(CrossValidation, NamesAWrongLabelFirstAndShowsItOnItsPage) {
  const Words dark = files_in("photos/dark");
  const auto level_of = [&](const std::string& file) {
    const Json prediction = Json::parse(
        succeed({"predict", "--checkpoint_path=clean/fold_1_of_3", "--json", file}).output);
    return prediction["top"][0]["probability"].get<double>();
  };
  succeed(validating("clean"));
  fs::rename(folder / std::ranges::max(dark, {}, level_of), folder / "photos/light/<b>.png");

  const Json suspect = Json::parse(succeed(validating()).output)["suspects"].at(0);
  EXPECT_THAT(suspect["file"], testing::EndsWith("light/<b>.png"));
  EXPECT_EQ(suspect["label"], "light");
  EXPECT_EQ(suspect["predicted"], "dark");
  const std::string page = read_file(folder / "run/report.html");
  EXPECT_THAT(page, HasSubstr("data:image/"));
  EXPECT_THAT(page, testing::Not(HasSubstr("<b>.png")));
}

TEST_F(CrossValidation, ResumesWithNoFlagsRepeatedToTheSameResult) {
  const Json unbroken = Json::parse(succeed(validating("unbroken")).output);
  EXPECT_EQ(succeed(validating() + Words{"--max_train_secs=0.001"}).output, "");
  EXPECT_FALSE(fs::exists(folder / "run/fold_3_of_3"));
  EXPECT_EQ(Json::parse(succeed({"cross_validate", "--train_dir=run", "--json"}).output), unbroken);
}

TEST_F(CrossValidation, DoesNotMixTheFoldsOfOtherFlagsOrData) {
  succeed(validating("run", 1));
  expect_refusal(validating("run", 1) + Words{"--folds=4"}, "has 3 folds");
  expect_refusal(validating("run", 2), "began with --max_number_of_steps=1");
  fs::rename(folder / files_in("photos/dark").front(), folder / "photos/light/moved.png");
  expect_refusal(validating("run", 1), "have changed");
}

TEST_F(CrossValidation, GoesOnWithAHigherLimitOfBadPictures) {
  for (int k = 0; k < 6; ++k) {
    folder.write(fmt::format("photos/dark/bad{}.png", k), fmt::format("no picture {}", k));
  }
  succeed(validating("run", 20) + Words{"--max_bad_examples=4", "--max_train_secs=0.001"});
  const Words resuming = {"cross_validate", "--train_dir=run", "--json"};
  expect_refusal(resuming + Words{"--moving_average_decay=0.9"}, "began without --moving_average");
  const Json result = Json::parse(succeed(resuming + Words{"--max_bad_examples=9"}).output);
  EXPECT_EQ(result["examples"], 24);
  EXPECT_EQ(result["bad_examples"], 6);
}

TEST_F(CrossValidation, KeepsOrdinaryRunsOutOfItsFolders) {
  const std::string result = succeed(validating("run", 1)).output;
  for (const std::string train_dir : {"run", "run/fold_2_of_3", "run/fold_2_of_3/"}) {
    expect_refusal(first_run(2) + Words{"--train_dir=" + train_dir}, "only cross_validate resumes");
  }
  fs::remove_all(folder / "run/fold_2_of_3");
  EXPECT_EQ(succeed({"cross_validate", "--train_dir=run", "--json"}).output, result);
  fs::remove_all(folder / "run/fold_1_of_3");
  expect_refusal({"cross_validate", "--train_dir=run"}, "fold_1_of_3 has gone");

  // The name alone makes no fold.
  succeed(first_run(1) + Words{"--train_dir=mine/fold_1_of_3"});
  succeed(first_run(2) + Words{"--train_dir=mine/fold_1_of_3"});
}

TEST_F(CrossValidation, RefusesWeightsThatHaveSeenItsPictures) {
  succeed(first_run(1) + Words{"--train_dir=base", "--eval_every_n_steps=0"});
  expect_refusal(validating() + Words{"--checkpoint_path=base"}, "its score would be too high");
}

TEST_F(CrossValidation, ComputesAFrozenTrunksFeaturesOnce) {
  add_two_classes("others", 4);
  succeed(first_run(1, "others") + Words{"--train_dir=base", "--eval_every_n_steps=0"});
  const Words log =
      split_lines(succeed(validating() + Words{"--checkpoint_path=base", "--cache_features"}).log);
  int computed = 0;
  for (const std::string& line : log) {
    if (line.ends_with(" to compute")) computed += std::stoi(line.substr(line.rfind("and ") + 4));
  }
  EXPECT_EQ(computed, 24);
}

}  // namespace
}  // namespace tic
