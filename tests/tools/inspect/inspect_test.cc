#include "models/zoo/catalogue.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Inspect : public ProgramTest {
 protected:
  std::string text_of(const Words& words) const { return succeed(Words{"inspect"} + words).output; }
  Json json_of(const Words& words) const { return Json::parse(text_of(words + Words{"--json"})); }

  static std::string data(const std::string& name) { return test_data("formats/" + name); }
};

int64_t trainable_values(const Json& model) {
  constexpr size_t kShape = 1;
  constexpr size_t kTrainable = 2;
  int64_t total = 0;
  for (const Json& variable : model["variables"]) {
    if (variable[kTrainable] == 1) total += element_count(variable[kShape]);
  }
  return total;
}

TEST_F(Inspect, ListsEveryModelWithTheParametersThatWereRecordedForIt) {
  const Json listed = json_of({"--num_classes=10"})["models"];
  ASSERT_EQ(listed.size(), all_models().size());
  const Json others = recorded("models/other_sizes.json");
  for (const Json& entry : listed) {
    const std::string name = entry["model_name"];
    const Json model = others.contains(name) ? others[name] : recorded("models/" + name + ".json");
    EXPECT_EQ(entry["image_size"], model["default_image_size"]) << name;
    // LeNet was recorded on gray pictures, and the larger transformers with fewer positions. Both
    // have their own tests.
    const bool is_transformer = name.starts_with("vit_") || name.starts_with("dinov2_");
    if (name == "lenet" || (is_transformer && others.contains(name))) continue;
    const Json parameters =
        others.contains(name) ? model["parameters"] : Json(trainable_values(model));
    EXPECT_EQ(entry["parameters"], parameters) << name;
  }
  EXPECT_THAT(text_of({}), ContainsRegex("\nmobilenet_v1 +inception +224 +4,233,001 "));
}

TEST_F(Inspect, GivesTheLayersOfLeNet) {
  const Words flags = {"--model_name=lenet", "--dataset_dir=" + data("mnist")};
  const Json model = json_of(flags);
  std::vector<Json> layers;
  for (const Json& layer : model["layers"]) {
    layers.push_back({layer["name"], layer["shape"], layer["parameters"], layer["multiply_adds"]});
  }
  EXPECT_EQ(layers, (std::vector<Json>{
                        {"", {28, 28, 1}, 0, 0},
                        {"LeNet/conv1", {28, 28, 32}, 25 * 32 + 32, 28 * 28 * 25 * 32},
                        {"", {14, 14, 32}, 0, 0},
                        {"LeNet/conv2", {14, 14, 64}, 25 * 32 * 64 + 64, 14 * 14 * 25 * 32 * 64},
                        {"", {7, 7, 64}, 0, 0},
                        {"LeNet/fc3", {1, 1, 1024}, 3136 * 1024 + 1024, 3136 * 1024},
                        {"LeNet/fc4", {1, 1, 10}, 1024 * 10 + 10, 1024 * 10}}));
  EXPECT_EQ(model["parameters"], trainable_values(recorded("models/lenet.json")));
  EXPECT_THAT(text_of(flags), ContainsRegex("LeNet/conv1 +Conv +\\[28, 28, 32\\] +832 +627,200\n"));
}

TEST_F(Inspect, GivesThePublishedMultiplyAdds) {
  const auto millions = [&](const std::string& model) {
    return json_of({"--model_name=" + model, "--num_classes=1000"})["multiply_adds"].get<double>() /
           1e6;
  };
  EXPECT_NEAR(millions("mobilenet_v1"), 569, 0.5);   // Its paper.
  EXPECT_NEAR(millions("resnet50"), 4089, 0.5);      // torchvision.
  EXPECT_NEAR(millions("inception_v3"), 5713, 0.5);  // torchvision, with no auxiliary head.
}

TEST_F(Inspect, CountsActivationsAndSlotsInTheMemory) {
  const auto memory = [&](const std::string& flag) {
    return json_of({"--model_name=lenet", flag});
  };
  const Json sgd = memory("--optimizer=sgd");
  const double weights = sgd["weight_bytes"];
  EXPECT_EQ(weights, 4 * sgd["parameters"].get<double>());
  EXPECT_NEAR(memory("--optimizer=adam")["training_bytes"].get<double>() -
                  sgd["training_bytes"].get<double>(),
              2 * weights, 0.01 * weights);

  const double first_layer = 1000.0 * 28 * 28 * 32 * sizeof(float);
  const Json large = memory("--batch_size=1000");
  EXPECT_GT(large["inference_bytes"], weights + first_layer);
  EXPECT_LT(large["inference_bytes"], weights + 3 * first_layer);
  EXPECT_GT(large["training_bytes"], large["inference_bytes"]);
}

