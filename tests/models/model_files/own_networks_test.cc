// Model files, through the real program.

#include <cmath>
#include <iostream>
#include <map>

#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/open_dataset.h"
#include "io/pictures/encode_picture.h"
#include "tests/data/datasets/made_records.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"
#include "tests/support/saved_text.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::HasSubstr;

const std::string kExample = source_file("configs/models/two_streams.yaml");

const Words kAdam = {"--clone_on_cpu", "--optimizer=adam", "--opt_epsilon=1e-8",
                     "--learning_rate_decay_type=fixed", "--train_dir=run"};

// Both heads tell dark pictures from light ones, under different names.
constexpr std::string_view kSmallNet = R"(
name: Net
image_size: 8
preprocessing: resize
trunk:
  layers: [conv: {depth: 4, batch_norm: false}]
heads:
  - {name: Shade, layers: [global_avg_pool, dropout: {keep_prob: 0.9}]}
  - {name: Kind, label: kind, loss_weight: 0.5}
)";

class LargeOwnNetworks : public ProgramTest {
 protected:
  // The kinds are the shades under other names, in the other order, and one more that is unused.
  void SetUp() override {
    write_photos("photos", 6);
    std::string list = "file;label;kind\n";
    for (int k = 0; k < 6; ++k)
      list += fmt::format("dark\\{0}.png;dark;night\nlight\\{0}.png;light;day\n", k);
    folder.write("photos/train.csv", list);
    folder.write("photos/test.csv", list + "dark/0.png;dark;twilight\n");
    folder.write("net.yaml", kSmallNet);
  }

  static Words training(int steps) {
    return kAdam + Words{"--model_file=net.yaml", "--dataset_dir=photos", "--batch_size=4",
                         "--learning_rate=0.05", fmt::format("--max_number_of_steps={}", steps)};
  }

  Json scores() const {
    return Json::parse(
        succeed({"eval", "--checkpoint_path=run", "--clone_on_cpu", "--json"}).output);
  }

  const Words predict = {"predict", "--checkpoint_path=run", "--clone_on_cpu", "photos/dark/0.png"};
};

TEST_F(LargeOwnNetworks, ReportEachHeadInEveryCommand) {
  EXPECT_THAT(succeed(training(60)).log,
              has_all("Kind, label kind, 3 classes: day, night, twilight", ", Shade loss ",
                      ", Kind loss "));
  const Json metrics = Json::parse(split_lines(read_file(folder / "run/metrics.jsonl")).back());
  EXPECT_EQ(metrics["heads"][1]["name"], "Kind");
  EXPECT_NEAR(
      metrics["loss"],
      metrics["heads"][0]["loss"].get<double>() + 0.5 * metrics["heads"][1]["loss"].get<double>(),
      0.01);

  const Json report = scores();
  EXPECT_EQ(report["accuracy"], 1);
  EXPECT_EQ(report["per_class"], report["heads"][0]["per_class"]);
  EXPECT_EQ(report["heads"][1]["accuracy"], 12.0 / 13);
  EXPECT_EQ(report["heads"][1]["per_class"][2],
            Json::parse(R"({"id": 2, "name": "twilight", "examples": 1, "accuracy": 0.0})"));
  EXPECT_THAT(succeed({"eval", "--checkpoint_path=run", "--clone_on_cpu"}).output,
              testing::AllOf(testing::StartsWith("eval/Accuracy[1]\neval/Recall_5[1]\n"),
                             HasSubstr("\neval/Kind/Accuracy[0.92")));

  const Json guess = Json::parse(succeed(predict + Words{"--json", "--logits"}).output);
  EXPECT_EQ(guess["top"][0]["name"], "dark");
  EXPECT_EQ(guess["heads"][1]["top"][0]["name"], "night");
  EXPECT_EQ(guess["heads"][1]["logits"].size(), 3);
  EXPECT_THAT(succeed(predict + Words{"--top_k=1"}).output,
              testing::MatchesRegex("photos/dark/0.png\n.*  dark\n  Kind:\n.*  night\n"));
  EXPECT_THAT(succeed(predict + Words{"--top_k=1", "--csv"}).output,
              has_all("file,id_1,name_1,probability_1,Kind_id_1,Kind_name_1,Kind_probability_1\n",
                      ",1,\"night\","));
}

