#include <nlohmann/json.hpp>

#include "tasks/tasks.h"
#include "tests/support/box_pictures.h"
#include "tests/support/program.h"
#include "tests/support/tagged_pictures.h"
#include "tests/tools/report/browser.h"
#include "tests/tools/report/made_evaluation.h"

namespace tic {
namespace {

using Json = nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Large, since most of their time is the browser's, which no sanitizer watches.
class LargePage : public ProgramTest {
 protected:
  void SetUp() override {
    if (!find_browser()) GTEST_SKIP() << kNoBrowser;
  }

  // No page may log anything or ask for anything.
  Json ask(const std::string& page, std::string_view probe) const {
    const Visit seen = visit(folder / page, probe);
    EXPECT_THAT(seen.console, IsEmpty());
    EXPECT_THAT(seen.requests, IsEmpty());
    return Json::parse(seen.answer);
  }

  Json ask_about(const Words& runs, std::string_view probe) const {
    succeed(Words{"report", "--output_file=page.html"} + runs);
    return ask("page.html", probe);
  }

  struct MadeHead {
    Words classes;
    std::vector<MadeExample> examples;
    std::string name;
  };

  void write_evaluation(const std::string& run, const std::vector<MadeHead>& heads,
                        const MadePictures& pictures = {"photos", {8, 8}}) const {
    Model model{};
    ModelSpec spec{.model = &model};
    DatasetInfo info;
    for (const MadeHead& head : heads) {
      model.architecture.heads.push_back({.name = head.name});
      spec.classes.push_back(static_cast<int>(head.classes.size()));
      info.add_label_target(head.classes);
    }
    const auto evaluation = make_task(spec)->start_evaluation(spec, same_classes(info));
    for (size_t index = 0; index < heads.front().examples.size(); ++index) {
      std::vector<std::vector<float>> logits;
      Batch batch;
      for (const MadeHead& head : heads) {
        const auto [label, guess, margin] = head.examples[index];
        batch.targets[label_target_name(logits.size())] = Tensor::of<int32_t>({1}, {label});
        logits.emplace_back(head.classes.size())[guess] = margin;
      }
      evaluation->add(index, {logits.begin(), logits.end()}, batch, /*row=*/0);
    }
    evaluation->write_files(folder / run / "eval", pictures, 7);
  }
};

TEST_F(LargePage, ShowsADetectorsPrecisionAndItsWorstPictures) {
  succeed(write_detection_run(folder, 20) + Words{"--eval_split_name=test"});
  const Json scores = Json::parse(
      succeed({"eval", "--checkpoint_path=run/best", "--clone_on_cpu", "--json"}).output);
  const Json seen = ask_about({"run"}, R"(return {
      text: document.body.innerText,
      pictures: all("#worst figure image").length,
      objects: all("#worst figure:first-child .object").length};)");
  EXPECT_THAT(seen["text"].get<std::string>(),
              has_all("Precision against recall",
                      fmt::format("{:.1f}%", 100 * scores["map_50"].get<double>())));
  EXPECT_GT(seen["pictures"], 0);
  EXPECT_GT(seen["objects"], 0);
}

TEST_F(LargePage, WouldShowItsErrorsAndRequestsToTheseTests) {
  const Visit seen = visit(folder.write("page.html", "<img src=a.png><script>oops()</script>"), "");
  EXPECT_THAT(seen.console, Contains(HasSubstr("oops is not defined")));
  EXPECT_THAT(seen.requests, Contains(HasSubstr("a.png")));
}

TEST_F(LargePage, ShowsARealRunWhoseDatasetIsGone) {
  fs::copy(test_data("formats/mnist"), folder / "digits");
  succeed(lenet(3) + Words{"--log_every_n_steps=1", "--dataset_dir=digits"});
  const Json scores = Json::parse(
      succeed({"eval", "--checkpoint_path=run", "--eval_dir=run/eval", "--json"}).output);
  fs::remove_all(folder / "digits");

  const Json page = ask_about({"run"}, R"js(return {
    points: all(".chart .line").map((line) => line.points.length),
    accuracy: one("#evaluation .tile strong").textContent,
    matrix: rows(".matrix").map((row) => row.slice(1).map(Number)),
    widths: all("#mistakes img").map((picture) => picture.naturalWidth),
    flags: Object.fromEntries(rows("#all-flags"))})js");
  EXPECT_EQ(page["points"], (Json{3, 3, 3}));
  EXPECT_EQ(page["accuracy"], fmt::format("{:.1f}%", 100 * scores["accuracy"].get<double>()));
  int mistakes = 0;
  for (size_t id = 0; id < 10; ++id) {
    int examples = 0;
    for (const int count : page["matrix"][id]) examples += count;
    EXPECT_EQ(examples, scores["per_class"][id]["examples"]);
    mistakes += examples - page["matrix"][id][id].get<int>();
  }
  ASSERT_GT(mistakes, 0);
  EXPECT_EQ(page["widths"], Json(std::vector(mistakes, 28)));
  EXPECT_EQ(page["flags"]["--batch_size"], "4");
  EXPECT_EQ(page["flags"]["--preprocessing_name"], "lenet (chosen)");
}

