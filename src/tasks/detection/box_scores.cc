#include "tasks/detection/box_scores.h"

#include "io/detection/label_map.h"
#include "io/text/csv.h"
#include "tasks/eval_files.h"

namespace tic {

BoxScores::BoxScores(std::vector<ScoredPicture> scored, std::vector<std::string> names)
    : pictures(std::move(scored)),
      class_names(std::move(names)),
      pascal(score_as_pascal(pictures, static_cast<int>(class_names.size()))),
      coco(score_as_coco(pictures, static_cast<int>(class_names.size()))) {}

std::vector<std::pair<std::string, std::optional<double>>> named_figures(const BoxScores& scores) {
  const PascalScores& pascal = scores.pascal;
  std::vector<std::pair<std::string, std::optional<double>>> figures = {
      {"PascalBoxes_Precision/mAP@0.5IOU", pascal.mean_average_precision()}};
  for (size_t label = 0; label < scores.class_names.size(); ++label) {
    if (!pascal.curves[label]) continue;
    figures.emplace_back("PascalBoxes_PerformanceByCategory/AP@0.5IOU/" + scores.class_names[label],
                         pascal.average_precision(label));
  }
  figures.emplace_back("WeightedPascalBoxes_Precision/mAP@0.5IOU",
                       pascal.pooled ? std::optional(pascal.pooled->area()) : std::nullopt);
  for (const auto& [name, value] : scores.coco.figures) figures.emplace_back(name, value);
  return figures;
}

ReportJson per_class_json(const BoxScores& scores) {
  ReportJson all;
  for (size_t label = 0; label < scores.class_names.size(); ++label) {
    all.push_back({{"id", id_of_class(label)},
                   {"name", scores.class_names[label]},
                   {"boxes", scores.pascal.objects[label]},
                   {"ap_50", or_null(scores.pascal.average_precision(label))},
                   {"ap", or_null(scores.coco.average_precisions[label])}});
  }
  return all;
}

std::string box_classes_table(const BoxScores& scores) {
  std::string table(kPerBoxClassHeader);
  for (size_t label = 0; label < scores.class_names.size(); ++label) {
    table += fmt::format("{},{},{},{},{}\n", id_of_class(label),
                         csv_text(scores.class_names[label]), scores.pascal.objects[label],
                         ratio_cell(scores.pascal.average_precision(label)),
                         ratio_cell(scores.coco.average_precisions[label]));
  }
  return table;
}

std::string detections_table(const BoxScores& scores, const Dataset& split) {
  constexpr std::string_view kVerdicts[] = {"right", "wrong", "duplicate", "difficult"};
  std::string table(kDetectionsHeader);
  for (const ScoredPicture& picture : scores.pictures) {
    const std::string location = csv_text(split.location(picture.index));
    for (size_t k = 0; const PascalMatch match : match_as_pascal(picture)) {
      const auto& [box, label, score] = picture.detections[k++];
      table += fmt::format("{},{},{},{},{:.6g},{:.2f},{:.2f},{:.2f},{:.2f},{}\n", picture.index,
                           location, id_of_class(label), csv_text(scores.class_names[label]), score,
                           box.xmin, box.ymin, box.xmax, box.ymax,
                           kVerdicts[static_cast<int>(match.verdict)]);
    }
  }
  return table;
}

}  // namespace tic
