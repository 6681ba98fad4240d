#include "tasks/classification/eval_files.h"

#include "base/output_files.h"
#include "base/process/activity.h"
#include "tasks/classification/eval_tables.h"
#include "tasks/classification/evaluation_file.h"
#include "tasks/task.h"

namespace tic {
namespace {

// 8 MB of cells. ImageNet-21k's would take a gigabyte, nearly all of it zeros.
constexpr size_t kMaxClassesInMatrix = 2'000;

constexpr std::string_view kOtherEvalDir = "Give `eval` another --eval_dir";

struct TableFiles {
  fs::path per_class;
  fs::path confused_pairs;
  fs::path predictions;
  fs::path confusion_matrix;
};

// `ending` is ".csv" for the first head, and ".<name>.csv" for the others, as with labels.txt.
TableFiles table_files(const fs::path& folder, const std::string& ending) {
  return {folder / ("per_class" + ending), folder / ("confused_pairs" + ending),
          folder / ("predictions" + ending), folder / ("confusion_matrix" + ending)};
}

void check_tables(const TableFiles& files) {
  for (const fs::path& file :
       {files.per_class, files.confused_pairs, files.predictions, files.confusion_matrix}) {
    require_replaceable(file, is_eval_table, kOtherEvalDir);
  }
}

void write_tables(const TableFiles& files, const HeadScores& head, const Dataset& dataset) {
  const Confusion confusion(head);
  write_file(files.per_class, per_class_table(head, confusion));
  write_file(files.confused_pairs, confused_pairs_table(head, confusion));
  write_file(files.predictions, predictions_table(head, dataset));

  if (head.class_names.size() <= kMaxClassesInMatrix) {
    write_file(files.confusion_matrix, confusion_matrix_table(head, confusion));
  } else {
    std::error_code if_absent;
    fs::remove(files.confusion_matrix, if_absent);  // Left by an earlier evaluation.
  }
}

}  // namespace

void check_eval_files(const fs::path& folder) {
  require_replaceable(folder / kEvaluationFile, is_evaluation_file, kOtherEvalDir);
  check_tables(table_files(folder, ".csv"));
}

void write_eval_files(const fs::path& folder, const std::vector<HeadScores>& heads,
                      int64_t bad_examples, const Dataset& dataset, int64_t global_step) {
  const Activity activity("writing the evaluation's files to", folder.native());
  check_eval_files(folder);
  std::vector<TableFiles> tables = {table_files(folder, ".csv")};
  for (size_t k = 1; k < heads.size(); ++k) {
    tables.push_back(table_files(folder, "." + heads[k].name + ".csv"));
    check_tables(tables.back());
  }

  make_folders(folder);
  for (size_t k = 0; k < heads.size(); ++k) write_tables(tables[k], heads[k], dataset);
  write_file(folder / kEvaluationFile, evaluation_file(heads, bad_examples, dataset, global_step));
}

}  // namespace tic
