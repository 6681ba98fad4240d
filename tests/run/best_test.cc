#include "io/checkpoints/checkpoint.h"
#include "io/checkpoints/checkpoint_state.h"
#include "tests/run/photo_run.h"

namespace tic {
namespace {

using testing::HasSubstr;
using testing::Not;

class BestOfARun : public PhotoRunTest {
 protected:
  // The classes lie apart, so a run goes on getting better.
  BestOfARun() {
    add_photos("photos/dark", 66, 20);
    add_photos("photos/light", 189, 20);
  }

  static Words flags(int steps) {
    return first_run(steps) + Words{"--validation_fraction=0.4", "--save_interval_steps=10"};
  }

  // As a kill leaves it.
  void lose_checkpoints_after(int step) const {
    for (const fs::path& prefix : numbered_checkpoints(folder / "run")) {
      const std::string name = prefix.filename();
      if (std::stoi(name.substr(name.rfind('-') + 1)) > step) remove_checkpoint(prefix);
    }
    fs::remove(folder / "run/checkpoint");
  }

  int best_step() const { return eval("run/best").json["global_step"]; }
};

TEST_F(BestOfARun, StaysWhenItIsNewerThanTheResumePoint) {
  for (const int saved_step : {10, 0}) {
    fs::remove_all(folder / "run");
    succeed(flags(40));
    ASSERT_GT(best_step(), 20);
    const std::string best = checkpoint_bytes("run/best");
    lose_checkpoints_after(saved_step);
    const Outcome outcome = succeed(resume(20) + Words{"--learning_rate=0"});
    EXPECT_TRUE(checkpoint_bytes("run/best") == best);
    EXPECT_THAT(outcome.log, Not(HasSubstr("the best so far")));
    EXPECT_THAT(last_line_of(outcome), HasSubstr(claim_of_best()));
  }
}

TEST_F(BestOfARun, LetsARunThatRepeatsItsStepsEqualAnUnbrokenOne) {
  const Words patient = flags(40) + Words{"--early_stopping_patience=3"};
  succeed(patient);
  const std::string lines = read_file(folder / "run/validation.jsonl");
  const std::string last = checkpoint_bytes();
  ASSERT_GE(best_step(), 30);
  lose_checkpoints_after(10);
  succeed(patient);
  EXPECT_EQ(read_file(folder / "run/validation.jsonl"), lines);
  EXPECT_TRUE(checkpoint_bytes() == last);
}

TEST_F(BestOfARun, IsScoredAgainWhenTheSplitChanges) {
  add_two_classes("split/train", 20);
  add_photos("split/val/dark", 60, 1);
  EXPECT_THAT(last_line_of(succeed(first_run(10, "split"))), HasSubstr("is 1.0000"));
  add_two_classes("split/val", 20);

  const Outcome finished = succeed(resume(10));
  EXPECT_THAT(finished.log, Not(HasSubstr("Nothing to do")));
  EXPECT_THAT(last_line_of(finished), has_all(claim_of_best(), "41 pictures"));
  EXPECT_EQ(files_scored_in("run/best/eval").size(), 41);
  const Outcome longer = succeed(resume(40));
  EXPECT_THAT(longer.log, Not(HasSubstr("Scoring run/best")));
  EXPECT_THAT(last_line_of(longer), HasSubstr(claim_of_best()));
  EXPECT_GT(best_step(), 10);
}

TEST_F(BestOfARun, IsScoredAgainAtItsOwnSize) {
  succeed(flags(40));
  add_two_classes("photos", 5);
  const Outcome outcome = succeed(resume(45) + Words{"--train_image_size=4", "--learning_rate=30"});
  EXPECT_THAT(eval("run/best").log, HasSubstr("at 8 px"));
  EXPECT_THAT(last_line_of(outcome), HasSubstr(claim_of_best()));
}

TEST_F(BestOfARun, AndAnyCheckpointGivenAsTheStartAreNeverDeleted) {
  succeed(flags(10) + Words{"--max_to_keep=1"});
  const fs::path best = find_checkpoint(folder / "run/best");
  const std::string weights = checkpoint_bytes("run/best");
  succeed(resume(20) + Words{"--checkpoint_path=run/best"});
  succeed(resume(30) + Words{"--checkpoint_path=run/model.ckpt-20"});
  succeed(resume(50));
  EXPECT_NE(find_checkpoint(folder / "run/best"), best);
  EXPECT_TRUE(read_file(data_file(best, 0, 1)) == weights);
  EXPECT_TRUE(checkpoint_exists(folder / "run/model.ckpt-20"));
  EXPECT_FALSE(checkpoint_exists(folder / "run/model.ckpt-30"));
}

TEST_F(BestOfARun, IsNoPlaceToTrainIn) {
  succeed(flags(10));
  const std::string best = checkpoint_bytes("run/best");
  EXPECT_EQ(run({"--train_dir=run/best/", "--max_number_of_steps=20"}).status, 2);
  EXPECT_TRUE(checkpoint_bytes("run/best") == best);
}

TEST_F(BestOfARun, IsNotClaimedIfItCouldNotBeWritten) {
  succeed(flags(40) + Words{"--train_dir=probe"});
  const int step = eval("probe/best").json["global_step"];
  folder.write(fmt::format("run/best/model.ckpt-{}.data-00000-of-00001/in_the_way", step), "");
  const Outcome outcome = succeed(flags(40));
  EXPECT_NE(best_step(), step);
  EXPECT_THAT(last_line_of(outcome), HasSubstr(claim_of_best()));
  EXPECT_THAT(read_file(folder / "run/report.html"),
              HasSubstr(fmt::format("\"best\":[{},", best_step())));
}

TEST_F(BestOfARun, IsSetAsideIfItIsOfOtherClasses) {
  succeed(flags(10));
  const std::string best = checkpoint_bytes("run/best");
  lose_checkpoints_after(0);
  add_photos("photos/grey", 125, 10);
  const Outcome outcome = succeed(flags(10));
  EXPECT_TRUE(checkpoint_bytes("run/best.earlier-1") == best);
  EXPECT_THAT(last_line_of(outcome), HasSubstr(claim_of_best()));
}

// No later version may change the stored folder, nor these tests' answers.
class RunOfVersion1 : public PhotoRunTest {
 protected:
  RunOfVersion1() {
    fs::copy(test_data("runs/with_validation"), folder.path(), fs::copy_options::recursive);
    held_out = files_scored_in("run/best/eval");
  }

