#include "io/text/csv_reader.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

using Lines = std::vector<std::string>;

constexpr int64_t kMaxCsvBytes = int64_t{1} << 30;
constexpr int64_t kMaxLines = 20'000'000;  // ImageNet-21k has 14 million pictures.
constexpr size_t kMaxColumns = 16'384;     // As in Excel.
constexpr size_t kRowsToSniff = 200;

// In order of preference on a tie: separators that are rarer in text come first.
constexpr std::string_view kSeparators = "\t;,|";
constexpr size_t kNotFound = std::string_view::npos;

// Cells that were pasted from web pages bring no-break spaces with them.
std::string without_spaces(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  for (size_t before = kNotFound; before != cell.size();) {
    before = cell.size();
    cell = trim(cell);
    if (cell.starts_with(kNoBreakSpace)) cell.remove_prefix(kNoBreakSpace.size());
    if (cell.ends_with(kNoBreakSpace)) cell.remove_suffix(kNoBreakSpace.size());
  }
  return std::string(cell);
}

// Walks through lines, as RFC 4180 says. A quote within a cell is an ordinary character.
// libcsv is no substitute: after `"Big" rose` it either stops, or joins the next rows to the cell.
struct Cursor {
  const std::string& file_name;
  const Lines& lines;
  size_t next_line;
  char separator;
  std::string_view rest;  // Of the line in hand.

  std::optional<CsvRow> take_row() {
    while (next_line < lines.size()) {
      rest = lines[next_line++];
      CsvRow row{.line = static_cast<int64_t>(next_line)};
      row.cells.push_back(take_cell());
      while (!rest.empty()) {
        if (row.cells.size() == kMaxColumns) {
          fail("{}, line {}: the row has more than {} cells, which is the limit", file_name,
               row.line, with_commas(kMaxColumns));
        }
        rest.remove_prefix(1);
        row.cells.push_back(take_cell());
      }
      if (row.filled_cells() > 0) return row;
    }
    return std::nullopt;
  }

  // Stops before the separator.
  std::string take_cell() {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    std::string cell = rest.starts_with('"') ? take_quoted() : "";
    const std::string_view plain = rest.substr(0, rest.find(separator));
    rest.remove_prefix(plain.size());
    return without_spaces(cell.append(plain));
  }

  std::string take_quoted() {
    const size_t first_line = next_line;
    std::string text;
    while (rest.starts_with('"')) {
      rest.remove_prefix(1);
      while (rest.find('"') == kNotFound) {
        if (next_line == lines.size()) {
          fail("{}, line {}: a quote opens here and is never closed. Close or remove it", file_name,
               first_line);
        }
        text.append(std::exchange(rest, lines[next_line++])).push_back('\n');
      }
      const size_t end = rest.find('"');
      text += rest.substr(0, end);
      rest.remove_prefix(end + 1);
      if (rest.starts_with('"')) text += '"';
    }
    return text;
  }
};

// How many rows have the commonest number of cells, among those that have several.
int rows_of_one_width(const std::vector<CsvRow>& rows) {
  std::map<size_t, int> rows_by_width;
  int most = 0;
  for (const CsvRow& row : rows) {
    if (row.cells.size() > 1) most = std::max(most, ++rows_by_width[row.cells.size()]);
  }
  return most;
}

}  // namespace

Lines read_table_lines(const fs::path& path, bool is_our_output) {
  const InputFile file(path);
  if (file.size() > kMaxCsvBytes) {
    fail("{} has {}, but a table may have at most {}. Check that it is the right file",
         path.string(), format_bytes(file.size()), format_bytes(kMaxCsvBytes));
  }
  std::string contents = file.read(0, file.size());
  if (contents.starts_with("PK\3\4") || contents.starts_with("\xD0\xCF\x11\xE0")) {
    fail("{} is a workbook or an archive, and not text. Save the sheet as CSV", path.string());
  }
  if (std::max(std::ranges::count(contents, '\n'), std::ranges::count(contents, '\r')) >
      kMaxLines) {
    fail("{} has more than {} lines, which is the limit", path.string(), with_commas(kMaxLines));
  }
  contents = is_our_output ? decode_if_marked(contents) : decode_text(contents, path.string());
  return split_lines(contents);
}

int64_t CsvRow::filled_cells() const {
  return std::ranges::count_if(cells, [](const std::string& cell) { return !cell.empty(); });
}

CsvReader::CsvReader(const fs::path& file, bool is_our_output)
    : CsvReader(file, read_table_lines(file, is_our_output)) {}

CsvReader::CsvReader(const fs::path& file, Lines lines)
    : file_name_(file), lines_(std::move(lines)) {
  choose_separator();
}

void CsvReader::choose_separator() {
  constexpr std::string_view kExcelsHint = "sep=";
  if (!lines_.empty() && lines_[0].size() == kExcelsHint.size() + 1 &&
      lines_[0].starts_with(kExcelsHint)) {
    separator_ = lines_[next_line_++].back();
    return;
  }
  char best = ',';
  int most_rows = 0;
  for (const char candidate : kSeparators) {
    separator_ = candidate;
    const int rows = rows_of_one_width(peek(kRowsToSniff));
    if (rows <= most_rows) continue;
    most_rows = rows;
    best = candidate;
  }
  separator_ = best;
}

std::optional<CsvRow> CsvReader::next() {
  Cursor cursor{file_name_, lines_, next_line_, separator_};
  std::optional<CsvRow> row = cursor.take_row();
  next_line_ = cursor.next_line;
  return row;
}

std::vector<CsvRow> CsvReader::peek(size_t count) const {
  Cursor cursor{file_name_, lines_, next_line_, separator_};
  return rows_before_a_flaw(count, [&] { return cursor.take_row(); });
}

std::vector<CsvRow> rows_before_a_flaw(size_t count,
                                       const std::function<std::optional<CsvRow>()>& take_row) {
  std::vector<CsvRow> rows;
  try {
    while (rows.size() < count) {
      std::optional<CsvRow> row = take_row();
      if (!row) break;
      rows.push_back(std::move(*row));
    }
  } catch (const Error&) {
    return rows;
  }
  return rows;
}

}  // namespace tic