TEST_F(Inspect, ListsTheTensorsOfEachKindOfCheckpoint) {
  Json wanted = recorded("formats/index.json", "checkpoint_tensors");
  for (Json& tensor : wanted) tensor.erase("values");
  for (const char* kind : {"checkpoint_v1_sharded", "checkpoint_v2_partitioned"}) {
    const Json checkpoint = json_of({"--checkpoint_path=" + data(kind)});
    EXPECT_EQ(checkpoint["global_step"], 5000000007);
    EXPECT_EQ(checkpoint["tensors"], wanted) << kind;
  }
}

TEST_F(Inspect, ListsAnIndexWhoseDataIsMissingAndSaysSo) {
  fs::copy(data("checkpoint_v2/model.ckpt-7.index"), folder.path());
  const Outcome outcome = succeed({"inspect", "--checkpoint_path=model.ckpt-7.index"});
  EXPECT_THAT(outcome.output, ContainsRegex("global_step +int64 +\\[\\] +1\n"));
  EXPECT_THAT(outcome.log, has_all("listed but not read", "model.ckpt-7.data-00000-of-00001"));
}

TEST_F(Inspect, CountsTheSplitThatIsNamed) {
  write_photos("photos/train", 3);
  write_photos("photos/test", 2);
  const Json train = json_of({"--dataset_dir=photos"});
  EXPECT_EQ(train["examples"], 6);
  EXPECT_EQ(train["classes"], 2);
  EXPECT_EQ(train["bad_examples"], 0);
  EXPECT_EQ(json_of({"--dataset_dir=photos", "--dataset_split_name=test"})["per_class"][1],
            (Json{{"id", 1}, {"name", "light"}, {"examples", 2}}));
}

TEST_F(Inspect, GivesThePicturesSizesAndFormats) {
  write_photos("photos/train", 1);  // Two of 12 x 12.
  for (const char* name : {"landscape_420.jpg", "portrait_444.jpg"}) {
    fs::copy(test_data("preprocessing") / name, folder / "photos/train/dark");
  }
  const Json dataset = json_of({"--dataset_dir=photos"});
  EXPECT_EQ(dataset["formats"], (Json{{"JPEG", 2}, {"PNG", 2}}));
  EXPECT_EQ(dataset["sizes"]["distinct"], 3);
  EXPECT_EQ(dataset["sizes"]["height"], (Json{{"min", 12}, {"median", 12}, {"max", 83}}));
  EXPECT_THAT(text_of({"--dataset_dir=photos"}), HasSubstr("widths 12 to 67, median 12"));
}

TEST_F(Inspect, FindsEveryBadExample) {
  write_photos("photos/train", 3);
  folder.write("photos/train/dark/page.jpg", "<html>");
  fs::resize_file(folder / "photos/train/light/1.png", 40);
  fs::create_symlink("gone", folder / "photos/train/light/link.png");
  const Outcome outcome = run({"inspect", "--dataset_dir=photos", "--json"});
  EXPECT_EQ(outcome.status, 1);
  const Json dataset = Json::parse(outcome.output);
  EXPECT_EQ(dataset["examples"], 8);
  EXPECT_EQ(dataset["bad_examples"], 3);
  EXPECT_EQ(dataset["problems"][0]["example"], "photos/train/dark/page.jpg");
  EXPECT_THAT(text_of({"--dataset_dir=photos", "--max_bad_examples=3"}),
              has_all("page.jpg: this is not a JPEG", "light/1.png: ", "light/link.png"));
}

TEST_F(Inspect, CountsImageNetsClassesLessTheOffsetWhereThereIsNoDataset) {
  const Json model = json_of({"--model_name=resnet18", "--labels_offset=1"});
  EXPECT_EQ(model["parameters"], 11689512);  // As torchvision gives it.
  EXPECT_THAT(run({"inspect", "--labels_offset=1001"}).log, HasSubstr("leaves none of the 1001"));
}

TEST_F(Inspect, RefusesAnUnknownModelBeforeReadingTheData) {
  const Outcome outcome = run({"inspect", "--model_name=lennet", "--dataset_dir=absent"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.log, HasSubstr("Did you mean lenet?"));
}

}  // namespace
}  // namespace tic
