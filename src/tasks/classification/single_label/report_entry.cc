#include "tasks/classification/single_label/report_entry.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <tuple>

#include "data/datasets/dataset.h"
#include "io/text/json.h"
#include "tasks/classification/single_label/confusion.h"
#include "tasks/mistakes.h"

namespace tic {
namespace {

// Many probabilities round to 1, and those of the labels then still differ.
std::vector<ScoredExample> most_confident_mistakes(const HeadScores& head) {
  std::vector<ScoredExample> mistakes;
  std::ranges::remove_copy_if(head.examples, std::back_inserter(mistakes),
                              &ScoredExample::is_correct);
  const size_t kept = std::min(kMistakesInReport, mistakes.size());
  std::ranges::partial_sort(mistakes, mistakes.begin() + kept, {}, [](const ScoredExample& one) {
    return std::tuple(-one.predicted.probability, one.predicted.label_probability, one.index);
  });
  mistakes.resize(kept);
  return mistakes;
}

}  // namespace

void add_report_entry(const HeadScores& head, const Dataset& split, ReportJson& entry) {
  const Confusion confusion(head);
  for (size_t id = 0; const ClassCounts& counts : confusion.classes()) {
    entry["classes"].push_back({{"name", head.class_names[id++]},
                                {"examples", counts.examples},
                                {"precision", or_null(counts.precision())},
                                {"recall", or_null(counts.recall())},
                                {"f1", or_null(counts.f1())}});
  }
  for (const auto& [label, predicted, count] : confusion.cells()) {
    entry["confusion"].push_back({label, predicted, count});
  }
  entry["mistakes"] = ReportJson::array();
  for (const auto& [index, label, predicted] : most_confident_mistakes(head)) {
    entry["mistakes"].push_back(
        describe_mistake(split, index,
                         {{"label", label},
                          {"predicted", predicted.id},
                          {"probability", predicted.probability},
                          {"label_probability", predicted.label_probability}}));
  }
}

}  // namespace tic
