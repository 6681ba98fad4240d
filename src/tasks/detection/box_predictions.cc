#include "tasks/detection/box_predictions.h"

#include "base/log.h"
#include "base/printable.h"
#include "io/detection/label_map.h"
#include "io/text/csv.h"
#include "tasks/detection/post_processing.h"

namespace tic {
namespace {

class BoxesWriter final : public PredictionWriter {
 public:
  BoxesWriter(const ModelSpec& spec, std::vector<std::string> names, const PredictionFormat& format)
      : detector_(spec.model->detector),
        anchors_(anchors_of(spec)),
        names_(std::move(names)),
        format_(format) {}

  std::string header() const override {
    return format_.csv ? "file,id,name,score,xmin,ymin,xmax,ymax\n" : "";
  }

  std::string entry(const PredictedPicture& picture) const override {
    Detections detections = confident_in(picture.outputs);
    for (Detection& found : detections) found.box = scaled_to(picture.size, found.box);
    if (format_.json) return as_json(picture, detections);
    return format_.csv ? as_csv(picture.file, detections) : as_text(picture.file, detections);
  }

  std::vector<Marking> markings(const HeadOutputs& outputs) const override {
    std::vector<Marking> all;
    for (const auto& [box, label, score] : confident_in(outputs)) {
      all.push_back({box, label, fmt::format("{} {:.0f}%", names_[label], 100 * score)});
    }
    return all;
  }

 private:
  Detections confident_in(const HeadOutputs& outputs) const {
    Detections detections = detect(*detector_, anchors_, outputs.front());
    std::erase_if(detections,
                  [&](const Detection& found) { return found.score < format_.min_score; });
    return detections;
  }

  std::string as_text(const std::string& file, const Detections& detections) const {
    std::string text = printable_name(file) + "\n";
    for (const auto& [box, label, score] : detections) {
      text += fmt::format("  {:5.1f}%  {}  x {:.0f} to {:.0f}, y {:.0f} to {:.0f}\n", 100 * score,
                          printable_name(names_[label]), box.xmin, box.xmax, box.ymin, box.ymax);
    }
    return detections.empty() ? text + fmt::format("  nothing scores {}\n", format_.min_score)
                              : text;
  }

  // A picture with no detection has a row too, so that it is not taken for one that was not read.
  std::string as_csv(const std::string& file, const Detections& detections) const {
    std::string rows;
    for (const auto& [box, label, score] : detections) {
      rows += fmt::format("{},{},{},{},{},{},{},{}\n", csv_text(file), id_of_class(label),
                          csv_text(names_[label]), score, box.xmin, box.ymin, box.xmax, box.ymax);
    }
    return detections.empty() ? csv_text(file) + ",,,,,,,\n" : rows;
  }

  std::string as_json(const PredictedPicture& picture, const Detections& detections) const {
    FloatJson json = {{"file", picture.file},
                      {"width", picture.size.width},
                      {"height", picture.size.height},
                      {"boxes", FloatJson::array()}};
    for (const auto& [box, label, score] : detections) {
      json["boxes"].push_back({{"id", id_of_class(label)},
                               {"name", names_[label]},
                               {"score", score},
                               {"xmin", box.xmin},
                               {"ymin", box.ymin},
                               {"xmax", box.xmax},
                               {"ymax", box.ymax}});
    }
    return printable(json_text(json)) + "\n";
  }

  std::shared_ptr<const Detector> detector_;
  std::vector<Box> anchors_;
  std::vector<std::string> names_;
  PredictionFormat format_;
};

}  // namespace

std::unique_ptr<PredictionWriter> boxes_writer(const ModelSpec& spec,
                                               std::vector<std::string> class_names,
                                               const PredictionFormat& format) {
  if (format.logits || format.embeddings) {
    fail_usage("a detector gives no --logits or --embeddings for a whole picture. Leave them out");
  }
  const PostProcessing& rules = spec.model->detector->post_processing;
  if (format.min_score > 1 && rules.converter != ScoreConverter::kIdentity) {
    fail_usage("--min_score={} is above any score. Give a fraction, such as 0.5", format.min_score);
  }
  // Many configs have a threshold that is as good as zero.
  if (rules.score_threshold > format.min_score + 1e-6) {
    log_info("No box scores under {}, which is the config's score_threshold",
             rules.score_threshold);
  }
  return std::make_unique<BoxesWriter>(spec, std::move(class_names), format);
}

}  // namespace tic
