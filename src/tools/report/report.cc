#include "tools/report/report.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/output_files.h"
#include "base/text.h"
#include "run/options/shared_flags.h"
#include "run/train_dir/run_record.h"
#include "run/train_dir/train_dir_names.h"
#include "tools/report/page.h"
#include "tools/report/table.h"

namespace tic {
namespace {

// runs/* may well match files too, such as an earlier report.
std::vector<fs::path> folders_among(const std::vector<std::string>& paths) {
  std::vector<fs::path> folders;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    if (is_folder(path)) {
      // A run that is named twice would count twice in its group's mean.
      if (seen.insert(fs::canonical(path)).second) folders.emplace_back(path);
    } else if (is_file(path)) {
      log_warning("Passing over {}, which is a file and not a run's folder", path);
    } else {
      fail("{} does not exist, or cannot be reached. Give the --train_dir of a run", path);
    }
  }
  if (folders.empty()) fail_usage("no run was given. Write: report TRAIN_DIR ...");
  return folders;
}

fs::path output_file_for(const ReportOptions& options, const std::vector<fs::path>& folders) {
  if (options.output_file.empty()) {
    return folders.size() == 1 ? folders.front() / kReportFile : kReportFile;
  }
  if (is_folder(options.output_file) || options.output_file.ends_with('/')) {
    return fs::path(options.output_file) / kReportFile;
  }
  return options.output_file;
}

std::vector<RecordedFlag> recorded_flags(const fs::path& train_dir) {
  const std::optional<RunRecord> record = record_in(train_dir);
  if (!record) return {};
  TrainOptions unused;
  std::vector<RecordedFlag> flags;
  for (const FlagGroup& group : train_flags(unused)) {
    for (const Flag& flag : group.flags) {
      if (!flag.binding.get) continue;
      flags.push_back({flag.name, record->value_of(flag.name), record->set.has(flag.name)});
    }
  }
  return flags;
}

void warn_of_problems(const RunFiles& run) {
  for (const std::string& problem : run.problems) log_warning("{}", problem);
  if (run.flags.empty() && run.training.curves.empty() && !run.evaluation) {
    log_warning("Nothing in {} describes a run. It holds {}. Give each run's own --train_dir",
                run.folder.string(), describe_contents(run.folder));
  }
}

}  // namespace

void report(const ReportOptions& options) {
  if (options.json && options.csv) fail_usage("--json and --csv are both given. Choose one");
  const std::vector<fs::path> folders = folders_among(options.train_dirs);
  std::vector<RunFiles> runs;
  for (const fs::path& folder : folders) {
    runs.push_back(read_run_files(folder, recorded_flags));
    warn_of_problems(runs.back());
  }
  if (options.json) print_result(report_json(runs));
  if (options.csv) print_data(report_csv(runs));
  if ((options.json || options.csv) && options.output_file.empty()) return;

  const fs::path file = output_file_for(options, folders);
  require_replaceable(file, is_report_page, "Give `report` another --output_file");
  if (file.has_parent_path()) make_folders(file.parent_path());
  write_file(file, report_page(runs));
  log_info("The report is in {}", file.string());
}

void report_after_training(const std::string& train_dir, double timeout_secs) {
  std::packaged_task<void()> task([=] { report({.train_dirs = {train_dir}}); });
  std::future<void> written = task.get_future();
  std::thread writer(std::move(task));
  try {
    if (written.wait_for(std::chrono::duration<double>(timeout_secs)) !=
        std::future_status::ready) {
      writer.detach();
      fail("{} has not answered for {}", train_dir, format_duration(timeout_secs));
    }
    writer.join();
    written.get();
  } catch (const std::exception& error) {
    log_warning("The run is saved, but has no new report: {}. To write it later: report {}",
                error.what(), shell_quoted(train_dir));
  }
}

}  // namespace tic
