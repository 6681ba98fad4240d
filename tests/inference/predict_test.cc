#include <cmath>

#include "base/text.h"
#include "data/datasets/open_dataset.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;

std::vector<Json> lines_of(const Outcome& outcome) {
  std::vector<Json> lines;
  for (const std::string& line : split_lines(outcome.output)) lines.push_back(Json::parse(line));
  return lines;
}

Words files_of(const Outcome& outcome) {
  Words files;
  for (const Json& line : lines_of(outcome)) files.push_back(line["file"]);
  return files;
}

// As PowerShell's > writes it.
std::string in_utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char letter : ascii) bytes += {letter, '\0'};
  return bytes;
}

class Predict : public ProgramTest {
 protected:
  // The pictures of a recorded split, as <name>/0.png onwards. Returns their labels.
  std::vector<int64_t> unpack(const std::string& name) const {
    const auto dataset = open_dataset({.directory = test_data("formats/" + name)});
    std::vector<int64_t> labels;
    for (int64_t k = 0; k < dataset->size(); ++k) {
      const EncodedExample example = dataset->read(k);
      folder.write(fmt::format("{}/{}.png", name, k), example.bytes);
      labels.push_back(example.label());
    }
    return labels;
  }

  Outcome with_input(const std::string& list, const Words& words) const {
    folder.write("list", list);
    return run(Words{"-c", R"("$0" "$@" < list)", program_path()} + words, "/bin/sh");
  }

  void SetUp() override { unpack("cifar10"); }

  const Json slim = recorded("formats/index.json", "evaluation");
  const Words predict = {"predict", "--eval_image_size=64", "--clone_on_cpu",
                         "--checkpoint_path=" + test_data("formats/mobilenet_v1_025_v2").string()};
  const Words as_json = predict + Words{"--json"};
};

TEST_F(Predict, GivesSlimsLogitsAndTheirSoftmaxInOrder) {
  const auto lines = lines_of(succeed(as_json + Words{"cifar10", "--logits", "--batch_size=3"}));
  ASSERT_EQ(lines.size(), 10);
  for (size_t k = 0; k < lines.size(); ++k) {
    const std::vector<float> wanted = slim["logits"][k];
    EXPECT_EQ(lines[k]["file"], fmt::format("cifar10/{}.png", k));
    expect_close(lines[k]["logits"].get<std::vector<float>>(), wanted, {slim["tolerance"]});

    std::vector<float> sorted = wanted;
    std::ranges::sort(sorted, std::greater());
    double total = 0;
    for (const float logit : wanted) total += std::exp(logit);
    ASSERT_EQ(lines[k]["top"].size(), 5);
    for (size_t rank = 0; const Json& guess : lines[k]["top"]) {
      EXPECT_EQ(wanted.at(guess["id"]), sorted[rank]);
      EXPECT_NEAR(guess["probability"], std::exp(sorted[rank++]) / total, 1e-3);
    }
  }
}

TEST_F(Predict, AgreesWithEvalGivenOnlyTheTrainDir) {
  succeed(mobilenet(3) + Words{"--moving_average_decay=0.9", "--use_grayscale",
                               "--preprocessing_name=vgg", "--learning_rate=0.5"});
  const std::vector<int64_t> labels = unpack("flowers");
  const auto lines =
      lines_of(succeed({"predict", "--checkpoint_path=run", "--json", "--top_k=99", "flowers"}));
  const Json scores = Json::parse(succeed({"eval", "--checkpoint_path=run", "--json"}).output);

  ASSERT_EQ(lines.size(), labels.size());
  double loss = 0;
  for (const Json& line : lines) {
    EXPECT_FALSE(line.contains("logits"));
    const int64_t label = labels.at(std::stoi(fs::path(line["file"].get<std::string>()).stem()));
    for (const Json& guess : line["top"]) {
      EXPECT_EQ(guess["name"], scores["per_class"][guess["id"].get<int>()]["name"]);
      if (guess["id"] == label) loss -= std::log(guess["probability"].get<double>()) / lines.size();
    }
  }
  EXPECT_NEAR(loss, scores["loss"], 1e-5);
}

TEST_F(Predict, ReportsWhatItCannotReadAndGoesOn) {
  folder.write("page.jpg", "<html>");
  folder.write("papers/notes.txt", "");
  const Outcome outcome =
      run(as_json + Words{"--batch_size=2", "--logits", "page.jpg", "cifar10/4.png", "gone.png",
                          "papers", "cifar10/2.png"});
  EXPECT_EQ(outcome.status, 1);
  ASSERT_THAT(files_of(outcome), ElementsAre("cifar10/4.png", "cifar10/2.png"));
  expect_close(lines_of(outcome)[1]["logits"].get<std::vector<float>>(),
               slim["logits"][2].get<std::vector<float>>(), {slim["tolerance"]});
  EXPECT_THAT(outcome.log, has_all("page.jpg: this is not a JPEG", "gone.png: No such file",
                                   "papers has no pictures", "3 of 5 inputs"));
}

TEST_F(Predict, SearchesFoldersAtAnyDepthAndTakesAnyNameAfterTwoDashes) {
  fs::copy(folder / "cifar10/0.png", folder / "--csv");
  fs::copy(folder / "cifar10/0.png",
           folder.write("album/2024/notes.txt", "").replace_filename("a.PNG"));
  EXPECT_THAT(files_of(succeed(as_json + Words{"album/", "--", "--csv"})),
              ElementsAre("album/2024/a.PNG", "--csv"));
}