// From the logits that predict prints, by the definition of the loss.
TEST_F(LargeOwnNetworks, TrainEachHeadOnItsOwnLabel) {
  fs::remove(folder / "photos/test.csv");
  folder.write("photos/train.csv", "file,label,kind\ndark/0.png,0,2\n");
  folder.write("photos/labels.txt", "dark\nlight\n");
  // It is flat, so that training's rounding after the resize changes nothing.
  folder.write("photos/dark/0.png", encode_png(std::vector<uint8_t>(144, 20), {12, 12}, 1));
  const Words one_step = training(1) + Words{"--log_every_n_steps=1",   "--learning_rate=0",
                                             "--validation_fraction=0", "--weight_decay=0",
                                             "--dropout_keep_prob=1",   "--precision=fp32"};
  succeed(one_step);
  const Json guess = Json::parse(succeed(predict + Words{"--json", "--logits"}).output);
  const auto cross_entropy = [&](int head, int label) {
    const std::vector<double> logits = guess["heads"][head]["logits"];
    double total = 0;
    for (const double logit : logits) total += std::exp(logit);
    return std::log(total) - logits[label];
  };
  const Json metrics = Json::parse(read_file(folder / "run/metrics.jsonl"));
  EXPECT_NEAR(metrics["heads"][1]["loss"], cross_entropy(1, 2), 1e-5);
  EXPECT_NEAR(metrics["loss"], cross_entropy(0, 0) + 0.5 * cross_entropy(1, 2), 1e-5);
}

// Its weights have the same shapes.
std::string without_an_activation() {
  return replaced(std::string(kSmallNet), "depth: 4", "depth: 4, activation: none");
}

TEST_F(LargeOwnNetworks, RefuseAnEditOfTheRunsOwnCopy) {
  succeed(training(1));
  const Words predicting = predict + Words{"--checkpoint_path=run"};
  const std::string answer = succeed(predicting).output;
  folder.write("run/model_file.yaml",
               saved_as("# A note.\n" + std::string(kSmallNet), {.line_end = "\r\n"}));
  EXPECT_EQ(succeed(predicting).output, answer);
  const auto blames_the_original = HasSubstr("net.yaml is not what");
  EXPECT_THAT(succeed(training(1)).log, testing::Not(blames_the_original));

  folder.write("run/model_file.yaml", without_an_activation());
  for (const Words& command : {predicting, training(2)}) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.log, has_all("model_file.yaml has been edited", "--checkpoint_path=run"));
    EXPECT_THAT(outcome.log, testing::Not(blames_the_original));
  }
  succeed(training(1) +
          Words{"--model_file=run/model_file.yaml", "--checkpoint_path=run", "--train_dir=new"});
}

TEST_F(LargeOwnNetworks, ResumeExactlyAfterTheirFileIsEditedOrGone) {
  succeed(training(9) + Words{"--train_dir=unbroken", "--input_cache_mb=0"});
  succeed(training(3));
  folder.write("net.yaml", without_an_activation());
  EXPECT_THAT(succeed(training(6)).log, HasSubstr("its own copy is used"));
  fs::remove(folder / "net.yaml");
  succeed({"--flagfile=run/flags.txt", "--train_dir=run", "--max_number_of_steps=9"});
  EXPECT_EQ(checkpoint_bytes(), checkpoint_bytes("unbroken"));
  EXPECT_EQ(read_file(folder / "run/model_file.yaml"), kSmallNet);

  fs::rename(folder / "run", folder / "moved");
  fs::remove(folder / "moved/flags.txt");
  EXPECT_THAT(succeed(predict + Words{"--checkpoint_path=moved"}).output,
              has_all("dark", "twilight"));
}

