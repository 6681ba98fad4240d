#include "app/report_flags.h"

namespace tic {

Flags report_flags(ReportOptions& options) {
  return {{"Report",
           {{"output_file", path(options.output_file),
             "The page to write. Unset: report.html, in the run's folder, or for several runs in "
             "the current one."}}}};
}

}  // namespace tic