TEST_F(Predict, ReadsAListFromStandardInputHoweverItWasSaved) {
  fs::copy(folder / "cifar10/0.png", folder / "a b");
  for (const std::string& list :
       {"a b\ncifar10/1.png"s, "a b\0cifar10/1.png\0"s, in_utf16("a b\r\ncifar10/1.png\r\n"),
        "\xEF\xBB\xBF# Mine\r\n\"a b\" \r\n\r\n cifar10\\1.png\r\n"s}) {
    const Outcome outcome = with_input(list, as_json);
    EXPECT_EQ(outcome.status, 0) << outcome.log;
    EXPECT_THAT(files_of(outcome), ElementsAre("a b", "cifar10/1.png"));
  }
  EXPECT_THAT(files_of(with_input("a b", as_json + Words{"cifar10/1.png", "-"})),
              ElementsAre("cifar10/1.png", "a b"));
}

TEST_F(Predict, TakesNamesOfAnyBytesFromStandardInput) {
  fs::copy(folder / "cifar10/0.png", folder / "L\xF6we");
  for (const std::string& list : {"L\xF6we\n"s, "L\xF6we\0"s, "\xEF\xBB\xBFL\xF6we\r\n"s}) {
    const Outcome outcome = with_input(list, predict + Words{"--csv"});
    EXPECT_EQ(outcome.status, 0) << outcome.log;
    EXPECT_THAT(outcome.output, HasSubstr("L\xF6we"));
  }
}

TEST_F(Predict, SaysWhatIsWrongWithStandardInput) {
  EXPECT_THAT(with_input(in_utf16("cifar10/1.png\r\n").substr(2), predict).log,
              HasSubstr("save the list as UTF-8"));
  EXPECT_THAT(with_input("\n", predict).log, HasSubstr("no pictures were given"));
  EXPECT_THAT(with_input(read_file(folder / "cifar10/0.png"), predict).log,
              HasSubstr("binary data"));
}

TEST_F(Predict, KeepsNamesAsTextInCsv) {
  const Words names = {"=1+1", "+a", "-b", "@c", "say \"hi\", twice", "f", "g", "h", "i", "j"};
  folder.write("names", join(names, "\n"));
  fs::copy(folder / "cifar10/0.png", folder / "=x.png");
  const Words rows = split_lines(
      succeed(predict + Words{"--csv", "--top_k=10", "--labels_file=names", "=x.png"}).output);
  ASSERT_EQ(rows.size(), 2);
  EXPECT_THAT(rows[0], MatchesRegex("file,id_1,name_1,probability_1,id_2,.*,probability_10"));
  EXPECT_TRUE(rows[1].starts_with(R"("'=x.png",)"));
  EXPECT_THAT(rows[1], has_all(R"(,0,"'=1+1",)", R"(,1,"'+a",)", R"(,2,"'-b",)", R"(,3,"'@c",)",
                               R"(,4,"say ""hi"", twice",)", R"(,5,"f",)"));
}

TEST_F(Predict, PrintsTextWithTheNamesOfALabelsFile) {
  const fs::path labels = test_data("formats/cifar10/labels.txt");
  const Words flags = {"cifar10/0.png", "--top_k=1", "--labels_file=" + labels.string()};
  const std::vector<float> logits = slim["logits"][0];
  const std::string line =
      split_lines(read_file(labels)).at(std::ranges::max_element(logits) - logits.begin());
  EXPECT_THAT(succeed(predict + flags).output,
              MatchesRegex("cifar10/0.png\n +[0-9.]+%  " + line.substr(2) + "\n"));

  folder.write("few", "cat\ndog\n");
  EXPECT_THAT(run(predict + flags + Words{"--labels_file=few"}).log,
              has_all("2 names", "10 classes"));
}

TEST_F(Predict, FitsImageNetsNamesWithOrWithoutTheBackground) {
  const std::string imagenet = "--dataset_dir=" + test_data("formats/imagenet").string();
  succeed(mobilenet(0) + Words{imagenet, "--train_dir=1001"});
  succeed(mobilenet(0) + Words{imagenet, "--train_dir=1000", "--labels_offset=1"});
  std::string names;
  for (int id = 1; id <= 1000; ++id) names += fmt::format("thing {}\n", id);
  folder.write("without", names);
  folder.write("with", "background\n" + names);

  const Words flags = {"predict", "cifar10/0.png", "--csv", "--top_k=1001"};
  EXPECT_THAT(succeed(flags + Words{"--checkpoint_path=1001", "--labels_file=without"}).output,
              has_all(R"(,0,"background",)", R"(,7,"thing 7",)"));
  EXPECT_THAT(succeed(flags + Words{"--checkpoint_path=1000", "--labels_file=with"}).output,
              HasSubstr(R"(,6,"thing 7",)"));
}

TEST_F(Predict, RefusesFlagsThatDoNotGoTogether) {
  for (const Words& words :
       {as_json + Words{"--csv"}, predict + Words{"--logits"}, Words{"predict"}}) {
    EXPECT_EQ(run(words + Words{"cifar10"}).status, 2) << words.back();
  }
}

}  // namespace
}  // namespace tic
