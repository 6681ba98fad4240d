#include "tests/inference/exported_model.h"
#include "tests/support/box_pictures.h"

namespace tic {
namespace {

class LargeExportedDetector : public ExportedModel {
 protected:
  void train_with(const std::string& old, const std::string& with, int steps = 30) const {
    folder.write("net.config", tiny_config_with(old, with));
    succeed(write_detection_run(folder, steps) + Words{"--pipeline_config_path=net.config"});
    succeed(export_for("onnxruntime"));
  }

  // Returns how many there are in all.
  int expect_detections_of_predict() const {
    const Words pictures = {"voc/JPEGImages/test00.png", "voc/JPEGImages/test01.png",
                            "voc/JPEGImages/test02.png"};
    const Json report = run_in("onnxruntime", pictures);
    EXPECT_EQ(report["outputs"], (Words{"detection_boxes", "detection_scores", "detection_classes",
                                        "num_detections"}));
    const Json& outputs = report["batches"].back();
    int total = 0;
    for (size_t row = 0; row < pictures.size(); ++row) {
      const Json ours = Json::parse(succeed({"predict", "--checkpoint_path=run", "--clone_on_cpu",
                                             "--json", "--min_score=0", pictures[row]})
                                        .output)["boxes"];
      EXPECT_EQ(outputs[3][row], ours.size());
      for (size_t k = 0; k < outputs[0][row].size(); ++k) {
        const Json& box = outputs[0][row][k];
        const std::vector<float> exported = {
            box[0], box[1], box[2], box[3], outputs[1][row][k], outputs[2][row][k]};
        expect_close(exported, k < ours.size() ? as_exported(ours[k]) : std::vector<float>(6),
                     {1e-4});
      }
      total += static_cast<int>(ours.size());
    }
    return total;
  }

  static std::vector<float> as_exported(const Json& box) {
    return {box["ymin"].get<float>() / BoxPicture::kHeight,
            box["xmin"].get<float>() / BoxPicture::kWidth,
            box["ymax"].get<float>() / BoxPicture::kHeight,
            box["xmax"].get<float>() / BoxPicture::kWidth,
            box["score"],
            box["id"]};
  }
};

TEST_F(LargeExportedDetector, GivesTheBoxesOfPredict) {
  train_with("iou_threshold: 0.4", "iou_threshold: 0.4 max_detections_per_class: 4", /*steps=*/200);
  EXPECT_GT(expect_detections_of_predict(), 12);

  folder.write("detect.py", script_in("docs/detection.md"));
  const Json best = Json::parse(succeed({"predict", "--checkpoint_path=run", "--clone_on_cpu",
                                         "--json", "voc/JPEGImages/test00.png"})
                                    .output)["boxes"][0];
  EXPECT_THAT(output_of_python({"detect.py", "model.onnx", "voc/JPEGImages/test00.png"}),
              testing::StartsWith(fmt::format("{} {:.2f} ", best["name"].get<std::string>(),
                                              best["score"].get<double>())));
}

TEST_F(LargeExportedDetector, DoesSoUnderASoftmax) {
  train_with("score_converter: SIGMOID", "score_converter: SOFTMAX");
  EXPECT_GT(expect_detections_of_predict(), 12);
}

TEST_F(LargeExportedDetector, GivesZerosIfNothingIsFound) {
  train_with("score_threshold: 1e-8", "score_threshold: 1");
  EXPECT_EQ(expect_detections_of_predict(), 0);
  expect_refusal({"export", "--checkpoint_path=run", "--output_file=model.tflite"}, 2, ".onnx");
}

}  // namespace
}  // namespace tic
