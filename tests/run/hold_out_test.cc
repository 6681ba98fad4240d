#include "run/train_dir/best_score.h"
#include "tasks/classification/single_label/scores.h"
#include "tests/run/photo_run.h"

namespace tic {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class RunsHoldOut : public PhotoRunTest {
 protected:
  RunsHoldOut() { add_two_classes("photos", 20); }

  void train(const Words& flags = {}) {
    succeed(first_run(5) + flags);
    held_out = contents_of(files_scored_in("run/best/eval"));
    trained = without(contents_of(files_in("photos")), held_out);
  }

  Pictures scored(const Words& flags = {}) const { return contents_of(eval("run", flags).files); }

  Pictures held_out;
  Pictures trained;
};

TEST_F(RunsHoldOut, IsAllThatTrainingLeavesOut) {
  train();
  EXPECT_EQ(held_out.size(), 4);
  for (const std::string& file : files_scored_in("run/best/eval")) fs::remove(folder / file);
  succeed(first_run(5) +
          Words{"--train_dir=others", "--validation_fraction=0", "--eval_every_n_steps=0"});
  EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("others"));
}

TEST_F(RunsHoldOut, OutlastsAnotherFractionAndEveryRenaming) {
  train();
  EXPECT_TRUE(scored({"--validation_fraction=0.5"}) == held_out);
  fs::rename(folder / "photos", folder / "moved");
  fs::rename(folder / "moved/dark", folder / "moved/Dark");
  for (const std::string& file : files_in("moved")) {
    fs::rename(folder / file, fs::path(folder / file).replace_extension(".new.png"));
  }
  EXPECT_TRUE(scored({"--dataset_dir=moved"}) == held_out);

  succeed(resume(10) + Words{"--dataset_dir=moved", "--validation_fraction=0.5"});
  EXPECT_TRUE(scored() == held_out);
  EXPECT_TRUE(contents_of(eval("run/best").files) == held_out);
}

TEST_F(RunsHoldOut, GrowsOnlyByNewPictures) {
  train();
  add_two_classes("photos", 20);
  succeed(resume(10));
  const Pictures now = scored();
  EXPECT_EQ(now.size(), 8);
  EXPECT_EQ(shared_by(now, held_out).size(), held_out.size());
  EXPECT_THAT(shared_by(now, trained), IsEmpty());
}

TEST_F(RunsHoldOut, NeverTakesBackWhatALowerFractionLetGo) {
  train({"--validation_fraction=0.5"});
  succeed(resume(10) + Words{"--validation_fraction=0.1"});
  const Pictures fewer = scored();
  EXPECT_EQ(fewer.size(), 4);
  succeed(resume(15) + Words{"--validation_fraction=0.5"});
  EXPECT_TRUE(scored() == fewer);
}

TEST_F(RunsHoldOut, KnowsAPictureThatWasEditedInPlace) {
  train();
  const Words files = eval("run").files;
  for (const std::string& file : files_in("photos")) append_to_file(folder / file, "an edit");
  EXPECT_EQ(eval("run").files, files);
}

TEST_F(RunsHoldOut, PassesToARunThatStartsFromItsWeights) {
  train();
  add_two_classes("photos", 5);
  succeed(first_run(5) +
          Words{"--checkpoint_path=run", "--train_dir=next", "--validation_fraction=0.5"});
  const Pictures of_next = contents_of(files_scored_in("next/best/eval"));
  EXPECT_EQ(of_next.size(), 14);
  EXPECT_THAT(shared_by(of_next, trained), IsEmpty());
}

