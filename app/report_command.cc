#include "app/commands.h"
#include "run/flags/help.h"
#include "run/flags/parser.h"
#include "run/options/worker_flags.h"

namespace tic {
namespace {

constexpr std::string_view kReportIntroduction =
    R"(Writes one HTML page about one or several runs: their curves, the flags that differ, and what their
evaluations got wrong. The page needs no other file and no network.

Usage: train_image_classifier report TRAIN_DIR ... --flag=value ...

Examples:
  # One run, into runs/photos/report.html. It may still be training
  train_image_classifier report runs/photos

  # Several, side by side
  train_image_classifier report runs/* --output_file=comparison.html

  # Their scores, for a spreadsheet
  train_image_classifier report runs/* --csv > scores.csv
)";

}  // namespace

Flags report_flags(ReportOptions& options) {
  return {{"Report",
           {{"output_file", path(options.output_file),
             "The page to write. Unset: report.html, in the run's folder, or for several runs in "
             "the current one."},
            {"json", boolean(options.json),
             "Prints a row for each run, and the mean and spread of runs that differ only in their "
             "seed. No page is written without --output_file."},
            {"csv", boolean(options.csv), "Prints the same as one table."}}}};
}

void run_report(const Arguments& arguments) {
  ReportOptions options;
  const Flags flags = report_flags(options);
  if (answered_with_help(arguments, kReportIntroduction, flags)) return;
  refuse_many_workers("report", find_launch());
  const auto [given, train_dirs] = parse_with_operands(arguments, flags);
  given.apply(flags);
  options.train_dirs = train_dirs;
  report(options);
}

}  // namespace tic
