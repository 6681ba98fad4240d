#include "tasks/detection/detection.h"

#include "graph/ops/basic.h"
#include "graph/ops/detection.h"
#include "tasks/coverage.h"
#include "tasks/detection/box_evaluation.h"
#include "tasks/detection/box_predictions.h"
#include "tasks/detection/matching.h"

namespace tic {
namespace {

// The graph's inputs.
constexpr const char* kAnchors = "anchors";
constexpr const char* kAnchorLabels = "anchor_labels";
constexpr const char* kTargetCodes = "target_codes";
constexpr const char* kAnchorWeights = "anchor_weights";

// Matching needs no prediction, so the host does it before the step. That keeps the step's shapes
// the same for any number of boxes.
class ObjectDetection final : public Task {
 public:
  explicit ObjectDetection(const ModelSpec& spec)
      : anchors_(anchors_of(spec)), anchor_tensor_(as_tensor(anchors_)) {}

  Value augment(const ModelSpec& /*spec*/, Value images) const override { return images; }

  Losses add_loss(const ModelSpec& spec, const Values& outputs, int batches) const override {
    const Detector& detector = *spec.model->detector;
    Graph& graph = *outputs.front().graph;
    const Shape each = {spec.batch_size, std::ssize(anchors_)};
    Values inputs = {outputs.front(), graph.input(kAnchorLabels, {DType::kInt32, each}),
                     graph.input(kTargetCodes, floats({each[0], each[1], formulas::kCodeSize})),
                     graph.input(kAnchorWeights, floats(each))};
    if (detector.miner) {
      Values to_mine = inputs;
      to_mine.push_back(graph.input(kAnchors, anchor_tensor_.type()));
      inputs.back() = emit(MineHardExamples{detector.loss, *detector.miner}, to_mine);
    }
    const Values parts = emit_all(SsdLoss{detector.loss}, inputs);
    return {emit(Scale{1.0F / batches}, {parts[0] + parts[1]}), parts};
  }

  NamedTensors step_inputs(const ModelSpec& spec, const Batch& batch) const override {
    const Detector& detector = *spec.model->detector;
    AnchorTargets targets(spec.batch_size, std::ssize(anchors_));
    int64_t matches = 0;
    for (int64_t row = 0; row < spec.batch_size; ++row) {
      matches += assign_targets(detector, anchors_, boxes_in(batch, row), row, targets);
    }
    if (detector.divides_loss_by_matches && matches > 0) {
      for (float& weight : targets.weights.values<float>()) weight /= matches;
    }
    return {{kAnchors, anchor_tensor_},
            {kAnchorLabels, targets.labels},
            {kTargetCodes, targets.codes},
            {kAnchorWeights, targets.weights}};
  }

  // Under the API's tags.
  std::vector<TaggedValue> loss_summaries(const Model& /*model*/,
                                          std::span<const double> parts) const override {
    return {{"Loss/localization_loss", parts[0]}, {"Loss/classification_loss", parts[1]}};
  }

  NamedTensors random_targets(const ModelSpec& spec, Random& random) const override {
    constexpr int64_t kBoxesInAPicture = 7;  // As in COCO.
    LabelledBoxes boxes(spec.batch_size * kBoxesInAPicture);
    for (LabelledBox& object : boxes) {
      const float top = random.uniform(0, 0.5F);
      const float left = random.uniform(0, 0.5F);
      object = {{top, left, top + random.uniform(0.1F, 0.5F), left + random.uniform(0.1F, 0.5F)},
                static_cast<int32_t>(random.below(spec.classes.front()))};
    }
    const Tensor all = boxes_target(boxes);
    return {
        {kBoxesTarget, all.view(0, floats({spec.batch_size, kBoxesInAPicture, all.shape()[1]}))}};
  }

  std::unique_ptr<Evaluation> start_evaluation(const ModelSpec& spec,
                                               std::vector<ClassIds> classes) const override {
    return start_box_evaluation(spec, std::move(classes.front()));
  }

  bool scores_alike(const Model& one, const Model& other) const override {
    return one.detector->post_processing == other.detector->post_processing;
  }

  std::string describe_sample(const Metric& /*score*/, int64_t scored,
                              int64_t unscored) const override {
    return describe_count(scored, unscored);
  }

  std::unique_ptr<PredictionWriter> prediction_writer(
      const ModelSpec& spec, ClassNames class_names,
      const PredictionFormat& format) const override {
    return boxes_writer(spec, std::move(class_names.front()), format);
  }

  ExportedOutputs exported_outputs(const ModelSpec& spec, ClassNames class_names) const override {
    // So that a detection's id is its place in the list.
    class_names.front().insert(class_names.front().begin(), "background");
    return {.names = {kDetectionClasses},
            .class_names = std::move(class_names),
            .activations = {"none"},
            .decoding = BoxDecoding{*spec.model->detector, anchors_, spec.classes.front()}};
  }

 private:
  static Tensor as_tensor(const std::vector<Box>& anchors) {
    Tensor tensor = Tensor::zeros(floats({std::ssize(anchors), formulas::kCodeSize}));
    std::ranges::copy(std::as_bytes(std::span(anchors)), tensor.data());
    return tensor;
  }

  std::vector<Box> anchors_;
  Tensor anchor_tensor_;
};

}  // namespace

std::shared_ptr<const Task> make_detection(const ModelSpec& spec) {
  // A crop would hide boxes from the score.
  if (!spec.preprocessing->keeps_whole_picture) {
    fail_usage("a detector sees the whole picture. Leave --preprocessing_name and --crop_mode out");
  }
  return std::make_shared<ObjectDetection>(spec);
}

}  // namespace tic