TEST_F(RunsHoldOut, LeavesEvalNothingIfAllWasTrainedOn) {
  succeed(first_run(1) + Words{"--validation_fraction=0", "--eval_every_n_steps=0"});
  const Outcome outcome = run({"eval", "--checkpoint_path=run"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("trained on every picture", "--dataset_split_name=train"));
  EXPECT_EQ(scored({"--validation_fraction=0", "--dataset_split_name=train"}).size(), 40);
}

TEST_F(RunsHoldOut, IsNotGuessedAtIfItsRecordIsLostOrDamaged) {
  train();
  const std::string stored = read_file(folder / "run/examples.bin");
  folder.write("run/examples.bin", stored.substr(0, stored.size() - 8));
  EXPECT_THAT(run({"eval", "--checkpoint_path=run"}).log, HasSubstr("examples.bin is damaged"));
  fs::remove(folder / "run/examples.bin");
  EXPECT_THAT(run({"eval", "--checkpoint_path=run"}).log, HasSubstr("examples.bin is missing"));
  EXPECT_THAT(run(resume(9)).log, HasSubstr("examples.bin is missing"));
}

TEST_F(RunsHoldOut, OutlastsAnotherConversionOfMorePhotos) {
  const Words convert = {"convert", "--source=photos", "--dataset_dir=shards", "--overwrite"};
  succeed(convert);
  succeed(first_run(5, "shards"));
  succeed(convert + Words{"--validation_fraction=0.5"});
  const Json result = eval("run").json;
  EXPECT_EQ(result["examples"], 4);
  EXPECT_EQ(result["left_out_as_trained"], 16);
}

TEST_F(RunsHoldOut, IsCountedInTheLastLineWithItsInterval) {
  const Outcome outcome = succeed(first_run(5));
  const Json interval = eval("run/best").json["accuracy_interval"];
  EXPECT_THAT(last_line_of(outcome),
              HasSubstr(fmt::format("{}; the 95% interval is {:.4f} to {:.4f}", claim_of_best(),
                                    interval[0].get<double>(), interval[1].get<double>())));
}

// From Newcombe (1998), Statistics in Medicine 17, table I.
TEST(WilsonInterval, IsThePublishedOne) {
  EXPECT_NEAR(interval_95(81.0 / 263, 263).low, 0.2553, 5e-5);
  EXPECT_NEAR(interval_95(81.0 / 263, 263).high, 0.3662, 5e-5);
  EXPECT_NEAR(interval_95(0, 20).low, 0, 5e-5);
  EXPECT_NEAR(interval_95(0, 20).high, 0.1611, 5e-5);
}

class OwnSplits : public PhotoRunTest {
 protected:
  OwnSplits() {
    add_two_classes("photos/train", 10);
    add_two_classes("photos/val", 3);
  }

  void copy_first_trained_to(const std::string& file) const {
    folder.write(file, read_file(folder / files_in("photos/train/dark").front()));
  }
};

TEST_F(OwnSplits, KeepAPictureThatBothHaveForValidation) {
  copy_first_trained_to("photos/val/dark/copy.png");
  EXPECT_THAT(succeed(first_run(5)).log,
              has_all("Data:      19 examples", "Validation: 7 examples"));
  EXPECT_EQ(eval("run").json["examples"], 7);
}

TEST_F(OwnSplits, NeverValidateOnOneThatWasTrainedOnAndThenMoved) {
  succeed(first_run(5));
  fs::rename(folder / files_in("photos/train/dark").front(), folder / "photos/val/dark/moved.png");
  EXPECT_EQ(eval("run").json["examples"], 6);
  EXPECT_THAT(succeed(resume(10)).log,
              has_all("Validating on 6 of the 7 pictures", "on 6 pictures"));
}

TEST_F(OwnSplits, ScoreATestSplitWholeAndTellWhatWasTrainedOn) {
  succeed(first_run(5));
  add_two_classes("photos/test", 4);
  const Words untrained = files_in("photos/test");
  copy_first_trained_to("photos/test/dark/copy.png");
  const Json result = eval("run").json;
  EXPECT_EQ(result["examples"], 9);
  EXPECT_EQ(result["trained_examples"], 1);
  EXPECT_EQ(result["untrained_accuracy"], accuracy_on(untrained, "run"));
}

TEST_F(OwnSplits, RefuseAFileThatTwoListsHave) {
  const auto list = [&](const Words& files) {
    std::string rows = "file,label\n";
    for (const fs::path file : files) {
      rows += fmt::format("{},{}\n", file.string(), file.parent_path().filename().string());
    }
    return rows;
  };
  const std::string shared = files_in("photos/train").back();
  folder.write("train.csv", list(files_in("photos/train")));
  folder.write("val.csv", list(files_in("photos/val") + Words{"photos/val/../../" + shared}));
  for (const Words& command :
       {first_run(5, "train.csv"), Words{"inspect", "--dataset_dir=train.csv"}}) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.log,
                has_all(shared, "both for training", "train.csv, line 21", "val.csv, line 8"));
  }
}

TEST_F(OwnSplits, HaveTheirDuplicatesListedThoseOfTwoClassesFirst) {
  copy_first_trained_to("photos/val/dark/copy.png");
  fs::copy(folder / files_in("photos/train/light").back(), folder / "photos/train/dark/wrong.png");
  const Json duplicates =
      Json::parse(succeed({"inspect", "--dataset_dir=photos", "--json"}).output)["duplicates"];
  ASSERT_EQ(duplicates.size(), 2);
  EXPECT_EQ(duplicates[0]["has_two_classes"], true);
  EXPECT_EQ(duplicates[0]["copies"][0]["example"], "photos/train/dark/wrong.png");
  EXPECT_EQ(duplicates[1]["copies"][1]["example"], "photos/val/dark/copy.png");
}

}  // namespace
}  // namespace tic
