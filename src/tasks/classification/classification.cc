#include "tasks/classification/classification.h"

#include <utility>

#include "graph/ops/image.h"
#include "tasks/classification/evaluation.h"
#include "tasks/classification/head_kind.h"
#include "tasks/classification/loss.h"
#include "tasks/classification/mixing.h"
#include "tasks/classification/predictions.h"

namespace tic {
namespace {

class Classification final : public Task {
 public:
  Classification(ClassificationOptions options, std::vector<float> class_weights)
      : options_(std::move(options)), class_weights_(std::move(class_weights)) {}

  Value augment(const ModelSpec& spec, Value images) const override {
    if (!options_.mixing.is_on()) return images;
    if (spec.batch_size < 2) {
      fail_usage(
          "--mixup_alpha and --cutmix_alpha mix pairs of examples, so they need a --batch_size of "
          "at least 2");
    }
    return emit(MixPairs{},
                {images, images.graph->input(kImageMixes, MixPairs::mixes_type(spec.batch_size))});
  }

  Losses add_loss(const ModelSpec& spec, const Values& outputs, int batches) const override {
    return add_classification_loss(options_, !class_weights_.empty(), spec, outputs, batches);
  }

  NamedTensors step_inputs(const ModelSpec& spec, const Batch& batch) const override {
    NamedTensors inputs = target_inputs(options_, spec, batch);
    inputs.merge(mixing_inputs(options_.mixing, batch));
    if (!class_weights_.empty()) {
      inputs[kClassWeights] = Tensor::of({std::ssize(class_weights_)}, class_weights_);
    }
    return inputs;
  }

  // The first and the auxiliary head have Slim's tags.
  std::vector<TaggedValue> loss_summaries(const Model& model,
                                          std::span<const double> of_heads) const override {
    std::vector<TaggedValue> values = {
        {"losses/softmax_cross_entropy_loss/value", of_heads.front()}};
    for (size_t k = 0; k < of_heads.size(); ++k) {
      const Head& head = model.architecture.heads[k];
      const std::string name = head.is_auxiliary ? "aux_loss" : head.name;
      if (!name.empty()) values.push_back({"losses/" + name + "/value", of_heads[k]});
    }
    return values;
  }

  NamedTensors random_targets(const ModelSpec& spec, Random& random) const override {
    NamedTensors targets;
    for (size_t k = 0; k < spec.heads(); ++k) {
      const Tensor labels = targets[label_target_name(k)] =
          Tensor::zeros({DType::kInt32, {spec.batch_size}});
      for (int32_t& label : labels.values<int32_t>()) label = random.below(spec.classes[k]);
    }
    return targets;
  }

  std::unique_ptr<Evaluation> start_evaluation(const ModelSpec& spec,
                                               std::vector<ClassIds> classes) const override {
    return start_classification_evaluation(spec, std::move(classes));
  }

  bool scores_alike(const Model& /*one*/, const Model& /*other*/) const override { return true; }

  std::string describe_sample(const Metric& score, int64_t scored,
                              int64_t unscored) const override {
    return describe_scored_sample(score, scored, unscored);
  }

  std::unique_ptr<PredictionWriter> prediction_writer(
      const ModelSpec& spec, ClassNames class_names,
      const PredictionFormat& format) const override {
    return top_classes_writer(spec, std::move(class_names), format);
  }

  ExportedOutputs exported_outputs(const ModelSpec& spec, ClassNames class_names) const override {
    ExportedOutputs outputs{.class_names = std::move(class_names)};
    for (size_t head = 0; head < spec.heads(); ++head) {
      outputs.names.push_back(spec.heads() == 1 ? "logits" : "logits_" + spec.head(head).name);
      outputs.activations.push_back(kind_of_head(spec, head).activation());
    }
    return outputs;
  }

 private:
  ClassificationOptions options_;
  std::vector<float> class_weights_;
};

}  // namespace

std::shared_ptr<const Task> make_classification(const ClassificationOptions& options,
                                                std::vector<float> class_weights) {
  return std::make_shared<Classification>(options, std::move(class_weights));
}

}  // namespace tic
