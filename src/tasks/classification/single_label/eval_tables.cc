#include "tasks/classification/single_label/eval_tables.h"

#include <fmt/core.h>

#include "io/text/csv.h"
#include "tasks/eval_files.h"

namespace tic {
namespace {

std::string id_and_name(const HeadScores& head, int id) {
  return fmt::format("{},{}", id, csv_text(head.class_names[id]));
}

}  // namespace

std::string per_class_table(const HeadScores& head, const Confusion& confusion) {
  std::string table(kPerClassHeader);
  for (int id = 0; const ClassCounts& counts : confusion.classes()) {
    table += fmt::format("{},{},{},{},{},{},{}\n", id_and_name(head, id++), counts.examples,
                         counts.predictions, counts.correct, ratio_cell(counts.precision()),
                         ratio_cell(counts.recall()), ratio_cell(counts.f1()));
  }
  return table;
}

std::string confusion_matrix_table(const HeadScores& head, const Confusion& confusion) {
  const int classes = static_cast<int>(head.class_names.size());
  std::string table = "label";
  for (const std::string& name : head.class_names) table += "," + csv_text(name);
  table += '\n';

  auto next = confusion.cells().begin();
  for (int label = 0; label < classes; ++label) {
    table += csv_text(head.class_names[label]);
    for (int predicted = 0; predicted < classes; ++predicted) {
      const bool is_next =
          next != confusion.cells().end() && next->label == label && next->predicted == predicted;
      table += is_next ? fmt::format(",{}", (next++)->count) : ",0";
    }
    table += '\n';
  }
  return table;
}

std::string confused_pairs_table(const HeadScores& head, const Confusion& confusion) {
  std::string table(kPairsHeader);
  for (const auto& [label, predicted, count] : confusion.confused_pairs()) {
    table +=
        fmt::format("{},{},{}\n", id_and_name(head, label), id_and_name(head, predicted), count);
  }
  return table;
}

std::string predictions_table(const HeadScores& head, const Dataset& dataset) {
  std::string table(kPredictionsHeader);
  for (const ScoredExample& example : head.examples) {
    const TopPrediction& predicted = example.predicted;
    table += fmt::format("{},{},{},{},{:d},{},{}\n", example.index,
                         csv_text(dataset.location(example.index)),
                         id_and_name(head, example.label), id_and_name(head, predicted.id),
                         example.is_correct(), predicted.probability, predicted.label_probability);
  }
  return table;
}

}  // namespace tic
