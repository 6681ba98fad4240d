// A detector's rules, with no network, against the Object Detection API's numbers.

#include <google/protobuf/text_format.h>

#include "backends/cpu/cpu_device.h"
#include "backends/reference/reference_device.h"
#include "data/image/box_augmentation.h"
#include "graph/passes/differentiate.h"
#include "models/ssd/read_detector.h"
#include "models/ssd/ssd_model.h"
#include "tasks/detection/matching.h"
#include "tests/models/zoo/golden.h"
#include "tests/tasks/detection/recorded_rules.h"

namespace tic {
namespace {

constexpr int kAnchorsAt300 = 1917;

class DetectorRules : public testing::Test {
 protected:
  // The tutorial's, with three classes and a case's change.
  const ModelSpec& spec_of(const Json& test) {
    using google::protobuf::TextFormat;
    pipeline::Pipeline config = parse_pipeline_config(
        read_file(test_data("detection/configs/ssd_mobilenet_v1.config")), "");
    pipeline::Ssd& ssd = *config.mutable_model()->mutable_ssd();
    EXPECT_TRUE(TextFormat::MergeFromString(test["change"], &ssd));
    if (!test.value("miner", true)) ssd.mutable_loss()->clear_hard_example_miner();
    std::string text;
    TextFormat::PrintToString(config, &text);
    model = parse_ssd_model(text, "changed.config");
    const Json size = test.value("image", Json{300, 300});
    spec = {.model = &model,
            .preprocessing = &find_preprocessing("resize"),
            .classes = {3},
            .batch_size = 4,
            .image_size = ImageSize(size[0], size[1])};
    return spec;
  }

  static Tensor made_up_predictions() {
    constexpr int kEach = kAnchorsAt300 * 4;
    Tensor predictions = Tensor::zeros(floats({4, 1, 1, 2 * kEach}));
    const Golden codes("box_encodings");
    const Golden logits("class_logits");
    for (int i = 0; i < 4 * kEach; ++i) {
      const std::span<float> picture = row_view(predictions, i / kEach).values<float>();
      picture[i % kEach] = 2 * codes(i);
      picture[kEach + i % kEach] = -2 + 4 * logits(i);
    }
    return predictions;
  }

  void expect_losses(Device& device, const Json& test) {
    const std::shared_ptr<const Task> task = make_task(spec_of(test));
    const Batch batch{.targets = {{kBoxesTarget, recorded_boxes_target(rules["truth"])}}};
    NamedTensors given = task->step_inputs(spec, batch);
    given["predictions"] = made_up_predictions();
    given["one"] = Tensor::scalar(1.0F);

    Graph graph;
    const Value predictions = graph.input("predictions", given["predictions"].type());
    const Losses losses = task->add_loss(spec, {predictions}, /*batches=*/1);
    graph.output("localization_loss", losses.of_heads[0]);
    graph.output("classification_loss", losses.of_heads[1]);
    const Value one = graph.input("one", given["one"].type());
    graph.output("gradient", differentiate(losses.total, one, {predictions})[0]);
    const NamedTensors results = interpret(graph, device, given);

    for (const char* key : {"localization_loss", "classification_loss"}) {
      EXPECT_NEAR(floats_of(results.at(key))[0] / test[key].get<double>(), 1, tolerance("loss"));
    }
    const CodesAndLogits gradient(results.at("gradient"), kAnchorsAt300);
    const Json& expected = test["gradient_norm_dot"];
    EXPECT_LE(probed_error("box_encodings", gradient.codes, expected["box_encodings"]),
              tolerance("gradient"));
    EXPECT_LE(probed_error("class_logits", gradient.logits, expected["class_logits"]),
              tolerance("gradient"));
    if (test["miner"]) {
      EXPECT_EQ(mined_anchors(device, spec, given["predictions"], batch), test["mined_anchors"]);
    }
  }

  double tolerance(const char* key) const { return rules["tolerance"][key]; }

