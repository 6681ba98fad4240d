#include "data/datasets/classes.h"
#include "tasks/class_matching.h"
#include "tests/run/photo_run.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(ClassNames, MatchAsNumbersAndWithoutCaseOrUnicodeForm) {
  EXPECT_THAT(match_names({"0", "1", "10", "2"}, numbered_names(11)).ids, ElementsAre(0, 1, 10, 2));
  EXPECT_THAT(match_names({"007", "1"}, {"1", "7"}).ids, ElementsAre(1, 0));
  EXPECT_THAT(match_names({"Tulips", "daisy"}, {"daisy", "roses", "tulips"}).ids,
              ElementsAre(2, 0));
  EXPECT_THAT(match_names({"E\u0301LAN"}, {"elan", "\u00e9lan"}).ids, ElementsAre(1));
}

TEST(ClassNames, AreNotGuessedWhereTwoCouldBeMeant) {
  EXPECT_THAT(match_names({"a", "A"}, {"A", "a"}).ids, ElementsAre(1, 0));
  EXPECT_THAT(match_names({"cat"}, {"Cat", "CAT"}).unknown, ElementsAre("cat"));
  EXPECT_THAT(match_names({"Cat", "CAT"}, {"cat", "dog"}).unknown, ElementsAre("Cat", "CAT"));
  EXPECT_THAT(match_names({"1", "2", "3"}, {"0", "1", "2"}).unknown, ElementsAre("3"));
}

TEST(ClassNames, OfImageNetMatchItsSynsets) {
  Words synsets = {"n01440764"};
  Words words = {"tench, Tinca tinca"};
  for (int id = 1; id < 1000; ++id) {
    synsets.push_back(fmt::format("n{:08}", 2000000 + id));
    words.push_back(fmt::format("word {}", id));
  }
  EXPECT_EQ(match_names(synsets, words).ids[999], 999);
  words.front() = "another set";
  EXPECT_EQ(match_names(synsets, words).unknown.size(), 1000);
}

// Matching each against all would outlast the test's time limit.
TEST(ClassNames, MayBeAMillion) {
  Words names;
  for (int id = 0; id < 1'000'000; ++id) names.push_back(fmt::format("class {}", id));
  EXPECT_EQ(match_names({names.rbegin(), names.rend()}, names).ids.front(), 999'999);
}

class Scoring : public PhotoRunTest {
 protected:
  Scoring() { add_two_classes("photos", 20); }
};

TEST_F(Scoring, TakesTheWholeOfAFolderThatTheRunNeverSaw) {
  succeed(first_run(20));
  add_two_classes("other/photos", 25);  // Of the same name, too.
  const Json result = eval("run", {"--dataset_dir=other/photos"}).json;
  EXPECT_EQ(result["examples"], 50);
  EXPECT_EQ(result["accuracy"], accuracy_on(files_in("other"), "run"));
}

TEST_F(Scoring, KnowsTrainedPicturesInShrunkShards) {
  succeed(first_run(5));
  succeed({"convert", "--source=photos", "--dataset_dir=shards", "--validation_fraction=0.5",
           "--max_shorter_side=6"});
  succeed({"convert", "--source=shards", "--dataset_dir=smaller", "--max_shorter_side=4"});
  for (const std::string shards : {"shards", "smaller"}) {
    const Json scores = eval("run", {"--dataset_dir=" + shards}).json;
    EXPECT_EQ(scores["examples"], eval("run").json["examples"]);
    EXPECT_GT(scores["left_out_as_trained"], 0);
  }
}

TEST_F(Scoring, MatchesClassesByNameOrRefuses) {
  succeed(first_run(30));
  add_photos("test/dark", 70, 10);
  add_photos("test/Light", 180, 10);  // Which sorts first.
  const Words on_test = {"--dataset_dir=test"};
  const double accuracy = accuracy_on(files_in("test"), "run");
  EXPECT_GT(accuracy, 0.6);
  EXPECT_EQ(eval("run", on_test).json["accuracy"], accuracy);

  fs::rename(folder / "test/Light", folder / "test/pale");
  const Outcome outcome = run(Words{"eval", "--checkpoint_path=run"} + on_test);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("called \"pale\"", "others are \"light\"", "--labels_file"));
  folder.write("names.txt", "dark\npale\n");
  EXPECT_EQ(eval("run", on_test + Words{"--labels_file=names.txt"}).json["accuracy"], accuracy);
}

