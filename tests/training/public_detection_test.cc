// Other people's configs, checkpoints and datasets, against what the Object Detection API made of
// them.

#include "base/folders.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint_v2.h"
#include "tests/models/zoo/golden.h"
#include "tests/support/mishaps.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

class LargePublicDetection : public MishapTest {
 protected:
  void SetUp() override {
    if (!public_data("detection")) GTEST_SKIP() << kNoPublicData;
    fs::create_directory_symlink(*public_data("detection"), folder / "public");
    fs::create_directory_symlink(test_data("detection"), folder / "fixtures");
  }

  Json inspect(const Words& words) const {
    return Json::parse(succeed(Words{"inspect", "--json"} + words).output);
  }

  const Json api = recorded("detection/end_to_end.json");
};

TEST_F(LargePublicDetection, FirstLossAndDetectionsOnRealRecordsAreTheApis) {
  make_folders(folder / "golden");
  write_checkpoint(folder / "golden/model.ckpt",
                   golden_weights(recorded("detection/ssd_mobilenet_v1.json")));
  const Words flags = {"--pipeline_config_path=fixtures/configs/ssd_mobilenet_v1.config",
                       "--dataset_dir=public/records", "--checkpoint_path=golden/model.ckpt",
                       "--clone_on_cpu", "--precision=fp32"};
  succeed(flags + Words{"--train_dir=run", "--max_number_of_steps=1", "--log_every_n_steps=1"});
  EXPECT_NEAR(losses().at(0) / api["first_loss"].get<double>(), 1, api["tolerance"]["first_loss"]);
  // Ours also has averages of the 70 moving statistics, and its place in the data.
  EXPECT_EQ(checkpoint().size(), api["checkpoint_tensors"].get<int>() + 70 + 1);

  succeed(Words{"eval", "--eval_dir=scores"} + flags);
  const Words table = split_lines(read_file(folder / "scores/predictions.csv"));
  for (size_t index = 0; const Json& record : api["records"]) {
    constexpr size_t kRowsOfAPicture = 100;
    const Words cells = split_list(table.at(1 + kRowsOfAPicture * index++));
    const auto cell = [&](int from_end) { return std::stof(cells[cells.size() - from_end]); };
    const float height = record["size"][0];
    const float width = record["size"][1];
    expect_close(
        std::vector{cell(6), cell(4) / height, cell(5) / width, cell(2) / height, cell(3) / width},
        record["best_3_score_box"][0].get<std::vector<float>>(), {api["tolerance"]["detections"]});
  }
}

TEST_F(LargePublicDetection, EveryConfigTrainsOnOtherData) {
  int configs = 0;
  for (const auto& entry : fs::recursive_directory_iterator(*public_data("detection"))) {
    if (entry.path().extension() != ".config") continue;
    succeed({"--pipeline_config_path=" + entry.path().string(), "--dataset_dir=public/records",
             "--checkpoint_path=", "--batch_size=2", "--max_number_of_steps=1", "--clone_on_cpu",
             fmt::format("--train_dir=run{}", ++configs)});
  }
  EXPECT_EQ(configs, 7);
}

TEST_F(LargePublicDetection, EachCheckpointFitsItsConfigOrTheMismatchIsNamed) {
  for (const Json& test : api["restoring"]) {
    SCOPED_TRACE(test["config"]);
    const Json fit = inspect({"--pipeline_config_path=" + test["config"].get<std::string>(),
                              "--checkpoint_path=" + test["checkpoint"].get<std::string>()})["fit"];
    EXPECT_EQ(fit["variables"], test["model_variables"]);
    EXPECT_EQ(fit["missing"], Json::array());
    Words misshapen = fit["other_shape"];
    if (!test["load_all"]) {
      std::erase_if(misshapen, [](const auto& name) { return name.starts_with("BoxPredictor"); });
    }
    EXPECT_THAT(misshapen, testing::UnorderedElementsAreArray(test["other_shape"].get<Words>()));
  }
}

// The counts are those of the datasets' own descriptions.
TEST_F(LargePublicDetection, DatasetsAreReadAsTheyCome) {
  const auto counts = [&](const std::string& name) {
    const Json seen = inspect({"--dataset_dir=public/" + name});
    return std::vector<int>{seen["examples"], seen["classes"], seen["boxes"]};
  };
  EXPECT_THAT(counts("raccoon"), testing::ElementsAre(160, 1, 173));
  EXPECT_THAT(counts("records"), testing::ElementsAre(8, 1, 10));
  EXPECT_THAT(counts("coco"), testing::ElementsAre(5, 80, 60));
  EXPECT_THAT(counts("yolo"), testing::ElementsAre(5, 80, 8));
}

}  // namespace
}  // namespace tic
