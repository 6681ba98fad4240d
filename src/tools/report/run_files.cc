#include "tools/report/run_files.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "run/train_dir/best_score.h"
#include "run/train_dir/metrics_file.h"
#include "run/train_dir/train_dir_names.h"
#include "tasks/task.h"

namespace tic {
namespace {

History read_history(const fs::path& file, std::vector<std::string>& problems) {
  if (!is_file(file)) return {};
  History history = parse_history(read_file(file));
  if (history.unreadable_lines > 0) {
    problems.push_back(fmt::format("{}: left out {} that could not be read", file.string(),
                                   count_of(history.unreadable_lines, "cut-off or damaged line")));
  }
  return history;
}

std::vector<fs::path> evaluation_files_newest_first(const fs::path& train_dir) {
  std::vector<fs::path> files;
  for (const fs::path& folder :
       {fs::path(kEvalFolder), fs::path(kBestFolder) / kEvalFolder, fs::path()}) {
    const fs::path file = train_dir / folder / kEvaluationFile;
    if (is_file(file)) files.push_back(file);
  }
  std::ranges::stable_sort(files, std::greater(), [](const fs::path& file) {
    std::error_code if_gone;
    return fs::last_write_time(file, if_gone);
  });
  return files;
}

std::string read_json_text(const fs::path& file, std::string_view command) {
  std::string text = read_file(file);
  if (!nlohmann::json::accept(text))
    fail("{} is damaged. Run {} again to replace it", file.string(), command);
  return text;
}

}  // namespace

RunFiles read_run_files(const fs::path& train_dir, const ReadFlags& read_flags) {
  RunFiles run{.folder = train_dir};
  const auto attempt = [&](const auto& read) {
    try {
      read();
    } catch (const Error& error) {
      run.problems.emplace_back(error.what());
    }
  };
  attempt([&] { run.flags = read_flags(train_dir); });
  attempt([&] { run.training = read_history(train_dir / kMetricsFile, run.problems); });
  attempt([&] { run.validation = read_history(train_dir / kValidationFile, run.problems); });
  attempt([&] { run.best = read_best_score(train_dir); });
  for (const fs::path& file : evaluation_files_newest_first(train_dir)) {
    if (!run.evaluation)
      attempt([&] { run.evaluation = {file.parent_path(), read_json_text(file, "eval")}; });
  }
  if (const fs::path file = train_dir / kCrossValidationFile; is_file(file)) {
    attempt([&] { run.cross_validation = read_json_text(file, "cross_validate"); });
  }
  return run;
}

}  // namespace tic