TEST_F(Scoring, TakesNumberedFoldersAndAListsIdsForTheSameClasses) {
  std::string list = "file,label\n";
  for (int id = 0; id <= 10; ++id) {
    add_photos(fmt::format("numbered/{}", id), 70 + 11 * id, 3);
    for (const std::string& file : files_in(fmt::format("numbered/{}", id))) {
      list += fmt::format("{},{}\n", file, id);
    }
  }
  folder.write("list.csv", list);
  const Words all = {"--validation_fraction=0", "--dataset_split_name=train"};
  succeed(first_run(30, "numbered") + all + Words{"--eval_every_n_steps=0"});
  succeed(resume(60) + Words{"--dataset_dir=list.csv"});
  const Json on_list = eval("run", all).json;
  EXPECT_EQ(on_list["accuracy"], accuracy_on(files_in("numbered"), "run"));
  EXPECT_EQ(on_list["per_class"],
            eval("run", all + Words{"--dataset_dir=numbered"}).json["per_class"]);
}

TEST_F(Scoring, HasTheRunsOwnNamesInTheDatasetsFolder) {
  folder.write("photos/labels.txt", "light\ndark\n");
  succeed(first_run(30) + Words{"--train_dir=photos"});
  EXPECT_EQ(read_file(folder / "photos/labels.txt"), "light\ndark\n");
  EXPECT_GT(accuracy_on(files_in("photos"), "photos"), 0.6);
}

TEST_F(Scoring, NeverTakesAPartForTheWhole) {
  succeed(first_run(5));
  const std::string spoilt = eval("run").files.front();
  write_file(folder / spoilt, "no picture");
  const Outcome refused = run({"eval", "--checkpoint_path=run"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_EQ(refused.output, "");
  EXPECT_THAT(eval("run", {"--max_bad_examples=1"}).log, HasSubstr("scored on 3 of 4 pictures"));

  const Outcome outcome = succeed(resume(20));
  EXPECT_THAT(outcome.log, HasSubstr(", on 3 of 4 pictures ("));
  EXPECT_THAT(last_line_of(outcome), HasSubstr("scored on 3 of 4 pictures"));
  const Words lines = split_lines(outcome.log);
  EXPECT_THAT(lines, testing::Contains(HasSubstr(spoilt)).Times(1));
}

TEST_F(Scoring, StopsAtMissingShardsUnlessAPatternChoosesThem) {
  fs::copy(test_data("formats/flowers"), folder / "shards");
  succeed(first_run(1, "shards") + Words{"--dataset_name=flowers"});
  fs::remove(folder / "shards/flowers_train_00002-of-00005.tfrecord");
  fs::remove(folder / "shards/flowers_validation_00002-of-00005.tfrecord");
  for (const Words& command : {resume(2), Words{"eval", "--checkpoint_path=run"}}) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.log, has_all("only 4 of 5", "--dataset_split_name='*"));
  }
  EXPECT_THAT(run(resume(2) + Words{"--dataset_split_name=*train*"}).log,
              has_all("cannot validate", "--eval_split_name='*validation*'"));
  succeed(resume(2) + Words{"--dataset_split_name=*train*", "--eval_split_name=*validation*"});
  EXPECT_EQ(eval("run", {"--dataset_split_name=*validation*"}).json["examples"], 8);
  EXPECT_EQ(Json::parse(succeed({"inspect", "--dataset_dir=shards", "--json"}).output)["examples"],
            12);
}

TEST_F(Scoring, UsesMovingAveragesWithNoFlagsFile) {
  succeed(first_run(20) + Words{"--moving_average_decay=0.99"});
  fs::remove(folder / "run/flags.txt");
  const auto logits = [&](const Words& flags) {
    return succeed(Words{"predict", "--checkpoint_path=run", "--json", "--logits", "photos"} +
                   flags)
        .output;
  };
  EXPECT_TRUE(logits({}) == logits({"--moving_average_decay=0.5"}));
  EXPECT_TRUE(logits({}) != logits({"--moving_average_decay=0"}));
}

TEST_F(Scoring, OfARunsFolderPointsToAHigherBest) {
  succeed(first_run(30) + Words{"--validation_fraction=0.5"});
  succeed(resume(35) + Words{"--learning_rate=30", "--weight_decay=100"});
  ASSERT_LT(eval("run").json["accuracy"], eval("run/best").json["accuracy"]);
  EXPECT_THAT(eval("run").log, HasSubstr("--checkpoint_path=run/best"));
  EXPECT_THAT(succeed({"predict", "--checkpoint_path=run", "photos"}).log,
              HasSubstr("--checkpoint_path=run/best"));
  EXPECT_THAT(eval("run/best").log, testing::Not(HasSubstr("To use that")));
}

}  // namespace
}  // namespace tic
