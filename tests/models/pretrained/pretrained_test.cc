#include "models/pretrained/pretrained.h"

#include "models/pretrained/hub_config.h"
#include "models/pretrained/model_card.h"
#include "models/pretrained/positions.h"
#include "models/pretrained/recognition.h"
#include "models/pretrained/slim_downloads.h"
#include "models/zoo/catalogue.h"
#include "tests/models/pretrained/made_weights.h"
#include "tests/models/zoo/recorded_model.h"
#include "tests/support/matchers.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

// From the table that was recorded from Slim or torchvision.
StoredTypes recorded_types(std::string_view model_name) {
  StoredTypes types;
  for (const Json& row : recorded(fmt::format("models/{}.json", model_name), "variables")) {
    types[row[0]] = floats(row[1]);
  }
  return types;
}

TEST(Recognition, KnowsEveryModelByItsVariables) {
  for (const std::string& name : models_with_tables()) {
    const Recognition found = recognise_model(recorded_types(name));
    ASSERT_TRUE(found.is_exact) << name;
    EXPECT_EQ(found.model->name, name);
  }
}

TEST(Recognition, LooksPastClassesChannelsAndImageSize) {
  StoredTypes types = recorded_types("cifarnet");
  types["CifarNet/conv1/weights"].shape[2] = 1;
  types["CifarNet/fc3/weights"].shape[0] = 64;
  types["CifarNet/logits/weights"].shape[1] = 7;
  types["CifarNet/logits/biases"].shape[0] = 7;
  EXPECT_TRUE(recognise_model(types).is_exact);
  EXPECT_EQ(stored_sizes(find_model("cifarnet"), types).channels, 1);
  EXPECT_EQ(stored_sizes(find_model("cifarnet"), types).classes.front(), 7);

  types["CifarNet/conv2/biases"].shape[0] = 7;
  EXPECT_FALSE(recognise_model(types).is_exact);
  EXPECT_EQ(recognise_model(types).model->name, "cifarnet");
  EXPECT_EQ(recognise_model({{"Variable", floats({3})}}).model, nullptr);
}

TEST(SlimsDownloads, AreKnownByTheirNames) {
  EXPECT_EQ(input_of_slims_download("a/mobilenet_v1_0.25_128.ckpt").value().image_size, 128);
  EXPECT_EQ(input_of_slims_download("resnet_v2_50.ckpt").value().preprocessing_name, "inception");
  EXPECT_FALSE(input_of_slims_download("resnet_v1_50.ckpt").has_value());
  EXPECT_FALSE(input_of_slims_download("mobilenet_v1_1.0_128/model.ckpt-128").has_value());
}

class Import : public testing::Test {
 protected:
  Pretrained open() const { return open_pretrained(save_pretrained(folder, record, state_dict)); }

  TempFolder folder;
  Json record = recorded_import("transformers_mobilenet_v1_025");
  NamedTensors state_dict = golden_state_dict(record);
};

TEST_F(Import, BringsTheModelItsInputAndItsClassNames) {
  const Pretrained pretrained = open();
  EXPECT_EQ(recognise_model(pretrained.checkpoint.types()).model->name, "mobilenet_v1_025");
  EXPECT_EQ(pretrained.input.preprocessing_name, "timm_tf_bilinear");
  EXPECT_EQ(pretrained.input.image_size, 63);
  EXPECT_EQ(pretrained.class_names.front().at(9), "LABEL_9");
}

TEST_F(Import, TakesABareStateDictFromDataParallel) {
  record["files"] = Json::object();
  for (const auto& [name, tensor] : std::exchange(state_dict, {})) {
    state_dict["module." + name] = tensor;
  }
  EXPECT_TRUE(recognise_model(open().checkpoint.types()).is_exact);
}