TEST_F(LargePage, ComparesRunsAndThinsLongOnes) {
  std::string metrics;
  for (int step = 1; step <= 20'000; ++step) {
    metrics += fmt::format(R"({{"step":{},"epoch":{},"loss":{},"learning_rate":0.1}})", step,
                           step / 1000.0, step == 12'345 ? 50 : 1) +
               "\n";
  }
  folder.write("a/run/metrics.jsonl", metrics);
  folder.write(
      "a/run/validation.jsonl",
      R"({"step":40,"epoch":1,"accuracy":0.75,"recall_5":1,"loss":2,"examples":8,"is_best":true}
{"step":90,"epoch":2,"accuracy":0.5,"recall_5":1,"loss":3,"examples":8,"is_best":false})");
  fs::copy(test_data("runs/with_validation/run/best"), folder / "a/run/best");
  folder.write("a/run/flags.txt", "--train_dir=a\n--seed=1\n--optimizer=sgd\n");
  folder.write("b/run/flags.txt", "--train_dir=b\n--seed=1\n--optimizer adam\n--use_nesterov");
  fs::copy(test_data("runs/first_version/metrics.jsonl"), folder / "b/run");

  const Json page = ask_about({"a/run", "b/run"}, R"js(
    const lines = () => [...one(".chart").querySelectorAll(".line")].map((line) => line.points.length);
    const seen = {names: texts(".comparison .run"), accuracy: texts(".comparison strong")[0],
                  flags: rows("#differing-flags"), lines: lines(), ticks: texts(".chart text")};
    for (const button of all("#curves .choice button")) button.click();
    one(".toggles button").click();
    one(".chart").dispatchEvent(new PointerEvent("pointermove", {clientX: 5000}));
    return {...seen, linesOfB: lines(), tooltip: one(".tooltip").textContent})js");
  EXPECT_EQ(page["names"], (Json{"a/run", "b/run"}));
  EXPECT_EQ(page["accuracy"], "75.0%");
  EXPECT_EQ(page["flags"],
            (Json{{"--optimizer", "sgd", "adam"}, {"--use_nesterov", "false", "true"}}));
  EXPECT_THAT(page["lines"].get<std::vector<int>>(),
              ElementsAre(testing::AllOf(testing::Gt(150), testing::Le(300)), 2, 3));
  EXPECT_THAT(Words(page["ticks"]), Contains("50")) << "the one spike sets the scale";
  EXPECT_EQ(page["linesOfB"], Json{3});
  EXPECT_THAT(page["tooltip"].get<std::string>(), has_all("b/run", "2.08", "step 3"));
}

TEST_F(LargePage, FindsTheWorstOfAThousandClasses) {
  Words names;
  std::vector<MadeExample> examples;
  for (int id = 0; id < 1000; ++id) {
    names.push_back(fmt::format("class {}", id));
    examples.push_back({id, id});
  }
  examples.insert(examples.end(), 3, {700, 20});
  examples.push_back({5, 900});
  write_evaluation("run", {{names, examples}});

  const Json page = ask_about({"run"}, R"js(
    // Read once, or the browser logs its advice on reading often.
    const {width, height} = one("canvas");
    const {data} = one("canvas").getContext("2d").getImageData(0, 0, width, height);
    const pixel = (x, y) => data.subarray(4 * (y * width + x));
    const seen = {pairs: rows("#pairs"), worst: rows("#classes")[0], closeUp: rows("#close-up"),
                  opacity: [pixel(20, 700)[3], pixel(700, 20)[3]]};
    const box = one("canvas").getBoundingClientRect();
    one("canvas").dispatchEvent(new MouseEvent("click",
        {clientX: box.left + 0.9 * box.width, clientY: box.top + 2}));
    one("input").value = "CLASS 20";
    one("input").dispatchEvent(new Event("input"));
    return {...seen, clicked: texts("#close-up tbody th"), found: rows("#classes").length})js");
  EXPECT_EQ(page["pairs"], (Json{{"class 700", "class 20", "3", "75.0%"},
                                 {"class 5", "class 900", "1", "50.0%"}}));
  EXPECT_EQ(page["worst"], (Json{"class 700", "4", "100.0%", "25.0%", "40.0%"}));
  EXPECT_EQ(page["closeUp"], (Json{{"class 700", "1", "3", ""}, {"class 20", "", "1", ""}}));
  EXPECT_EQ(page["opacity"], (Json{255, 0}));
  EXPECT_EQ(page["clicked"], (Json{"class 5", "class 900"}));
  EXPECT_EQ(page["found"], 11);
}

TEST_F(LargePage, ShowsEachHeadsMostConfidentMistakesFirst) {
  const MadeHead kind{
      {"cat", "dog"}, {{0, 1, 1}, {0, 1, 2}, {1, 1, 9}, {1, 0, 40}, {0, 1, 50}}, "kind"};
  const MadeHead age{{"young", "old"}, {{0, 0}, {1, 0}, {0, 0}, {0, 0}, {0, 0}}, "age"};
  write_evaluation("run", {kind, age}, {"photos", {300, 600}});

  const Json page = ask_about({"run"}, R"js(
    const look = (picture) => {
      const context = document.createElement("canvas").getContext("2d");
      context.drawImage(picture, 0, 0);
      return [picture.naturalWidth, picture.naturalHeight, context.getImageData(9, 9, 1, 1).data[0]];
    };
    const seen = {order: texts(".location"), pictures: all("#mistakes img").map(look),
                  missing: texts("#mistakes .empty")};
    all("[aria-label=Head] button")[1].click();
    return {...seen, ofAge: texts(".guess")})js");
  EXPECT_EQ(page["order"], (Json{"photos/4.png", "photos/3.png", "photos/1.png", "photos/0.png"}));
  EXPECT_EQ(page["pictures"], (Json{{192, 96, 40}, {192, 96, 30}, {192, 96, 10}}));
  EXPECT_EQ(page["missing"], Json{"photos/0.png is gone"});
  EXPECT_EQ(page["ofAge"], Json{"young73.1%"});
}

TEST_F(LargePage, KeepsLabelsAndPathsText) {
  const Words names = {"</script><b>bold</b>", "<!--<script>", "\"><img src=a.png>",
                       "&amp; {0} ${x}"};
  const std::string run = "<i>it's $(a run)";
  write_evaluation(run, {{names + Words{"caf\xE9"}, {{0, 0}, {0, 1}, {2, 3}}}},
                   {"<u>photos", {8, 8}});
  folder.write(run + "/flags.txt", "--model_name=</title><b>\n");
  folder.write(run + " 2/flags.txt", "--model_name=lenet\n");

  const Json page = ask_about({run, run + " 2"}, R"js(
    const seen = {names: texts(".matrix tbody th"), paths: texts(".location"),
                  flags: rows("#differing-flags")[0], runs: texts(".comparison .run"),
                  markup: all("b, u, i:not(.swatch), img:not(figure > img)").length};
    all("[aria-label=Run] button")[1].click();
    return {...seen, command: one("#evaluation code").textContent})js");
  EXPECT_EQ(page["names"], Json(names + Words{"caf\uFFFD"}));
  EXPECT_EQ(page["paths"], (Json{"<u>photos/1.png", "<u>photos/2.png"}));
  EXPECT_EQ(page["flags"], (Json{"--model_name", "</title><b>", "lenet"}));
  EXPECT_EQ(page["runs"][0], run);
  EXPECT_EQ(page["markup"], 0);
  EXPECT_THAT(page["command"].get<std::string>(),
              HasSubstr(R"(eval '--checkpoint_path=<i>it'\''s $(a run) 2' )"));
}

TEST_F(LargePage, SaysWhatIsMissingAndHowToGetIt) {
  make_folders(folder / "empty");
  folder.write("damaged/metrics.jsonl", "{\"step\":1,\"loss\":0}\n{\"step\":2,\"lo");
  const std::string header = split_lines(read_file(test_data("runs/first_version/flags.txt")))[0];
  folder.write("damaged/flags.txt", header + "\n--model_name='lenet\n");
  folder.write("damaged/eval/evaluation.json", R"({"heads":[{}]})");

  const Json page = ask_about({"damaged", "empty"}, R"js(
    const notes = texts(".note");
    all("[aria-label=Run] button")[1].click();
    return [...notes, ...texts("#evaluation .note")].join("\n"))js");
  EXPECT_THAT(page.get<std::string>(),
              has_all("1 cut-off or damaged line", "flags.txt, line 2", "metrics.jsonl of empty",
                      "--eval_every_n_epochs", "The flags of empty are not known",
                      "The evaluation in damaged/eval cannot be shown",
                      "eval --checkpoint_path=empty --eval_dir=empty/eval"));
}

TEST_F(LargePage, ShowsEachTagsFiguresAndMistakes) {
  succeed(write_tagged_pictures(folder, 2) +
          Words{"--eval_every_n_steps=1", "--learning_rate=0.001"});
  const Json scores = Json::parse(succeed({"eval", "--checkpoint_path=run/best", "--json"}).output);
  const Json page = ask_about({"run"}, R"js(return {
    tile: texts("#overview .tile > *").slice(0, 2), charts: texts("#curves h3"),
    tags: Object.fromEntries(rows("#classes").map((row) => [row[0], row[5]])), guesses: texts(".guess")})js");
  const auto percent = [](const Json& share) {
    return fmt::format("{:.1f}%", 100 * share.get<double>());
  };
  EXPECT_EQ(page["tile"],
            Json::array({"Mean average precision", percent(scores["mean_average_precision"])}));
  EXPECT_THAT(page["charts"].get<Words>(),
              ElementsAre("Loss", "Mean average precision", "Learning rate", "Images a second"));
  EXPECT_EQ(page["tags"]["nw"], percent(scores["per_class"][1]["average_precision"]));
  EXPECT_THAT(page["guesses"].get<Words>(),
              Contains(testing::ContainsRegex("^(not )?(ne|nw|se)[0-9.]+%$")));
}

}  // namespace
}  // namespace tic
