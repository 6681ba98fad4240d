#include "io/text/csv.h"

#include <algorithm>

#include "base/text.h"

namespace tic {
namespace {

// East Asian editions of Excel also take the full-width signs.
constexpr std::string_view kFormulaSigns[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};

bool looks_like_formula(std::string_view text) {
  return text.starts_with('\t') || text.starts_with('\r') ||
         std::ranges::any_of(kFormulaSigns,
                             [&](auto sign) { return trim(text).starts_with(sign); });
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string field = looks_like_formula(text) ? "\"'" : "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

}  // namespace tic
