#include <algorithm>
#include <chrono>

#include "base/folders.h"
#include "tasks/classification/single_label/eval_tables.h"
#include "tests/support/program.h"
#include "tests/support/property.h"
#include "tests/tools/report/made_evaluation.h"
#include "tools/report/run_files.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The example in the documentation of scikit-learn's confusion_matrix, and a class with nothing.
HeadScores animals() {
  return made_head({"ant", "bird", "cat", "dog"}, {{2, 0}, {0, 0}, {2, 2}, {2, 2}, {0, 0}, {1, 2}});
}

TEST(EvalTables, HaveTrueClassesAsRows) {
  const HeadScores head = animals();
  EXPECT_EQ(confusion_matrix_table(head, Confusion(head)), R"(label,"ant","bird","cat","dog"
"ant",2,0,0,0
"bird",0,0,1,0
"cat",1,0,2,0
"dog",0,0,0,0
)");
}

TEST(EvalTables, LeaveASharesCellEmptyWhereItIsUndefined) {
  const HeadScores head = animals();
  EXPECT_EQ(per_class_table(head, Confusion(head)),
            R"(id,name,examples,predicted,correct,precision,recall,f1
0,"ant",2,3,2,0.666667,1,0.8
1,"bird",1,0,0,,0,0
2,"cat",3,3,2,0.666667,0.666667,0.666667
3,"dog",0,0,0,,,
)");
}

TEST(EvalTables, ListTheCommonestMistakeFirstAndKeepFormulasText) {
  const HeadScores head = made_head({"=1+1", "a,\"b\""}, {{0, 1}, {1, 0}, {1, 1}, {1, 0}});
  const Confusion confusion(head);
  EXPECT_EQ(confused_pairs_table(head, confusion), R"(label_id,label,predicted_id,predicted,count
1,"a,""b""",0,"'=1+1",2
0,"'=1+1",1,"a,""b""",1
)");
  EXPECT_THAT(predictions_table(head, MadePictures("@photos", {1, 1})),
              HasSubstr(R"(1,"'@photos/1.png",1,"a,""b""",0,"'=1+1",0,0.7310586,0.26894143)"));
  EXPECT_THAT(per_class_table(head, confusion) + confusion_matrix_table(head, confusion),
              testing::Not(HasSubstr("\"=")));
}

TEST(Curves, KeepTheirEndsAndExtremesWhenThinned) {
  expect_property([](const std::vector<int16_t>& values) {
    RC_PRE(!values.empty());
    Curve curve;
    for (const double value : values) curve.push_back({1.0 * curve.size(), 0, value, value, value});
    const size_t most = *rc::gen::inRange(3, 20);
    const Curve thin = thinned(curve, most);
    RC_ASSERT(thin.size() <= most);
    RC_ASSERT(2 * thin.size() >= std::min(most, curve.size()));
    RC_ASSERT(thin.front().mean == values.front());
    RC_ASSERT(thin.back().mean == values.back());
    RC_ASSERT(std::ranges::max(thin, {}, &CurvePoint::high).high == std::ranges::max(values));
    RC_ASSERT(std::ranges::min(thin, {}, &CurvePoint::low).low == std::ranges::min(values));
    RC_ASSERT(std::ranges::is_sorted(thin, {}, &CurvePoint::step));
  });
}

TEST(Curves, AverageTheValuesThatTheyMerge) {
  Curve curve;
  for (const double value : {9, 1, 2, 6, 9}) {
    curve.push_back({10.0 * curve.size(), 0, value, value, value});
  }
  const CurvePoint middle = thinned(curve, 3).at(1);
  EXPECT_DOUBLE_EQ(middle.mean, 3);
  EXPECT_DOUBLE_EQ(middle.step, 20);
}

TEST(Histories, KeepWhatCanBeRead) {
  const History history = parse_history(
      R"({"step":1,"accuracy":0.5,"loss":2,"is_best":true,"heads":[{"name":"a","loss":3},7]}
{"step":2,"accuracy":0.7,"loss":null,"is_best":true,"heads":"none"}

[1, 2]
{"step":3,"accuracy":0.6,"loss":1,"is_best":false}
{"step":4,"accur)");
  EXPECT_EQ(history.unreadable_lines, 2);
  EXPECT_EQ(history.curves.at("accuracy").size(), 3);
  EXPECT_EQ(history.curves.at("loss").at(1).step, 3);
  EXPECT_EQ(history.heads.at("a").at("loss").at(0).mean, 3);
}

TEST(RunsFiles, GiveTheNewestEvaluationThatIsWhole) {
  const TempFolder run;
  const auto read = [&] {
    return read_run_files(run.path(), [](auto&) { return std::vector<RecordedFlag>(); });
  };
  const fs::path plain = run.write("eval/evaluation.json", "{}");
  const fs::path best = run.write("best/eval/evaluation.json", "{}");
  for (const fs::path& newer : {plain, best}) {
    const auto latest = std::max(fs::last_write_time(plain), fs::last_write_time(best));
    fs::last_write_time(newer, latest + std::chrono::hours(1));
    EXPECT_EQ(read().evaluation->folder, newer.parent_path());
  }

  const auto written = fs::last_write_time(best);
  fs::last_write_time(run.write("best/eval/evaluation.json", "{"), written);
  EXPECT_EQ(read().evaluation->folder, run / "eval");
  EXPECT_THAT(read().problems, ElementsAre(HasSubstr("best/eval/evaluation.json is damaged")));
}

using ReportCommand = ProgramTest;

TEST_F(ReportCommand, FollowsTrainingThatFinishesOrRunsOutOfTime) {
  EXPECT_THAT(succeed(lenet(1)).log, HasSubstr("The report is in run/report.html"));
  EXPECT_TRUE(fs::remove(folder / "run/report.html"));
  EXPECT_THAT(succeed(lenet(1'000'000) + Words{"--max_train_secs=0.01"}).log,
              has_all("--max_train_secs is up", "The report is in"));
  EXPECT_THAT(read_file(folder / "run/report.html"), HasSubstr("max_train_secs"));
}

TEST_F(ReportCommand, NeverFailsARun) {
  folder.write("run/report.html/in the way", "");
  EXPECT_THAT(succeed(lenet(1)).log, has_all("Finished training", "warning: The run is saved"));
}

TEST_F(ReportCommand, ChoosesWhereToWrite) {
  for (const char* run : {"a/flags.txt", "b/flags.txt"}) folder.write(run, "--seed=1");
  succeed({"report", "a"});
  EXPECT_THAT(succeed({"report", "a", "b", "a/report.html"}).log,
              HasSubstr("Passing over a/report.html"));
  succeed({"report", "a", "--output_file=new/page.html"});
  succeed({"report", "a", "--output_file=new"});
  for (const char* page : {"a/report.html", "report.html", "new/page.html", "new/report.html"}) {
    EXPECT_TRUE(is_file(folder / page)) << page;
  }
}

TEST_F(ReportCommand, SaysWhenItIsGivenNoRun) {
  EXPECT_EQ(run({"report"}).status, 2);
  const Outcome mistyped = run({"report", "rnu"});
  EXPECT_EQ(mistyped.status, 1);
  EXPECT_THAT(mistyped.log, HasSubstr("rnu does not exist"));
  folder.write("runs/a/flags.txt", "--seed=1");
  EXPECT_THAT(succeed({"report", "runs"}).log, has_all("Nothing in runs", "It holds a/"));
}

}  // namespace
}  // namespace tic