TEST_F(Import, FindsTheNetworkUnderAnyPrefix) {
  const NamedTensors bare = state_dict;
  const std::string ours = "MobilenetV1/Logits/Conv2d_1c_1x1/biases";
  for (const std::string prefix :
       {"model.", "net.backbone.", "module.model._orig_mod.", "mobilenet_v1.", "0."}) {
    state_dict = {{"criterion.weight", Tensor::zeros(floats({10}))}};
    for (const auto& [name, tensor] : bare) state_dict[prefix + name] = tensor;
    const Pretrained pretrained = open();
    EXPECT_TRUE(recognise_model(pretrained.checkpoint.types()).is_exact) << prefix;
    EXPECT_EQ(floats_of(pretrained.checkpoint.read(ours)), floats_of(bare.at("classifier.bias")));
    EXPECT_THAT(pretrained.wrappers_tensors, testing::IsEmpty());
  }
}

TEST_F(Import, DoesNotChooseBetweenTwoCopies) {
  for (const auto& [name, tensor] : std::exchange(state_dict, {})) {
    state_dict["model." + name] = state_dict["ema.module." + name] = tensor;
  }
  EXPECT_THAT([&] { open(); }, fails_with("more than once", "ema.*", "model.*"));
}

TEST_F(Import, RefusesANetworkThatOnlyContainsOurs) {
  state_dict["mobilenet_v1.layer.26.convolution.weight"] = Tensor::zeros(floats({256, 1, 3, 3}));
  EXPECT_THAT([&] { open(); }, fails_with("closest to mobilenet_v1_025", "layer.26", "no place"));
}

TEST_F(Import, NamesATensorThatIsMissingOrMisshapen) {
  const std::string name = "mobilenet_v1.layer.3.convolution.weight";
  state_dict[name] = Tensor::zeros(floats({32, 16, 3}));
  EXPECT_THAT([&] { open(); }, fails_with("layer.3.convolution.weight is float32 [32, 16, 3]"));
  state_dict.erase(name);
  EXPECT_THAT([&] { open(); }, fails_with("layer.3.convolution.weight is missing"));
  state_dict = {{"embedding", Tensor::zeros(floats({2}))}};
  EXPECT_THAT([&] { open(); }, fails_with("no network that can be imported", "resnet{18,"));
}

TEST_F(Import, RefusesTheSameTensorsInAnotherNetwork) {
  record["files"]["config.json"]["tf_padding"] = false;
  EXPECT_THAT([&] { open(); }, fails_with("config.json: tf_padding is false"));
  record["files"]["config.json"] = {{"architecture", "mobilenetv2_100"}};
  EXPECT_THAT([&] { open(); }, fails_with("mobilenetv2_100", "tf_mobilenetv3_large_*"));
}

// They differ only in their padding and their epsilon.
TEST_F(Import, DoesNotGuessWhichOfTimmsMobileNetsABareStateDictIs) {
  record = recorded_import("timm_mobilenetv3_small_100");
  state_dict = golden_state_dict(record);
  record["files"] = Json::object();
  EXPECT_THAT([&] { open(); },
              fails_with("fits both mobilenetv3_small_100 and mobilenet_v3_small,", "config.json"));
}

TEST_F(Import, RefusesATransformerWithAnotherActivationOrOtherHeads) {
  record = recorded_import("transformers_vit_tiny");
  state_dict = golden_state_dict(record);
  Json& config = record["files"]["config.json"];
  config["hidden_act"] = "quick_gelu";
  EXPECT_THAT([&] { open(); }, fails_with("hidden_act", "quick_gelu"));
  config["hidden_act"] = "gelu";
  config["num_attention_heads"] = 6;
  EXPECT_THAT([&] { open(); }, fails_with("num_attention_heads"));
}

TEST(Positions, AreResizedAsByPyTorch) {
  const Tensor positions = golden_variable("positions", {5, 7, 2}, 0, 1);
  for (const Json& test : recorded("imports/positions.json", "cases")) {
    const Size grid{test["grid"][0], test["grid"][1]};
    expect_close(floats_of(resize_positions(positions, grid, test["antialias"])),
                 test["values"].get<std::vector<float>>(), {.absolute = 1e-6});
  }
}

