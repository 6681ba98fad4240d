#include "commands/inference/eval_files.h"

#include "base/activity.h"
#include "report/eval_tables.h"
#include "report/evaluation_file.h"

namespace tic {
namespace {

// 8 MB of cells. ImageNet-21k's would take a gigabyte, nearly all of it zeros.
constexpr size_t kMostClassesInMatrix = 2'000;

// `ending` is ".csv" for the first head, and ".<name>.csv" for the others, as with labels.txt.
void write_tables(const fs::path& folder, const std::string& ending, const HeadScores& head,
                  const Dataset& dataset) {
  const Confusion confusion(head);
  write_file(folder / ("per_class" + ending), per_class_table(head, confusion));
  write_file(folder / ("confused_pairs" + ending), confused_pairs_table(head, confusion));
  write_file(folder / ("predictions" + ending), predictions_table(head, dataset));

  const fs::path matrix = folder / ("confusion_matrix" + ending);
  if (head.class_names.size() <= kMostClassesInMatrix) {
    write_file(matrix, confusion_matrix_table(head, confusion));
  } else {
    std::error_code if_absent;
    fs::remove(matrix, if_absent);  // It would be another evaluation's.
  }
}

}  // namespace

void write_eval_files(const fs::path& folder, const Evaluation& evaluation, const Dataset& dataset,
                      int64_t global_step) {
  const Activity activity("writing the evaluation's files to", folder.native());
  make_folders(folder);
  for (const HeadScores& head : evaluation.heads) {
    const bool is_first = &head == &evaluation.heads.front();
    write_tables(folder, is_first ? ".csv" : "." + head.name + ".csv", head, dataset);
  }
  write_file(folder / kEvaluationFile, evaluation_file(evaluation, dataset, global_step));
}

}  // namespace tic
