#include "tasks/eval_files.h"

#include <algorithm>

#include "base/output_files.h"
#include "tasks/task.h"

namespace tic {
namespace {

constexpr std::string_view kOtherEvalDir = "Give `eval` another --eval_dir";

bool is_eval_table(std::string_view start) {
  constexpr std::string_view kStarts[] = {
      kPerClassHeader, kMatrixStart,          kPairsHeader,       kPredictionsHeader,
      kPerTagHeader,   kTagPredictionsHeader, kPerBoxClassHeader, kDetectionsHeader};
  return std::ranges::any_of(kStarts,
                             [&](std::string_view ours) { return start.starts_with(ours); });
}

bool is_evaluation_file(std::string_view start) {
  return start.starts_with(R"({"global_step":)") &&
         start.find(R"(,"examples_in_split":)") != std::string_view::npos;
}

// The first head's have no `head` in their names, as with labels.txt.
fs::path table_file(const fs::path& folder, std::string_view table, const std::string& head) {
  return folder / fmt::format("{}{}{}.csv", table, head.empty() ? "" : ".", head);
}

void check_tables(const fs::path& folder, const std::string& head) {
  for (const std::string_view table : kEvalTables) {
    require_replaceable(table_file(folder, table, head), is_eval_table, kOtherEvalDir);
  }
}

}  // namespace

std::string ratio_cell(std::optional<double> ratio) {
  return ratio ? fmt::format("{:.6g}", *ratio) : "";
}

void check_eval_files(const fs::path& folder) {
  require_replaceable(folder / kEvaluationFile, is_evaluation_file, kOtherEvalDir);
  check_tables(folder, /*head=*/"");
}

void write_eval_files(const fs::path& folder, const std::vector<HeadTables>& heads,
                      const std::string& evaluation) {
  check_eval_files(folder);
  for (size_t k = 1; k < heads.size(); ++k) check_tables(folder, heads[k].head);

  make_folders(folder);
  for (size_t k = 0; k < heads.size(); ++k) {
    for (const std::string_view table : kEvalTables) {
      const fs::path file = table_file(folder, table, k == 0 ? "" : heads[k].head);
      if (heads[k].tables.contains(table)) {
        write_file(file, heads[k].tables.at(table));
      } else {
        std::error_code if_absent;
        fs::remove(file, if_absent);  // Left by an earlier evaluation.
      }
    }
  }
  write_file(folder / kEvaluationFile, evaluation);
}

}  // namespace tic
