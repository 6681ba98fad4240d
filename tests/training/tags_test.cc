// Whole jobs with several labels to a picture.

#include "tests/support/recorded.h"
#include "tests/support/tagged_pictures.h"

namespace tic {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Tags : public ProgramTest {
 protected:
  Json json_of(const Words& words) const {
    return Json::parse(succeed(words + Words{"--json"}).output);
  }

  std::vector<Json> validations() const {
    std::vector<Json> lines;
    for (const std::string& line : split_lines(read_file(folder / "run/validation.jsonl")))
      lines.push_back(Json::parse(line));
    return lines;
  }
};

TEST_F(Tags, AreLearnedScoredAndPredicted) {
  EXPECT_THAT(succeed(write_tagged_pictures(folder, 60)).log,
              has_all("3 tags", "mean_average_precision = ",
                      "The best validation mean average precision is 1.0000"));
  const Json scores = json_of({"eval", "--checkpoint_path=run", "--eval_dir=scores"});
  EXPECT_EQ(scores["mean_average_precision"], 1);
  EXPECT_EQ(scores["f1"], 1);
  EXPECT_NEAR(scores["loss"].get<double>(), validations().back()["loss"].get<double>(), 1e-6);
  EXPECT_EQ(scores["per_class"][2]["name"], "se");
  EXPECT_FALSE(scores.contains("accuracy"));
  EXPECT_THAT(read_file(folder / "scores/per_class.csv"), HasSubstr(",1,1,1,1\n"));
  EXPECT_THAT(read_file(folder / "scores/predictions.csv"),
              HasSubstr(R"("ne|nw|se","ne|nw|se",1)"));
  succeed({"eval", "--checkpoint_path=run", "--eval_dir=scores"});

  const Words predict = {"predict", "--checkpoint_path=run/best", "--top_k=1"};
  const Json two = json_of(predict + Words{"tagged/5.png", "--logits"});
  EXPECT_THAT(two["tags"].get<Words>(), UnorderedElementsAre("ne", "se"));
  const double logit = two["logits"][two["top"][0]["id"].get<int>()];
  EXPECT_NEAR(two["top"][0]["probability"].get<double>(), 1 / (1 + std::exp(-logit)), 1e-6);
  EXPECT_EQ(json_of(predict + Words{"tagged/8.png"})["tags"], Json::array());
  EXPECT_THAT(succeed(predict + Words{"tagged/7.png"}).output, has_all("%  ne", "%  nw", "%  se"));
  EXPECT_THAT(succeed(predict + Words{"--csv", "tagged/2.png"}).output,
              has_all("probability_1,tags\n", ",\"nw\"\n"));
  EXPECT_THAT(run(predict + Words{"--nomulti_label", "tagged/2.png"}).log,
              HasSubstr("any number of tags"));
}

TEST_F(Tags, ResumeExactlyAndScoreAListWithOneTagInEachRow) {
  const Words flags = write_tagged_pictures(folder, 40) +
                      Words{"--mixup_alpha=0.2", "--balanced_sampling", "--class_weights=balanced"};
  succeed(flags + Words{"--train_dir=whole"});
  succeed(flags + Words{"--max_number_of_steps=13"});
  succeed({"--train_dir=run", "--max_number_of_steps=40"});
  EXPECT_TRUE(checkpoint_bytes("run") == checkpoint_bytes("whole"));

  folder.write("other/test.csv", "file,tags\n../tagged/4.png,se\n../tagged/2.png,nw\n");
  const Json scores = json_of({"eval", "--checkpoint_path=run", "--dataset_dir=other/test.csv"});
  EXPECT_EQ(scores["mean_average_precision"], 1);
  EXPECT_EQ(scores["per_class"][0]["examples"], 0);
}

TEST_F(Tags, ShareAModelWithAClassAndTheBestGoesByBothHeads) {
  const Words flags =
      write_tagged_pictures(folder, 12, "{name: Size, label: size}, {name: Tags, label: tags}");
  succeed(flags + Words{"--eval_every_n_steps=1", "--learning_rate=0.002"});
  double best = 0;
  int won_by_tags = 0;
  double best_accuracy = 0;
  for (const Json& line : validations()) {
    const double accuracy = line["heads"][0]["accuracy"];
    const double mean = (accuracy + line["heads"][1]["mean_average_precision"].get<double>()) / 2;
    EXPECT_EQ(line["mean_score"], mean);
    EXPECT_TRUE(mean == best || line["is_best"] == (mean > best)) << line;
    won_by_tags += mean > best && accuracy <= best_accuracy ? 1 : 0;
    best = std::max(best, mean);
    best_accuracy = std::max(best_accuracy, accuracy);
  }
  EXPECT_GT(won_by_tags, 0);
  EXPECT_EQ(json_of({"eval", "--checkpoint_path=run/best"})["mean_score"], best);
  const Json answer = json_of({"predict", "--checkpoint_path=run", "tagged/9.png"});
  EXPECT_FALSE(answer.contains("tags"));
  EXPECT_TRUE(answer["heads"][1].contains("tags"));
}

TEST_F(Tags, AreEachCountedByInspectAndSurviveConversion) {
  const Words flags = write_tagged_pictures(folder, 60, "{name: Tags}");
  succeed({"convert", "--source=tagged/list.csv", "--label_key=tags", "--dataset_dir=shards",
           "--validation_fraction=0"});
  for (const Words& data : {Words{"--dataset_dir=shards"},
                            Words{"--dataset_dir=tagged/list.csv", "--label_key=tags"}}) {
    const Json seen = json_of(Words{"inspect", "--validation_fraction=0"} + data);
    EXPECT_EQ(seen["multi_label"], true);
    ASSERT_EQ(seen["classes"], 3);
    for (const Json& tag : seen["per_class"]) EXPECT_EQ(tag["examples"], 48) << tag;
  }
  EXPECT_THAT(succeed(flags + Words{"--dataset_dir=shards"}).log, HasSubstr("precision is 1.0000"));
}

TEST_F(Tags, ThatAreRareMayLieOnlyInValidation) {
  write_tagged_pictures(folder, 0);
  const auto inspect_with = [&](int common) {
    std::string rows = "file,tags\n";
    for (int k = 0; k < common; ++k) rows += fmt::format("{}.png,t{}\n", k, k);
    folder.write("tagged/pets_train.csv", rows);
    folder.write("tagged/pets_val.csv", "file,tags\n90.png,t0|rare\n");
    return run({"inspect", "--dataset_dir=tagged/pets_train.csv", "--multi_label"});
  };
  EXPECT_EQ(inspect_with(20).status, 0);
  EXPECT_THAT(inspect_with(3).log, HasSubstr("that train has no example of: \"rare\""));
}

}  // namespace

}  // namespace tic
