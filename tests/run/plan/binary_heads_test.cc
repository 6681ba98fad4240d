// Weights with one logit, which here is -1 for every picture.

#include <cmath>
#include <numbers>

#include "tests/models/pretrained/made_weights.h"
#include "tests/support/program.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

class OneLogit : public ProgramTest {
 protected:
  OneLogit() {
    write_photos("photos/test", 3);
    fs::remove(folder / "photos/test/light/0.png");
  }

  void save(const std::vector<std::string>& names) {
    Json record = recorded_import("transformers_mobilenet_v1_025");
    Json& config = record["files"]["config.json"];
    config["problem_type"] = "multi_label_classification";
    config["id2label"] = Json::object();
    for (size_t id = 0; id < names.size(); ++id) config["id2label"][std::to_string(id)] = names[id];
    NamedTensors state_dict = golden_state_dict(record);
    state_dict["classifier.weight"] = Tensor::zeros(floats({1, 256}));
    state_dict["classifier.bias"] = Tensor::zeros(floats({1}));
    state_dict["classifier.bias"].values<float>()[0] = -1;
    save_pretrained(folder, record, state_dict);
  }

  Json predict(const std::string& checkpoint = "saved") const {
    return Json::parse(succeed({"predict", "--checkpoint_path=" + checkpoint, "--clone_on_cpu",
                                "--json", "--logits", "photos/test/dark/0.png"})
                           .output);
  }

  const Words eval = {"eval", "--checkpoint_path=saved", "--dataset_dir=photos", "--clone_on_cpu",
                      "--json"};
  const double positive = 1 / (1 + std::numbers::e);
};

TEST_F(OneLogit, PredictsBySigmoidThePositiveClass) {
  const std::pair<Words, std::string> cases[] = {
      {{"dark"}, "dark"}, {{"dark", "light"}, "light"}, {{"LABEL_0"}, "1"}};
  for (const auto& [names, expected] : cases) {
    save(names);
    const Json answer = predict();
    EXPECT_EQ(answer["logits"], Json::array({-1}));
    EXPECT_EQ(answer["top"][0]["name"], expected);
    EXPECT_NEAR(answer["top"][0]["probability"].get<double>(), positive, 1e-6);
  }
}

// Three pictures are dark and two light, and all are taken for the negative class.
TEST_F(OneLogit, IsScoredOnTwoClassesWithTheBinaryCrossEntropy) {
  const auto expect_negatives = [&](int negatives, const Words& flags = {}) {
    const Json scores = Json::parse(succeed(eval + flags).output);
    EXPECT_NEAR(scores["accuracy"].get<double>(), negatives / 5.0, 1e-6);
    const double loss = -negatives * std::log(1 - positive) - (5 - negatives) * std::log(positive);
    EXPECT_NEAR(scores["loss"].get<double>(), loss / 5, 1e-5);
  };
  save({});
  expect_negatives(3);
  save({"Dark"});
  expect_negatives(2);
  save({"light", "dark"});
  expect_negatives(2);

  save({"cracked"});
  const Outcome refused = run(eval);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.log, has_all("one logit", "\"cracked\"", "--labels_file"));
  folder.write("names.txt", "light\n");
  expect_negatives(3, {"--labels_file=names.txt"});
}

TEST_F(OneLogit, StartsFineTuningFromTheSameProbabilities) {
  write_photos("photos/train", 3);
  const Words train = {"--checkpoint_path=saved", "--dataset_dir=photos", "--clone_on_cpu",
                       "--batch_size=2", "--max_number_of_steps=0"};
  save({"dark"});
  succeed(train + Words{"--train_dir=run"});
  const Json second = predict("run")["top"][1];
  EXPECT_EQ(second["name"], "dark");
  EXPECT_NEAR(second["probability"].get<double>(), positive, 1e-6);

  save({"cracked"});
  EXPECT_THAT(succeed(train + Words{"--train_dir=other"}).log,
              testing::HasSubstr("the head is initialized afresh"));
}

}  // namespace
}  // namespace tic
