#include "app/report_flags.h"

#include <algorithm>
#include <utility>

#include "app/flag_file.h"
#include "base/folders.h"
#include "base/text.h"
#include "training/train_dir_names.h"

namespace tic {
namespace {

// Lines with it are flags that were not set, with what the run chose for them.
constexpr std::string_view kUnsetMark = "# ";

// The last repeat wins, as it does when the file is used.
void add_flag(std::string_view text, bool is_set, std::vector<RecordedFlag>& flags) {
  text.remove_prefix(std::min(text.find_first_not_of('-'), text.size()));
  const size_t equals = text.find('=');
  RecordedFlag flag{std::string(text.substr(0, equals)),
                    equals == std::string::npos ? "true" : std::string(text.substr(equals + 1)),
                    is_set};
  const auto earlier = std::ranges::find(flags, flag.name, &RecordedFlag::name);
  if (earlier == flags.end()) {
    flags.push_back(std::move(flag));
  } else if (is_set) {
    *earlier = std::move(flag);
  }
}

}  // namespace

Flags report_flags(ReportOptions& options) {
  return {{"Report",
           {{"output_file", path(options.output_file),
             "The page to write. Unset: report.html, in the run's folder, or for several runs in "
             "the current one."}}}};
}

std::vector<RecordedFlag> recorded_flags(const fs::path& train_dir) {
  const fs::path file = train_dir / kFlagsFile;
  if (!is_file(file)) return {};
  const std::string contents = read_file(file);
  std::string unset;
  for (const std::string& line : split_lines(contents)) {
    if (line.starts_with(std::string(kUnsetMark) + "--")) unset += line.substr(kUnsetMark.size());
    unset += '\n';
  }

  std::vector<RecordedFlag> flags;
  for (const Argument& argument : parse_flag_file(contents, file.string())) {
    add_flag(argument.text, true, flags);
  }
  for (const Argument& argument : parse_flag_file(unset, file.string())) {
    add_flag(argument.text, false, flags);
  }
  return flags;
}

}  // namespace tic
