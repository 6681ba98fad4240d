#pragma once

#include <string>
#include <vector>

namespace tic {

struct ReportOptions {
  std::vector<std::string> train_dirs;  // Not a flag.
  std::string output_file;
  bool json = false;
  bool csv = false;
};

// Writes one HTML page about the runs, and logs where. What a run lacks is said on the page.
// With `json` or `csv` it prints a table, and writes the page only if that has a name.
void report(const ReportOptions& options);

// Writes report.html in the folder. The run is safe by now, so whatever goes wrong is a warning,
// and so is a disk that has not answered within the timeout.
void report_after_training(const std::string& train_dir, double timeout_secs);

}  // namespace tic
