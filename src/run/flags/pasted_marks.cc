#include "run/flags/pasted_marks.h"

#include <algorithm>
#include <initializer_list>

#include "base/error.h"
#include "base/text.h"

namespace tic {
namespace {

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return word.starts_with(mark); });
}

// These characters are allowed in the middle of a word, where they may be part of a file name.
std::string_view problem_in(std::string_view word) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  if (word.ends_with('\r')) {
    return "ends in a carriage return. Save the script with Unix line ends (LF)";
  }
  if (word.starts_with(kNoBreakSpace) || word.ends_with(kNoBreakSpace) ||
      word.find("\u00a0-") != std::string_view::npos) {
    return "holds a no-break space, as text from a web page does. Type a plain space";
  }
  if (starts_with_any(word, {"–", "—", "−"})) return "starts with a long dash. Type two hyphens";
  if (starts_with_any(word, {"“", "”", "„", "‘", "’"})) {
    return "starts with a curly quote. Type straight ones";
  }
  return {};
}

}  // namespace

void refuse_pasted_marks(std::string_view word, std::string_view origin) {
  const std::string_view problem = problem_in(word);
  if (!problem.empty()) fail_usage("{}\"{}\" {}", origin, trim(word), problem);
}

}  // namespace tic