TEST_F(LargeOwnNetworks, KeepEachHeadsClassesApart) {
  succeed(training(60));
  folder.write("photos/test.csv", "file,label,kind\nlight/0.png,light,day\ndark/0.png,dark,dusk\n");
  EXPECT_THAT(run(training(61)).log,
              has_all("\"twilight\" is gone", "\"dusk\" is new", "labels.Kind.txt"));

  // By name, though this list lacks the first class of one head.
  folder.write("photos/few_test.csv", "file,label,kind\ndark/0.png,dark,night\n");
  const Json report = Json::parse(succeed({"eval", "--checkpoint_path=run", "--clone_on_cpu",
                                           "--json", "--dataset_dir=photos/few_test.csv"})
                                      .output);
  EXPECT_EQ(report["heads"][1]["accuracy"], 1);
}

TEST_F(LargeOwnNetworks, TakeTheirTrunksWeightsFromACheckpoint) {
  folder.write("net.yaml", R"(
name: Net
image_size: 32
trunk: {model: mobilenet_v1_025, end_point: Conv2d_3_pointwise}
heads: [name: Shade, {name: Kind, label: kind, layers: [conv: {depth: 4}, global_avg_pool]}]
)");
  succeed(mobilenet(1) + Words{"--train_dir=before"});
  EXPECT_THAT(
      succeed(training(2) + Words{"--checkpoint_path=before", "--trainable_scopes=Net"}).log,
      has_all("32 x 32 x 3", "afresh, in: Net/Kind,Net/Shade", "Restored 35 of"));
  const std::string last = "MobilenetV1/Conv2d_3_pointwise/weights";
  EXPECT_EQ(floats_of(checkpoint().at(last)), floats_of(checkpoint("before").at(last)));
  EXPECT_FALSE(checkpoint().contains("MobilenetV1/Conv2d_4_depthwise/depthwise_weights"));
  EXPECT_EQ(scores()["heads"].size(), 2);

  // And on from there, with other classes for the second head alone.
  folder.write("photos/test.csv", "file,label,kind\ndark/0.png,dark,night\n");
  EXPECT_THAT(succeed(training(0) + Words{"--checkpoint_path=run", "--train_dir=after"}).log,
              HasSubstr("afresh: Net/Kind/Logits"));
  EXPECT_EQ(floats_of(checkpoint("after").at("Net/Shade/Logits/weights")),
            floats_of(checkpoint().at("Net/Shade/Logits/weights")));
}

TEST_F(LargeOwnNetworks, ThatLearnedOnGrayPicturesClassifyColourOnes) {
  folder.write(
      "net.yaml",
      "{name: Net, image_size: 28, trunk: {layers: [batch_norm, max_pool]}, heads: [name: Digit]}");
  succeed(lenet(2) + Words{"--model_file=net.yaml"});
  EXPECT_EQ(checkpoint().at("Net/Trunk/BatchNorm/beta").shape(), Shape{1});
  EXPECT_EQ(split_lines(succeed(predict).output).size(), 6);
  EXPECT_EQ(split_lines(succeed({"eval", "--checkpoint_path=run", "--clone_on_cpu"}).output).size(),
            2);
}

TEST_F(LargeOwnNetworks, CanBeInspectedAndTimed) {
  const Json facts = Json::parse(
      succeed({"inspect", "--model_file=net.yaml", "--dataset_dir=photos", "--json"}).output);
  EXPECT_EQ(facts["parameters"], (27 + 1) * 4 + (4 + 1) * 2 + (4 + 1) * 3);
  EXPECT_EQ(facts["multiply_adds"], 8 * 8 * 27 * 4 + 4 * 2 + 4 * 3);
  EXPECT_EQ(facts["heads"][1],
            Json::parse(R"({"name": "Kind", "label": "kind", "num_classes": 3})"));
  const Json timed =
      Json::parse(succeed({"benchmark", "--model_file=" + kExample, "--clone_on_cpu",
                           "--batch_size=2", "--timed_steps=1", "--ceilings=false", "--json"})
                      .output);
  EXPECT_EQ(timed["model_name"], "TwoStreams");
}