  const Json rules = recorded("detection/rules.json");
  Model model{};
  ModelSpec spec;
};

TEST_F(DetectorRules, MakeTheApisAnchors) {
  for (const Json& test : rules["anchors"]) {
    const std::vector<Box> anchors = anchors_of(spec_of(test));
    ASSERT_EQ(anchors.size(), test["count"]);
    const std::span all(&anchors.front().ymin, anchors.size() * 4);
    EXPECT_LE(probed_error("anchors", all, test["norm_dot"]), tolerance("anchors"));
    for (const Json& row : test["index_box"]) {
      expect_close(corners_of(anchors[row[0]]), corners_of(recorded_box(row, 1)),
                   {tolerance("anchors")});
    }
  }
}

TEST_F(DetectorRules, MatchAndEncodeAsTheApiDoes) {
  for (const Json& test : rules["matching"]) {
    SCOPED_TRACE(test["change"].dump() + test["boxes"].dump());
    const std::vector<Box> anchors = anchors_of(spec_of(test));
    const LabelledBoxes boxes = recorded_boxes(test["boxes"]);
    AnchorTargets targets(1, kAnchorsAt300);
    EXPECT_EQ(assign_targets(*model.detector, anchors, boxes, 0, targets),
              test["anchor_box_target"].size());

    std::vector<int> expected(kAnchorsAt300, kUnmatched);
    for (const int anchor : test["ignored"]) expected[anchor] = kIgnored;
    for (const Json& row : test["anchor_box_target"]) {
      const int anchor = row[0];
      expected[anchor] = row[1];
      expect_close(targets.codes.values<float>().subspan(anchor * 4, 4),
                   corners_of(recorded_box(row, 2)), {tolerance("targets")});
    }
    EXPECT_EQ(match_anchors(model.detector->matcher, anchors, boxes), expected);
  }
}

TEST_F(DetectorRules, GiveTheApisLossesGradientsAndHardExamples) {
  CpuDevice cpu(2);
  for (const Json& test : rules["losses"]) {
    SCOPED_TRACE(test["change"]);
    expect_losses(cpu, test);
  }
}

TEST_F(DetectorRules, LargeGiveThemOnTheReferenceBackEndToo) {
  ReferenceDevice reference;
  for (const Json& test : rules["losses"]) {
    SCOPED_TRACE(test["change"]);
    expect_losses(reference, test);
  }
}

TEST_F(DetectorRules, SuppressAsTheApiDoes) {
  const Tensor predictions = made_up_predictions();
  for (const Json& test : rules["nms"]) {
    SCOPED_TRACE(test["change"]);
    const std::vector<Box> anchors = anchors_of(spec_of(test));
    for (int picture = 0; picture < 4; ++picture) {
      const Detections found =
          detect(*model.detector, anchors, row_view(predictions, picture).values<float>());
      EXPECT_EQ(found.size(), test["num_detections"][picture]);
      EXPECT_TRUE(std::ranges::is_sorted(found, std::greater(), &Detection::score));
      if (picture > 0) continue;
      for (const Json& row : test["detections"]) {
        EXPECT_LE(gap_to_detection(row, found), tolerance("detections")) << row;
      }
    }
  }
}

TEST_F(DetectorRules, KeepAndMoveBoxesInACropAsTheApiDoes) {
  for (const Json& test : rules["crop_windows"]) {
    LabelledBoxes boxes = recorded_boxes(rules["truth"]["boxes"].back(), {1, 2, 3, 4});
    const Json& window = test["window_y_x_height_width"];
    crop_boxes({60, 80}, {window[0], window[1], {window[2], window[3]}}, test["overlap_thresh"],
               boxes);
    ASSERT_EQ(boxes.size(), test["kept"].size()) << test;
    for (size_t k = 0; k < boxes.size(); ++k) {
      EXPECT_EQ(boxes[k].label, test["kept"][k]);
      expect_close(corners_of(boxes[k].box), corners_of(recorded_box(test["boxes"][k])),
                   {tolerance("crop_boxes")});
    }
  }
}

TEST_F(DetectorRules, DrawCropsWithTheApisStatistics) {
  pipeline::TrainConfig training;
  training.add_data_augmentation_options()->mutable_ssd_random_crop();
  const std::vector<BoxCropRules> crops = read_augmentation(training, "").crops;
  Random random(1);
  for (const Json& test : rules["crop_statistics"]) {
    const Size picture{test["image"][0], test["image"][1]};
    const int samples = test["samples"];
    std::map<std::string, double> sums;
    for (int k = 0; k < samples; ++k) {
      LabelledBoxes boxes = recorded_boxes(test["boxes"]);
      const auto [height, width] = crop_with_boxes(picture, crops, boxes, random).size;
      sums["whole_picture"] += height == picture.height && width == picture.width ? 1 : 0;
      sums["area_fraction"] += 1.0 * height * width / (picture.height * picture.width);
      sums["log_width_over_height"] += std::log(1.0 * width / height);
      sums["boxes_kept"] += boxes.size();
      sums["no_box_kept"] += boxes.empty() ? 1 : 0;
      for (const LabelledBox& object : boxes) sums["sum_of_box_areas"] += object.box.area();
    }
    for (const auto& [name, expected] : test["mean_standard_error"].items()) {
      EXPECT_NEAR(sums[name] / samples, expected[0], 6 * expected[1].get<double>()) << name;
    }
  }
}

}  // namespace
}  // namespace tic
