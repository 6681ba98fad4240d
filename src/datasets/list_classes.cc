#include "datasets/list_classes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <regex>
#include <set>

#include "base/log.h"
#include "base/text.h"
#include "datasets/classes.h"
#include "formats/labels.h"

namespace tic {
namespace {

using Strings = std::vector<std::string>;

constexpr size_t kLongestId = 32;

// Spreadsheets and pandas also write 3 as 3.0, 3,00 or 3.00E+00. But 3,000 may be three thousand,
// and 3E1 a name.
std::optional<int64_t> as_id(std::string_view value) {
  static const std::regex number(R"(\+?\d+([.,]0{0,2}|([.,]\d+)?[eE]\+\d+)?)");
  std::string text(value);
  if (text.size() > kLongestId || !std::regex_match(text, number)) return std::nullopt;
  std::ranges::replace(text, ',', '.');
  const double id = parse_number<double>(text).value_or(kMaxClasses);
  if (id >= kMaxClasses || id != std::floor(id)) return std::nullopt;
  return static_cast<int64_t>(id);
}

// The same for names that differ only in case, spaces, a last full stop, or in whether an accent
// is part of its letter or follows it, as on macOS.
std::string outline_of(const std::string& name) {
  static const std::regex accented_letter("(\xC3|\xC4|\xC5|[a-z]\xCC).");
  static const std::regex slips(R"([\s_]|\.$)");
  const std::string lower = to_lower(name);
  return std::regex_replace(std::regex_replace(lower, accented_letter, "?"), slips, "");
}

Strings sorted_values(const std::vector<FileList>& lists, size_t head) {
  std::set<std::string> values;
  for (const FileList& list : lists) {
    values.insert(list.labels[head].values.begin(), list.labels[head].values.end());
  }
  return {values.begin(), values.end()};
}

// Hand-typed columns have slips, each of which would become a class in silence.
void warn_of_slips(const Strings& values, const LabelColumn& column, const fs::path& file) {
  const auto is_no_id = [](const std::string& value) { return !as_id(value); };
  if (2 * std::ranges::count_if(values, is_no_id) < std::ssize(values)) {
    log_warning(
        "{}: \"{}\" under {} is no class number, so all the labels there are taken as names",
        file.string(), *std::ranges::find_if(values, is_no_id), column.name);
  }
  std::map<std::string, std::string> by_outline;
  for (const std::string& value : values) {
    const auto [other, is_new] = by_outline.emplace(outline_of(value), value);
    if (is_new) continue;
    return log_warning(
        R"({}: "{}" and "{}" under {} are two classes. If they are one, spell them alike)",
        file.string(), other->second, value, column.name);
  }
}

Classes classes_of_ids(const Strings& values, const std::optional<Strings>& names, int offset) {
  LabelRange range;
  for (const std::string& value : values) range.add(*as_id(value));
  return names ? named_classes(*names, offset, [&] { return range; })
               : counted_classes(range, offset);
}

}  // namespace

ListClasses classes_in_lists(const std::vector<FileList>& lists, const FileList& chosen,
                             const std::vector<int32_t>& rows, size_t head,
                             const DatasetOptions& options) {
  const LabelColumn& column = chosen.labels[head];
  const Strings values = sorted_values(lists, head);
  const bool are_ids =
      std::ranges::all_of(values, [](auto& value) { return as_id(value).has_value(); });
  const int offset = column.is_own ? options.labels_offset : 0;
  const fs::path folder = chosen.file.parent_path();

  std::optional<Strings> stated =
      are_ids && column.is_own ? read_class_names(folder) : std::nullopt;
  if (are_ids && !stated) stated = read_names_for_key(folder, column.name);
  if (!are_ids) warn_of_slips(values, column, chosen.file);
  const Classes classes = are_ids ? classes_of_ids(values, stated, offset)
                                  : Classes(values, ClassSource::kData, offset);

  std::vector<int64_t> stored_labels;
  stored_labels.reserve(column.values.size());
  for (const std::string& value : column.values) {
    stored_labels.push_back(are_ids ? *as_id(value)
                                    : std::ranges::lower_bound(values, value) - values.begin());
  }
  LabelRange range;
  for (const int64_t stored : stored_labels) range.add(stored);

  ListClasses result{classes.names()};
  for (const int32_t row : rows) {
    const int64_t stored = stored_labels[column.of_row[row]];
    if (!classes.contains(stored)) {
      classes.refuse(stored, with_stored_name(chosen.location(row), column.name), range);
    }
    result.of_row.push_back(classes.label(stored));
  }
  return result;
}

}  // namespace tic