TEST_F(LargeOwnNetworks, WithAMistakeLeaveNoTrace) {
  folder.write("net.yaml", "name: Net\nheads:\n  - name: A\n    layers: [max_pool: {kernel: 9}]\n");
  const Outcome outcome = run(training(1) + Words{"--train_image_size=8"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, HasSubstr("net.yaml, line 4: "));
  EXPECT_FALSE(fs::exists(folder / "run"));
}

TEST_F(LargeOwnNetworks, AreNotNeededToTrainOnAList) {
  fs::copy(folder / "photos/test.csv", folder / "photos/train.csv",
           fs::copy_options::overwrite_existing);
  succeed(mobilenet(1) + Words{"--dataset_dir=photos/train.csv", "--label_key=kind"});
  const Json report = scores();
  EXPECT_EQ(report["per_class"][2]["name"], "twilight");
  EXPECT_FALSE(report.contains("heads"));
  const Words of_named_list = {"eval", "--checkpoint_path=run", "--clone_on_cpu", "--json",
                               "--dataset_dir=photos/test.csv"};
  EXPECT_EQ(Json::parse(succeed(of_named_list).output), report);
}

class SlowTwoStreams : public ProgramTest {
 protected:
  // Each record gets the group of its class: tops, footwear or the rest.
  void write_records(const Dataset& pictures, const std::string& name) const {
    constexpr int64_t kGroups[] = {0, 2, 0, 2, 0, 1, 0, 1, 2, 1};
    std::string records;
    for (int64_t k = 0; k < pictures.size(); ++k) {
      const EncodedExample example = pictures.read(k);
      records += record_of({{"image", Strings{example.bytes}},
                            {"height", Integers{28}},
                            {"width", Integers{28}},
                            {"label", Integers{example.label()}},
                            {"group", Integers{kGroups[example.label()]}}});
    }
    folder.write(name, records);
  }

  Json heads_after(const Words& flags) const {
    succeed(kAdam + Words{"--model_file=" + kExample, "--learning_rate=0.002"} + flags);
    Json heads = Json::parse(
        succeed({"eval", "--checkpoint_path=run", "--clone_on_cpu", "--json"}).output)["heads"];
    for (const Json& head : heads) std::cout << head["name"] << ": " << head["accuracy"] << '\n';
    return heads;
  }
};

// Guessing scores 10% and 40%.
TEST_F(SlowTwoStreams, BothHeadsLearnFashionMnist) {
  for (const std::string split : {"train", "test"}) {
    write_records(*open_dataset({.directory = "/usr/share/datasets/fashion-mnist", .split = split}),
                  "data/" + split + ".tfrecord");
  }
  const Json heads = heads_after({"--dataset_dir=data", "--preprocessing_name=resize",
                                  "--train_image_size=28", "--max_number_of_steps=2000"});
  EXPECT_GE(heads[0]["accuracy"], 0.8);
  EXPECT_GE(heads[1]["accuracy"], 0.9);
}

// Guessing scores 20% and 40%.
TEST_F(SlowTwoStreams, BothHeadsLearnFlowersFromAList) {
  const auto photos = public_data("flowers/flower_photos");
  if (!photos) GTEST_SKIP() << kNoPublicData;
  const std::map<std::string, std::string> colours = {{"daisy", "white"},
                                                      {"dandelion", "yellow"},
                                                      {"roses", "red"},
                                                      {"sunflowers", "yellow"},
                                                      {"tulips", "red"}};
  std::string list = "file,label,group,split\n";
  for (const auto& [name, colour] : colours) {
    for (int number = 1; const std::string& file : list_folder(*photos / name).files) {
      list += fmt::format("{},{},{},{}\n", (*photos / name / file).string(), name, colour,
                          number++ % 5 == 0 ? "test" : "train");
    }
  }
  const Json heads = heads_after(
      {"--dataset_dir=" + folder.write("list.csv", list).string(), "--max_number_of_steps=500"});
  EXPECT_GE(heads[0]["accuracy"], 0.45);
  EXPECT_GE(heads[1]["accuracy"], 0.6);
}

}  // namespace
}  // namespace tic
