#include "tasks/detection/box_evaluation.h"

#include <algorithm>

#include "base/printable.h"
#include "base/process/activity.h"
#include "distributed/collectives.h"
#include "kernels/cpu/hard_examples.h"
#include "tasks/coverage.h"
#include "tasks/detection/box_mistakes.h"
#include "tasks/detection/matching.h"
#include "tasks/eval_files.h"

namespace tic {
namespace {

class BoxEvaluation final : public Evaluation {
 public:
  BoxEvaluation(const ModelSpec& spec, ClassIds classes)
      : detector_(spec.model->detector), anchors_(anchors_of(spec)), classes_(std::move(classes)) {}

  void add(int64_t index, const HeadOutputs& outputs, const Batch& batch, int64_t row) override {
    const std::span<const LabelledBox> stored = boxes_in(batch, row);
    LabelledBoxes truth(stored.begin(), stored.end());
    for (LabelledBox& object : truth) object.label = classes_.of_dataset_class[object.label];
    Detections detections = detect(*detector_, anchors_, outputs.front());

    const Size size = batch.picture_size(row);
    rows_.push_back(
        {index, size, truth.size(), detections.size(), loss_of(outputs.front(), truth)});
    for (LabelledBox& object : truth) object.box = scaled_to(size, object.box);
    for (Detection& found : detections) found.box = scaled_to(size, found.box);
    truth_.insert(truth_.end(), truth.begin(), truth.end());
    detections_.insert(detections_.end(), detections.begin(), detections.end());
  }

  void gather(const Cluster& cluster) override {
    rows_ = concatenate_over_workers(cluster, std::move(rows_));
    truth_ = concatenate_over_workers(cluster, std::move(truth_));
    detections_ = concatenate_over_workers(cluster, std::move(detections_));
    scores_.emplace(pictures(), classes_.names);
    metrics_ = {{.metrics = {{kCocoMap, scores_->coco.mean_average_precision().value_or(0)},
                             {"map_50", scores_->pascal.mean_average_precision().value_or(0)},
                             {"loss", mean_loss()}}}};
  }

  int64_t examples() const override { return std::ssize(rows_); }
  const std::vector<HeadMetrics>& metrics() const override { return metrics_; }

  void log_coverage(const Coverage& coverage) const override {
    log_sample(*this, describe_count(examples(), coverage.examples_in_split - examples()),
               trained_part(coverage));
  }

  // The API prints -1 for a size of which there is no object.
  std::string text_report() const override {
    std::string lines;
    for (const auto& [name, value] : named_figures(*scores_)) {
      lines += fmt::format("{}: {:.6f}\n", printable_name(name), value.value_or(-1));
    }
    return lines;
  }

  std::string json_report(const Coverage& coverage, int64_t global_step) const override {
    ReportJson report = start_json_report(*this, coverage, trained_part(coverage), global_step);
    report["per_class"] = per_class_json(*scores_);
    for (const auto& [name, value] : named_figures(*scores_))
      report["metrics"][name] = or_null(value);
    return json_text(report) + "\n";
  }

  ReportJson suspects(const Dataset& split, size_t thumbnails) const override {
    return unlabelled_objects(*scores_, split, thumbnails);
  }

  void write_files(const fs::path& folder, const Dataset& split,
                   int64_t global_step) const override {
    const Activity activity("writing the evaluation's files to", folder.native());
    ReportJson entry = {{"name", ""}};
    add_metrics(metrics_.front(), entry);
    add_box_report(*scores_, split, entry);
    ReportJson file = start_evaluation_file(*this, split, global_step);
    file["heads"].push_back(std::move(entry));
    write_eval_files(folder,
                     {{.tables = {{"per_class", box_classes_table(*scores_)},
                                  {"predictions", detections_table(*scores_, split)}}}},
                     json_text(file) + "\n");
  }

 private:
  struct PictureLoss {
    double sum = 0;
    int64_t matches = 0;
  };

  // A picture's objects and detections follow those of the row before it.
  struct Row {
    int64_t index;
    Size size;
    size_t objects;
    size_t detections;
    PictureLoss loss;
  };

  PictureLoss loss_of(std::span<const float> predictions, const LabelledBoxes& truth) const {
    const int64_t anchors = std::ssize(anchors_);
    AnchorTargets targets(1, anchors);
    const int64_t matches = assign_targets(*detector_, anchors_, truth, /*picture=*/0, targets);
    formulas::AnchorBatch picture{
        .pictures = 1,
        .anchors = anchors,
        .columns = std::ssize(predictions) / anchors - formulas::kCodeSize,
        .predictions = predictions.data(),
        .labels = targets.labels.values<int32_t>().data(),
        .target_codes = targets.codes.values<float>().data(),
        .weights = targets.weights.values<float>().data()};
    std::vector<float> mined(anchors);
    if (detector_->miner) {
      kernels::cpu::mine_hard_examples(detector_->loss, *detector_->miner, picture, anchors_.data(),
                                       mined.data());
      picture.weights = mined.data();
    }
    return {summed_losses(detector_->loss, picture).dot(detector_->loss.weights), matches};
  }

  // For each match, or if training does not divide by those, for each picture.
  double mean_loss() const {
    std::vector<Row> in_order = rows_;  // So that workers change no bit.
    std::ranges::sort(in_order, {}, &Row::index);
    PictureLoss all;
    for (const Row& row : in_order) all = {all.sum + row.loss.sum, all.matches + row.loss.matches};
    return all.sum /
           std::max<int64_t>(detector_->divides_loss_by_matches ? all.matches : examples(), 1);
  }

  std::vector<ScoredPicture> pictures() const {
    std::span<const LabelledBox> truth = truth_;
    std::span<const Detection> detections = detections_;
    std::vector<ScoredPicture> all;
    all.reserve(rows_.size());
    for (const Row& row : rows_) {
      all.push_back(
          {row.index, row.size, truth.first(row.objects), detections.first(row.detections)});
      truth = truth.subspan(row.objects);
      detections = detections.subspan(row.detections);
    }
    std::ranges::sort(all, {}, &ScoredPicture::index);
    return all;
  }

  TrainedPart trained_part(const Coverage& coverage) const {
    std::vector<ScoredPicture> others = scores_->pictures;
    const size_t trained = std::erase_if(others, [&](const ScoredPicture& picture) {
      return std::ranges::binary_search(coverage.trained, picture.index);
    });
    if (trained == 0) return {};
    return {
        static_cast<int64_t>(trained),
        score_as_coco(others, static_cast<int>(classes_.names.size())).mean_average_precision()};
  }

  std::shared_ptr<const Detector> detector_;
  std::vector<Box> anchors_;
  ClassIds classes_;

  std::vector<Row> rows_;
  LabelledBoxes truth_;
  Detections detections_;

  // Once all are gathered.
  std::optional<BoxScores> scores_;
  std::vector<HeadMetrics> metrics_;
};

}  // namespace

std::unique_ptr<Evaluation> start_box_evaluation(const ModelSpec& spec, ClassIds classes) {
  return std::make_unique<BoxEvaluation>(spec, std::move(classes));
}

}  // namespace tic
