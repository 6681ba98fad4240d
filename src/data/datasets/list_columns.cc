#include "data/datasets/list_columns.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/listing.h"
#include "data/datasets/splits.h"

namespace tic {
namespace {

using Rows = std::vector<CsvRow>;
using Titles = std::span<const std::string_view>;

constexpr size_t kRowsLookedAt = 100;

// In order of preference, and with no spaces, hyphens or underscores.
constexpr std::string_view kFileTitles[] = {"path",     "filepath",  "imagepath", "file",
                                            "filename", "imagefile", "imagename", "image",
                                            "picture",  "photo"};
constexpr std::string_view kLabelTitles[] = {"label", "labels", "class", "classname", "category"};
constexpr std::string_view kRowNumberTitles[] = {"id", "index", "unnamed:0"};
constexpr std::string_view kSplitTitles[] = {"split", "subset", "set", "dataset"};

std::optional<size_t> column_titled(const CsvRow& row, Titles titles) {
  const auto plain = [](const std::string& cell) {
    std::string lower = to_lower(cell);
    std::erase_if(lower,
                  [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
    return lower;
  };
  for (const std::string_view title : titles) {
    const auto found = std::ranges::find(row.cells, title, plain);
    if (found != row.cells.end()) return found - row.cells.begin();
  }
  return std::nullopt;
}

std::optional<size_t> column_of_picture(const CsvRow& row) {
  const auto found = std::ranges::find_if(row.cells, has_picture_extension);
  return found != row.cells.end() ? std::optional<size_t>(found - row.cells.begin()) : std::nullopt;
}

bool lists_a_picture(const CsvRow& row) {
  return row.filled_cells() > 1 && column_of_picture(row).has_value();
}

// A title above the table fills one cell, and a header several. Of such rows before the first
// picture, one that calls a column "file" or the like is surest, and otherwise the last.
Rows::const_iterator find_header(const Rows& rows, const std::string& image_key) {
  const auto first_picture = std::ranges::find_if(rows, lists_a_picture);
  const auto is_the_key = [&](const auto& cell) { return to_lower(cell) == to_lower(image_key); };
  auto titled = rows.end();
  auto last = rows.end();
  for (auto row = rows.begin(); row != first_picture; ++row) {
    if (row->filled_cells() < 2) continue;
    last = row;
    if (!image_key.empty() && std::ranges::any_of(row->cells, is_the_key)) return row;
    if (column_titled(*row, kFileTitles)) titled = row;
  }
  return titled != rows.end() || first_picture == rows.end() ? titled : last;
}

}  // namespace

ListColumns::ListColumns(CsvReader& reader, std::string file_name, const std::string& image_key)
    : file_name_(std::move(file_name)) {
  take_header(reader, image_key);
  choose_files(image_key);
  const std::optional<size_t> split = column_titled(header_, kSplitTitles);
  const auto names_a_split = [&](const CsvRow& row) {
    return !split_called(row.cell(*split)).empty();
  };
  if (split && std::ranges::any_of(first_rows_, names_a_split)) split_ = split;
}

void ListColumns::take_header(CsvReader& reader, const std::string& image_key) {
  const Rows rows = reader.peek(kRowsLookedAt);
  const auto header = find_header(rows, image_key);
  const bool has_header = header != rows.end();
  const auto top = has_header ? header : std::ranges::find_if(rows, lists_a_picture);
  if (top == rows.end()) {
    for (size_t k = 0; k <= rows.size(); ++k) reader.next();  // It may have a flaw to report.
    fail(
        "{}, line {}: this is no list of pictures and labels. It needs a column of files such as "
        "cat.jpg, and a column of labels, under a header such as: file,label",
        file_name_, rows.empty() ? 1 : rows.front().line);
  }
  header_ = has_header ? *top : CsvRow{.line = top->line};
  width_ = top->cells.size();
  first_rows_.assign(has_header ? top + 1 : top, rows.end());
  for (size_t k = first_rows_.size(); k < rows.size(); ++k) reader.next();
}

void ListColumns::choose_files(const std::string& image_key) {
  const std::optional<size_t> named =
      image_key.empty() ? column_titled(header_, kFileTitles) : find(image_key);
  if (!image_key.empty() && !named) refuse("there is no column " + image_key, "Check --image_key");
  file_ = named.value_or(0);

  const auto row = std::ranges::find_if(first_rows_, lists_a_picture);
  if (row == first_rows_.end()) return;
  if (image_key.empty() && !has_picture_extension(row->cell(file_))) {
    file_ = *column_of_picture(*row);
  }
  files_have_extensions_ = has_picture_extension(row->cell(file_));
}

std::optional<size_t> ListColumns::find(const std::string& key) const {
  std::optional<size_t> found;
  for (size_t column = 0; column < header_.cells.size(); ++column) {
    if (to_lower(header_.cells[column]) != to_lower(key)) continue;
    if (found) refuse("two columns are called " + key, "Rename one");
    found = column;
  }
  const size_t number = parse_number<size_t>(key).value_or(0);
  return found || number < 1 || number > width_ ? found : number - 1;
}

std::optional<size_t> ListColumns::named_as_a_label() const {
  const std::optional<size_t> column = column_titled(header_, kLabelTitles);
  return column && column != file_ ? find(header_.cells[*column]) : std::nullopt;
}

// Those after the files come first, as those before are often the rows' numbers.
std::vector<size_t> ListColumns::possible_labels() const {
  std::vector<size_t> columns;
  for (size_t step = 1; step < width_; ++step) {
    const size_t column = (file_ + step) % width_;
    const auto fills_it = [&](const CsvRow& row) { return !row.cell(column).empty(); };
    const bool is_used =
        header_.cells.empty() ? std::ranges::any_of(first_rows_, fills_it) : fills_it(header_);
    if (is_used && column != split_) columns.push_back(column);
  }
  return columns;
}

size_t ListColumns::label(const std::string& key) const {
  if (key.empty()) {
    if (const std::optional<size_t> column = named_as_a_label()) return *column;
    const std::vector<size_t> columns = possible_labels();
    if (columns.empty()) refuse("no column holds labels", "Add one");
    return columns.front();
  }
  const std::optional<size_t> column = find(key);
  if (!column || column == file_) {
    refuse("there is no column of labels called " + key,
           "Name the right one with --label_key, or as the head's label in a model file");
  }
  return *column;
}

void ListColumns::require_clear_label(const std::vector<std::string>& keys) const {
  if (std::ranges::count(keys, "") == 0 || named_as_a_label()) return;
  std::vector<size_t> others = possible_labels();
  for (const std::string& key : keys) std::erase(others, label(key));
  if (const auto numbers = column_titled(header_, kRowNumberTitles); numbers && *numbers < file_) {
    std::erase(others, *numbers);
  }
  if (others.empty()) return;
  refuse("no column is called label, and several could hold the labels",
         "Name the right one with --label_key");
}

std::string ListColumns::name_of(size_t column) const {
  const std::string_view title = header_.cell(column);
  return title.empty() ? fmt::format("column {}", column + 1) : std::string(title);
}

void ListColumns::refuse(const std::string& problem, const std::string& cure) const {
  std::vector<std::string> titles = header_.cells;
  std::erase(titles, "");
  fail("{}, line {}: {}. {}. {}", file_name_, header_.line, problem,
       titles.empty()
           ? fmt::format("With no header, the columns go by their numbers, 1 to {}", width_)
           : "The columns are: " + list_briefly(titles),
       cure);
}

}  // namespace tic
