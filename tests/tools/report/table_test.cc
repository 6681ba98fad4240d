#include <nlohmann/json.hpp>

#include "base/folders.h"
#include "base/text.h"
#include "tests/support/program.h"

namespace tic {
namespace {

class ReportTable : public ProgramTest {
 protected:
  void write_run(const std::string& name, const std::string& flags, double accuracy) const {
    folder.write(name + "/flags.txt", flags + "\n--train_dir=" + name);
    folder.write(name + "/metrics.jsonl", R"({"step":9,"epoch":1.5,"loss":0.25})");
    folder.write(
        name + "/validation.jsonl",
        fmt::format("{{\"step\":3,\"accuracy\":0.1}}\n{{\"step\":9,\"accuracy\":{}}}", accuracy));
  }

  nlohmann::json table(const Words& runs) const {
    return nlohmann::json::parse(succeed(Words{"report", "--json"} + runs).output);
  }
};

TEST_F(ReportTable, GroupsRunsHoweverTheirFolderOfDataIsSpelled) {
  write_run("a", "--seed=1\n--dataset_dir=/data/photos", 0.5);
  write_run("b", "--seed=2\n--dataset_dir=/data/./photos/", 0.75);
  write_run("c", "--seed=3\n--dataset_dir=/data/others", 1);
  const nlohmann::json groups = table({"a", "b", "c"})["groups"];
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0]["runs"], 2);
}

TEST_F(ReportTable, GroupsRunsThatDifferOnlyInTheirSeed) {
  write_run("a", "--seed=1\n--learning_rate=0.1", 0.5);
  write_run("b", "--seed=1\n--learning_rate=0.2", 0.75);
  write_run("c", "--seed=2\n--learning_rate=0.1", 0.6);
  write_run("d", "--seed=3\n--learning_rate=0.1", 1);
  const nlohmann::json json = table({"a", "b", "c", "d", "./a"});
  ASSERT_EQ(json["runs"].size(), 4);
  EXPECT_EQ(json["runs"][2]["group"], 1);
  EXPECT_EQ(json["runs"][2]["seed"], 2);
  EXPECT_EQ(json["runs"][1]["flags"], nlohmann::json({{"learning_rate", "0.2"}}));
  ASSERT_EQ(json["groups"].size(), 2);
  EXPECT_EQ(json["groups"][0]["runs"], 3);
  EXPECT_NEAR(json["groups"][0]["last_score_mean"], 0.7, 1e-12);
  EXPECT_NEAR(json["groups"][0]["last_score_std"], std::sqrt(0.07), 1e-12);
  EXPECT_TRUE(json["groups"][1]["last_score_std"].is_null());
  EXPECT_FALSE(fs::exists(folder / "report.html"));
}

TEST_F(ReportTable, AveragesNoScoreThatSomeRunsLackOrTookOnAnotherSplit) {
  for (const char* name : {"a", "b"}) write_run(name, "--seed=1", 0.5);
  fs::remove(folder / "b/validation.jsonl");
  folder.write("a/eval/evaluation.json",
               R"({"split":"test","heads":[{"accuracy":0.5},{"accuracy":1}]})");
  folder.write("b/eval/evaluation.json", R"({"split":"train","heads":[{"accuracy":1}]})");
  const nlohmann::json json = table({"a", "b"});
  EXPECT_EQ(json["runs"][0]["eval_score"], 0.75);
  EXPECT_EQ(json["groups"][0]["loss_mean"], 0.25);
  EXPECT_TRUE(json["groups"][0]["last_score_mean"].is_null());
  EXPECT_TRUE(json["groups"][0]["eval_score_mean"].is_null());
}

TEST_F(ReportTable, HasTheScoresThatEvalGivesARealRun) {
  succeed(lenet(4) +
          Words{"--eval_every_n_steps=2", "--eval_split_name=test", "--log_every_n_steps=1"});
  const auto accuracy_of = [&](const std::string& checkpoint) {
    return nlohmann::json::parse(
        succeed({"eval", "--checkpoint_path=" + checkpoint, "--json"}).output)["accuracy"];
  };
  const nlohmann::json row = table({"run"})["runs"][0];
  EXPECT_EQ(row["step"], 4);
  EXPECT_EQ(row["metric"], "accuracy");
  EXPECT_EQ(row["last_score"], accuracy_of("run"));
  EXPECT_EQ(row["best_score"], accuracy_of("run/best"));
  EXPECT_EQ(row["eval_score"], row["best_score"]);
}

TEST_F(ReportTable, AsCsvKeepsNamesTextAndNumbersNumbers) {
  write_run("=1+1", "--seed=1\n--labels_offset=-1", 0.5);
  write_run("007", "--seed=2\n--labels_offset=1", 0.75);
  const std::vector<std::string> lines =
      split_lines(succeed({"report", "=1+1", "007", "--csv"}).output);
  ASSERT_GE(lines.size(), 3);
  EXPECT_EQ(lines[0],
            "folder,group,seed,step,epoch,loss,metric,last_score,best_score,best_step,eval_score,"
            "eval_split,eval_step,runs,loss_mean,loss_std,last_score_mean,last_score_std,"
            "best_score_mean,best_score_std,eval_score_mean,eval_score_std,flag_labels_offset");
  EXPECT_EQ(lines[1], R"("'=1+1",1,1,9,1.5,0.25,,0.5,,,,,,1,0.25,,0.5,,,,,,-1)");
  EXPECT_THAT(lines[2], testing::StartsWith(R"("007",)"));
}

}  // namespace
}  // namespace tic
