// Whole detectors on the tuned CPU path, against the Object Detection API's numbers.

#include "backends/cpu/cpu_device.h"
#include "backends/devices.h"
#include "io/detection/pipeline_config.h"
#include "models/ssd/ssd_model.h"
#include "step/trainer.h"
#include "tests/models/zoo/recorded_model.h"
#include "tests/tasks/detection/recorded_rules.h"

namespace tic {
namespace {

class ApiNumbers : public RecordedModel {
 protected:
  ApiNumbers() : RecordedModel("detection") { preprocessing.keeps_whole_picture = true; }

  ModelSpec spec_for(const Json& test) const {
    return {.model = &model,
            .preprocessing = &preprocessing,
            .classes = {slim["num_classes"].get<int>()},
            .batch_size = test["batch"],
            .image_size = test["image_size"].get<int>(),
            .pixel_type = DType::kFloat32};
  }

  Tensor checked_predictions(const Json& test, const std::optional<TrainingMode>& mode) {
    Graph graph;
    Network network{graph, mode};
    const Tensor images = images_for(test);
    const Value input = graph.input("images", images.type());
    graph.output("predictions", model.build(Scope(network), input, slim["num_classes"])[0]);
    Program program(graph, cpu, weights);
    program.feed("images", images);
    program.run();
    const Tensor predictions = copy_of(program.fetch("predictions"));
    const CodesAndLogits parts(predictions, slim["anchors"]);
    expect_outputs(parts.codes, test, "box_encodings");
    expect_outputs(parts.logits, test, "class_logits");
    return predictions;
  }

  void expect_outputs(const std::vector<float>& values, const Json& test, const char* key) {
    const double tolerance = test["tolerance"]["outputs"];
    EXPECT_TRUE(is_within("outputs", probed_error(key, values, test[key]["norm_dot"]), tolerance));
    int64_t anchor = slim["anchors"];
    for (const Json& row : test[key]["every_37th_anchor_of_image_1"]) {
      for (size_t k = 0; k < row.size(); ++k) {
        const double error = std::abs(values[anchor * row.size() + k] - row[k].get<double>());
        ASSERT_TRUE(is_within("outputs", error, tolerance)) << key << " " << anchor;
      }
      anchor += 37;
    }
  }

  const std::string config = read_file(test_data("detection/configs/" + GetParam() + ".config"));
  const Model model = parse_ssd_model(config, "a.config");
  const float weight_decay =
      weight_decays_of(parse_pipeline_config(config, "").model().ssd()).strongest();
  Preprocessing preprocessing = kUndoingLevels;
  CpuDevice cpu{2};
};

INSTANTIATE_TEST_SUITE_P(Small, ApiNumbers, testing::Values("ssd_mobilenet_v1_025"), model_name);
INSTANTIATE_TEST_SUITE_P(Large, ApiNumbers,
                         testing::Values("ssd_mobilenet_v1", "ssd_mobilenet_v2",
                                         "ssdlite_mobilenet_v2"),
                         model_name);

TEST_P(ApiNumbers, VariablesHaveTheApisNamesShapesStartsAndDecays) {
  std::map<std::string, ModelVariable> ours;
  for (const ModelVariable& variable : variables_of(spec_for(slim["inference"]))) {
    ours.emplace(variable.name, variable);
  }
  EXPECT_EQ(ours.size(), slim["variables"].size());
  for (const Json& row : slim["variables"]) {
    const ModelVariable& variable = ours.at(row[0]);
    EXPECT_EQ(variable.shape, row[1].get<Shape>()) << row;
    EXPECT_EQ(describe(variable.initializer), row[3].get<std::string>()) << row;
    const bool is_decayed = variable.role == VariableRole::kDecayed;
    EXPECT_FLOAT_EQ(is_decayed ? weight_decay * variable.decay_factor : 0, row[4]) << row;
  }
}

TEST_P(ApiNumbers, InferenceOutputsAndDetections) {
  const Json& test = slim["inference"];
  const Tensor predictions = checked_predictions(test, std::nullopt);
  for (int picture = 0; picture < test["batch"]; ++picture) {
    const Detections found = detect(*model.detector, anchors_of(spec_for(test)),
                                    row_view(predictions, picture).values<float>());
    EXPECT_EQ(found.size(), test["num_detections"][picture]);
    for (const Json& row : test["detections"][picture]) {
      const double gap = gap_to_detection(row, found);
      EXPECT_TRUE(is_within("detections", gap, test["tolerance"]["detections"])) << row;
    }
  }
}

TEST_P(ApiNumbers, TrainingOutputsLossesGradientsAndMovingStatistics) {
  const Json& test = slim["training"];
  const ModelSpec spec = spec_for(test);
  Batch batch = batch_of_golden(images_for(test));
  batch.targets[kBoxesTarget] = recorded_boxes_target(test);
  EXPECT_EQ(mined_anchors(cpu, spec, checked_predictions(test, TrainingMode{}), batch),
            test["mined_anchors"]);

  const StepSettings step = step_for(
      spec, {.weight_decay = weight_decay, .batch_norm_warmup = false}, {.name = "momentum"});
  Trainer trainer(
      step, open_devices({.clone_on_cpu = true, .threads = 2, .precision = Precision::kFloat32}));
  trainer.load(weights);
  expect_loss(trainer.record().penalty, test, "regularization_loss");
  trainer.start_step(std::vector{batch}, 0, 0.1);
  expect_loss(trainer.record().loss, test, "total_loss");
  const LossParts parts = trainer.loss_parts();
  expect_loss(parts.heads[0], test, "localization_loss");
  expect_loss(parts.heads[1], test, "classification_loss");
  expect_gradients_and_statistics(trainer.download(), test);
}

}  // namespace
}  // namespace tic