  Words held_out;
  const Words moved = {"--dataset_dir=photos"};
};

TEST_F(RunOfVersion1, EvaluatesToTheSameNumbersOnTheSamePictures) {
  for (const auto& [checkpoint, stored] :
       {std::pair{"run", "latest.json"}, {"run/best", "best.json"}}) {
    const Json expected = Json::parse(read_file(folder / stored));
    const Scored scored = eval(checkpoint, moved);
    EXPECT_EQ(scored.files, held_out);
    for (const char* key : {"global_step", "examples", "accuracy", "per_class"}) {
      EXPECT_EQ(scored.json[key], expected[key]) << key;
    }
    EXPECT_NEAR(scored.json["loss"].get<double>(), expected["loss"].get<double>(), 1e-6);
  }
  succeed({"report", "run"});
  EXPECT_THAT(read_file(folder / "run/report.html"), HasSubstr("\"best\":[40,"));
}

TEST_F(RunOfVersion1, NoticesAReplacedPictureOnceItIsMigrated) {
  EXPECT_THAT(succeed(resume(40) + moved).log, HasSubstr("Nothing to do"));
  const Words all = files_in("photos");
  const auto trained = std::ranges::find_if(
      all, [&](const std::string& file) { return std::ranges::count(held_out, file) == 0; });
  append_to_file(folder / *trained, "edited");
  EXPECT_THAT(run(resume(40) + moved).log, HasSubstr("the data has changed"));
}

TEST_F(RunOfVersion1, ResumesWithItsFlagsItsHoldOutAndItsBest) {
  const std::string best = checkpoint_bytes("run/best");
  EXPECT_THAT(succeed(resume(40) + moved).log, HasSubstr("Nothing to do"));
  const Outcome outcome = succeed(resume(45) + moved + Words{"--learning_rate=30"});
  EXPECT_THAT(outcome.log, has_all("Restoring parameters from run/model.ckpt-40", "42 examples",
                                   "--moving_average_decay=0.5"));
  EXPECT_THAT(last_line_of(outcome), HasSubstr("is 0.8333, at step 40"));
  EXPECT_TRUE(checkpoint_bytes("run/best") == best);
  EXPECT_THAT(flags_file(),
              has_all("# Format version: 2", "# Until step 40:", "--learning_rate=0.01"));

  const Pictures before = contents_of(held_out);
  for (const std::string& file : files_in("photos")) {
    fs::rename(folder / file, fs::path(folder / file).replace_extension(".new.png"));
  }
  EXPECT_TRUE(contents_of(eval("run").files) == before);
}

TEST_F(RunOfVersion1, DoesNotGuessWhetherAnotherFolderIsItsOwn) {
  add_photos("photos/dark/more", 100, 9);
  EXPECT_THAT(eval("run", moved).files, testing::IsSupersetOf(held_out));

  fs::remove_all(folder / "run/best");  // Which lists the hold-out.
  for (const Words& command :
       {Words{"eval", "--checkpoint_path=run"}, resume(45) + Words{"--validation_fraction="}}) {
    const Outcome outcome = run(command + moved);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.log, has_all("cannot tell which pictures", "--validation_fraction"));
  }
  EXPECT_THAT(eval("run", moved + Words{"--validation_fraction=0.25"}).files,
              testing::IsSupersetOf(held_out));
}

TEST_F(RunOfVersion1, NeverTakesARenamedPictureForHeldOut) {
  const Pictures before = contents_of(held_out);
  for (const std::string& file : files_in("photos/dark")) {
    fs::rename(folder / file, fs::path(folder / file).replace_extension(".new.png"));
  }
  succeed(resume(45) + moved);
  const Pictures scored = contents_of(eval("run").files);
  EXPECT_FALSE(scored.empty());
  EXPECT_TRUE(without(scored, before).empty());
}

TEST_F(RunOfVersion1, LearnsItsDataFromAJobWithNothingToDo) {
  const Pictures before = contents_of(held_out);
  succeed(resume(40) + moved);
  for (const std::string& file : files_in("photos")) {
    fs::rename(folder / file, fs::path(folder / file).replace_extension(".new.png"));
  }
  EXPECT_TRUE(contents_of(eval("run").files) == before);
  succeed(resume(45));
  EXPECT_TRUE(contents_of(eval("run").files) == before);
}

}  // namespace
}  // namespace tic