TEST(ModelCard, GivesItsLicence) {
  EXPECT_EQ(licence_in("---\ntags: [a]\nlicense: cc-by-nc-4.0\n---\nlicense: mit\n"),
            "cc-by-nc-4.0");
  EXPECT_EQ(licence_in("---\r\nlicense: 'mit'\r\n---\r\n"), "mit");
  EXPECT_EQ(licence_in("# Net\nlicense: mit\n"), "");
  EXPECT_EQ(licence_in("---\nlicense: [unclosed\n---\n"), "");
}

HubConfig config_from(const std::string& text) {
  const TempFolder folder;
  const fs::path file = folder.write("config.json", text);
  return read_hub_config({.description = [&](std::string_view) { return std::optional(file); }},
                         "acme/net");
}

TEST(HubConfig, ChangesANamedPreprocessingOnlyWhereItDiffers) {
  const auto expect = [](const std::string& settings, const std::string& name,
                         const PreprocessingChanges& changes) {
    const InputChoices input =
        config_from(R"({"architecture": "resnet18", "pretrained_cfg": {)" + settings + "}}")
            .input.choices;
    EXPECT_EQ(input.preprocessing_name, name) << settings;
    EXPECT_TRUE(input.changes == changes) << settings;
  };
  expect(R"("interpolation": "bilinear")", "torchvision", {});
  expect(R"("crop_pct": 0.95, "crop_mode": "center")", "timm_a1", {});
  expect(R"("mean": [0.5], "std": 0.5, "crop_pct": 1.0)", "timm_tf_bicubic", {.crop_fraction = 1});
  expect(R"("mean": [0.35, 0.38, 0.41], "std": 0.07)", "timm",
         {.mean = ChannelValues{0.35, 0.38, 0.41}, .deviation = ChannelValues{0.07, 0.07, 0.07}});
}

TEST(HubConfig, SaysWhatItCannotRepeatOfAProcessor) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("do_resize": false)", "do_resize"},
      {R"("do_rescale": false)", "do_rescale"},
      {R"("do_center_crop": false)", "no crop"},
      {R"("size": {"shortest_edge": 64, "longest_edge": 99})", "longest edge"},
      {R"("crop_size": {"height": 100, "width": 200})", "crop_size"},
      {R"("do_flip_channel_order": true)", "do_flip_channel_order"},
      {R"("image_processor_type": "LevitImageProcessor")", "LevitImageProcessor"}};
  for (const auto& [settings, words] : cases) {
    EXPECT_THAT(config_from(R"({"model_type": "mobilenet_v2", )" + settings + "}").input.mismatch,
                testing::HasSubstr(words));
  }
}

TEST(HubConfig, IsReadAsWindowsSavesIt) {
  EXPECT_EQ(
      config_from("\xEF\xBB\xBF{\r\n\"architecture\": \"resnet50\"\r\n}").network.architecture,
      "resnet50");
}

TEST(HubConfig, SaysWhereItIsWrong) {
  const auto reading = [](const std::string& settings) {
    return [=] { config_from(R"({"architecture": "resnet18",)" + settings + "}"); };
  };
  EXPECT_THAT(reading("\n\nmean"), fails_with("config.json is not JSON", "line 3"));
  EXPECT_THAT(reading(R"("mean": [1, 2])"), fails_with("mean cannot be [1,2]"));
  EXPECT_THAT(reading(R"("std": [1, 0, 1])"), fails_with("std cannot be [1,0,1]"));
  EXPECT_THAT(reading(R"("crop_mode": "edge")"), fails_with("crop_mode cannot be \"edge\""));
  EXPECT_THAT(reading(R"("crop_pct": 87.5)"), fails_with("crop_pct cannot be 87.5"));
  EXPECT_THAT(reading(R"("crop_pct": "most")"), fails_with("crop_pct cannot be \"most\""));
  EXPECT_THAT(reading(R"("input_size": [3, 1e12, 1e12])"), fails_with("input_size/1 cannot be"));
}

}  // namespace
}  // namespace tic
