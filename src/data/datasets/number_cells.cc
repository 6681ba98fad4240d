#include "data/datasets/number_cells.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/text.h"
#include "io/text/labels.h"

namespace tic {
namespace {

constexpr size_t kMaxIdLength = 32;

// Removes the digits that the text starts with, and returns them.
std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// Spreadsheets and pandas also write 3 as 3.0, 3,00 or 3.00E+00. But 3,000 may be three thousand,
// and 3E1 a name.
bool is_written_as_an_id(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (take_digits(text).empty()) return false;
  std::string_view decimals;
  if (text.starts_with('.') || text.starts_with(',')) {
    text.remove_prefix(1);
    decimals = take_digits(text);
  }
  if (text.empty()) return decimals.empty() || decimals == "0" || decimals == "00";
  if (!text.starts_with("e+") && !text.starts_with("E+")) return false;
  text.remove_prefix(2);
  return !take_digits(text).empty() && text.empty();
}

}  // namespace

std::optional<int64_t> as_class_id(std::string_view value) {
  if (value.size() > kMaxIdLength || !is_written_as_an_id(value)) return std::nullopt;
  std::string text(value);
  std::ranges::replace(text, ',', '.');
  const double id = parse_number<double>(text).value_or(kMaxClasses);
  if (id >= kMaxClasses || id != std::floor(id)) return std::nullopt;
  return static_cast<int64_t>(id);
}

bool is_class_id(std::string_view value) { return as_class_id(value).has_value(); }

std::optional<bool> zero_or_one(std::string_view cell) {
  if (cell == "0" || cell == "1") return cell == "1";
  std::string text = to_lower(cell);
  if (text == "false" || text == "true") return text == "true";
  std::ranges::replace(text, ',', '.');
  const std::optional<double> number = parse_number<double>(text);
  return number == 0 || number == 1 ? std::optional(number == 1) : std::nullopt;
}

}  // namespace tic
