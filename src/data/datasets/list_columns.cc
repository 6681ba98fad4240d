#include "data/datasets/list_columns.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/folder_names.h"
#include "data/datasets/listing.h"
#include "data/datasets/number_cells.h"

namespace tic {

// A column of 0 and 1, such as fastai's is_valid.
struct SplitFlag {
  std::string_view title;
  std::string_view if_one;
  std::string_view if_zero;
};

namespace {

using Rows = std::vector<CsvRow>;
using Titles = std::span<const std::string_view>;

constexpr size_t kRowsLookedAt = 100;
constexpr size_t kColumnsTriedAsIds = 20;
constexpr size_t kIdsTried = 20;
constexpr size_t kNumbersOfABox = 4;

// In order of preference, and with no spaces, hyphens or underscores.
constexpr std::string_view kFileTitles[] = {"path",     "filepath",  "imagepath", "file",
                                            "filename", "imagefile", "imagename", "image",
                                            "picture",  "photo"};
constexpr std::string_view kLabelTitles[] = {"label", "labels", "class", "classname", "category"};
// Two of these, such as class_id and label_name, leave the choice open.
constexpr std::string_view kRarerLabelTitles[] = {
    "classid",    "classidx",     "classindex", "classlabel", "classes", "labelid",
    "labelidx",   "labelindex",   "labelname",  "target",     "targets", "tag",
    "categoryid", "categoryname", "categories", "tags"};
constexpr std::string_view kIdTitles[] = {"imageid", "imgid", "img", "id"};
constexpr std::string_view kRowNumberTitles[] = {"id", "index", "unnamed:0"};
constexpr std::string_view kSplitTitles[] = {"split", "partition", "subset",
                                             "phase", "set",       "dataset"};
// Numbers under these may be splits in any order, or folds.
constexpr std::string_view kSureSplitTitles[] = {"split", "partition"};

constexpr SplitFlag kSplitFlags[] = {{"isvalid", "validation", "train"},
                                     {"isval", "validation", "train"},
                                     {"istest", "test", "train"},
                                     {"istrain", "train", "test"},
                                     {"istrainingimage", "train", "test"}};

std::string plain_title(std::string_view cell) {
  std::string lower = to_lower(cell);
  std::erase_if(lower, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
  return lower;
}

std::optional<size_t> column_titled(const CsvRow& row, Titles titles) {
  for (const std::string_view title : titles) {
    const auto found = std::ranges::find(row.cells, title, plain_title);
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

bool has_several_cells(const CsvRow& row) { return row.filled_cells() > 1; }

// The columns whose cells are files' names without their extensions. Labels such as 0 and 1 may
// pass for 0.png and 1.png, but they repeat.
std::vector<size_t> columns_of_ids(const Rows& rows, const ListColumns::AreFiles& are_files) {
  std::vector<size_t> columns;
  for (size_t column = 0; column < kColumnsTriedAsIds; ++column) {
    std::vector<std::string> cells;
    for (const CsvRow& row : rows) {
      if (has_several_cells(row) && !row.cell(column).empty()) cells.emplace_back(row.cell(column));
    }
    if (4 * std::set(cells.begin(), cells.end()).size() <= 3 * cells.size()) continue;
    if (cells.size() > 1) cells.erase(cells.begin());  // It may be a title.
    cells.resize(std::min(cells.size(), kIdsTried));
    if (are_files(cells)) columns.push_back(column);
  }
  return columns;
}

// The last row of words above the first id. An id whose picture is missing still has its digits.
Rows::const_iterator header_above_ids(const Rows& rows, size_t column,
                                      const ListColumns::AreFiles& are_files) {
  auto header = rows.end();
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    if (!has_several_cells(*row)) continue;
    const std::string cell(row->cell(column));
    if (are_files({cell})) break;
    if (cell.find_first_of("0123456789") == std::string::npos) header = row;
  }
  return header;
}

}  // namespace

ListColumns::ListColumns(ListRows& reader, std::string file_name, const std::string& image_key,
                         const std::vector<std::string>& label_keys, const AreFiles& are_files)
    : file_name_(std::move(file_name)) {
  const std::optional<size_t> ids = take_header(reader, image_key, are_files);
  choose_files(image_key);
  if (ids) file_ = *ids;
  choose_splits(label_keys);
}

std::string_view ListColumns::split_meant_by(std::string_view cell) const {
  if (split_flag_ == nullptr) {
    const SplitName name = split_in_name(cell);
    return name.is_bare() ? name.split : "";
  }
  const std::optional<bool> is_one = zero_or_one(cell);
  if (!is_one) return "";
  return *is_one ? split_flag_->if_one : split_flag_->if_zero;
}

std::optional<size_t> ListColumns::take_header(ListRows& reader, const std::string& image_key,
                                               const AreFiles& are_files) {
  const Rows rows = reader.peek(kRowsLookedAt);
  auto header = find_header(rows, image_key);
  auto top = header != rows.end() ? header : std::ranges::find_if(rows, lists_a_picture);
  std::vector<size_t> ids;
  if (top == rows.end()) ids = columns_of_ids(rows, are_files);
  if (!ids.empty()) {
    header = header_above_ids(rows, ids.front(), are_files);
    top = header != rows.end() ? header : std::ranges::find_if(rows, has_several_cells);
  }
  if (top == rows.end()) {
    for (size_t k = 0; k <= rows.size(); ++k) reader.next();  // It may have a flaw to report.
    fail(
        "{}, line {}: this is no list of pictures and labels. It needs a column of files such as "
        "cat.jpg, and a column of labels, under a header such as: file,label",
        file_name_, rows.empty() ? 1 : rows.front().line);
  }
  const bool has_header = header != rows.end();
  header_ = has_header ? *top : CsvRow{.line = top->line};
  width_ = top->cells.size();
  first_rows_.assign(has_header ? top + 1 : top, rows.end());
  for (size_t k = first_rows_.size(); k < rows.size(); ++k) reader.next();

  if (ids.empty() || !image_key.empty()) return std::nullopt;
  const std::optional<size_t> titled = column_titled(header_, kIdTitles);
  if (titled && std::ranges::count(ids, *titled) > 0) return titled;
  if (ids.size() == 1) return ids.front();
  refuse(fmt::format("both {} and {} could name the pictures", name_of(ids[0]), name_of(ids[1])),
         "Name the right one with --image_key");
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

void ListColumns::choose_splits(const std::vector<std::string>& label_keys) {
  CsvRow titles = header_;
  for (const std::string& key : label_keys) {
    if (key.empty() || titles.cells.empty()) continue;
    for (const size_t column : named_by(key)) titles.cells[column].clear();
  }

  const std::optional<size_t> named = column_titled(titles, kSplitTitles);
  const auto names_a_split = [&](const CsvRow& row) {
    return split_in_name(row.cell(*named)).is_bare();
  };
  if (named && std::ranges::any_of(first_rows_, names_a_split)) {
    split_ = named;
    return;
  }
  for (const SplitFlag& flag : kSplitFlags) {
    split_ = column_titled(titles, {&flag.title, 1});
    if (!split_) continue;
    split_flag_ = &flag;
    return;
  }

  const std::optional<size_t> numbered = column_titled(titles, kSureSplitTitles);
  const auto is_a_number = [](auto cell) { return parse_number<double>(cell).has_value(); };
  if (!numbered || first_rows_.empty() || !holds_only(*numbered, is_a_number)) return;
  refuse(fmt::format("the numbers under {} do not say which rows are for training",
                     name_of(*numbered)),
         "Write train, validation or test there, or rename the column to train on all the rows");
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

// Notes and totals, which name no picture, do not count.
bool ListColumns::holds_only(size_t column,
                             const std::function<bool(std::string_view)>& is_of_kind) const {
  return std::ranges::all_of(first_rows_, [&](const CsvRow& row) {
    const bool is_a_note = files_have_extensions_ && !has_picture_extension(row.cell(file_));
    return is_a_note || !has_several_cells(row) || is_of_kind(row.cell(column));
  });
}

std::vector<size_t> ListColumns::named_by(const std::string& key) const {
  std::vector<size_t> columns;
  const bool is_one_name = find(key) || split_list(key).empty();
  for (const std::string& name : is_one_name ? std::vector{key} : split_list(key)) {
    const std::optional<size_t> column = find(name);
    if (!column || column == file_) {
      refuse("there is no column of labels called " + name,
             "Name the right one with --label_key, or as the head's label in a model file");
    }
    columns.push_back(*column);
  }
  return columns;
}

// Empty if the choice is open.
std::vector<size_t> ListColumns::clear_among(const std::vector<size_t>& candidates,
                                             bool wants_tags) const {
  if (candidates.size() == 1) return candidates;
  std::vector<size_t> binary;
  std::vector<size_t> titled;
  for (const size_t column : candidates) {
    if (holds_only(column, [](auto cell) { return zero_or_one(cell).has_value(); }))
      binary.push_back(column);
    if (std::ranges::count(kRarerLabelTitles, plain_title(header_.cell(column))) > 0)
      titled.push_back(column);
  }
  // Among columns of 0 and 1, `target` may be one class of many.
  if (titled.size() == 1 && (binary.size() < 2 || std::ranges::count(binary, titled[0]) == 0))
    return titled;
  const bool has_only_classes = binary.size() == candidates.size() && titled.empty();
  if (binary.size() > 1 && (has_only_classes || wants_tags)) {
    std::ranges::sort(binary);
    return binary;
  }

  // With no header, a name and then a box around the object.
  const auto holds_numbers = [&](size_t column) {
    return holds_only(column, [](auto cell) { return parse_number<double>(cell).has_value(); });
  };
  const bool has_a_box = header_.cells.empty() && candidates.size() == 1 + kNumbersOfABox &&
                         !holds_numbers(candidates.front()) &&
                         std::all_of(candidates.begin() + 1, candidates.end(), holds_numbers);
  return has_a_box ? std::vector{candidates.front()} : std::vector<size_t>();
}

std::vector<size_t> ListColumns::labels(const std::string& key,
                                        const std::vector<std::string>& all_keys,
                                        bool wants_tags) const {
  if (!key.empty()) return named_by(key);
  if (const std::optional<size_t> column = named_as_a_label()) return {*column};
  const std::vector<size_t> possible = possible_labels();
  if (possible.empty()) refuse("no column holds labels", "Add one");

  std::vector<size_t> candidates = possible;
  for (const std::string& other : all_keys) {
    if (other.empty()) continue;
    for (const size_t column : named_by(other)) std::erase(candidates, column);
  }
  if (const auto numbers = column_titled(header_, kRowNumberTitles); numbers && *numbers < file_) {
    std::erase(candidates, *numbers);
  }
  if (candidates.empty()) return {possible.front()};
  if (std::vector<size_t> clear = clear_among(candidates, wants_tags); !clear.empty()) return clear;
  std::vector<std::string> names;
  std::ranges::transform(candidates, std::back_inserter(names),
                         [&](size_t column) { return name_of(column); });
  refuse("no column is called label, and these could hold the labels: " + list_briefly(names),
         "Name the right one with --label_key, or list those of 0 and 1, as in --label_key=a,b,c");
}

size_t ListColumns::likeliest_label(const std::string& key) const {
  if (!key.empty()) return named_by(key).front();
  if (const std::optional<size_t> column = named_as_a_label()) return *column;
  const std::vector<size_t> possible = possible_labels();
  const std::vector<size_t> clear = clear_among(possible, /*wants_tags=*/false);
  if (clear.size() == 1) return clear.front();
  return possible.empty() ? width_ : possible.front();
}

std::vector<std::string> ListColumns::class_names(const std::vector<size_t>& columns) const {
  std::vector<std::string> names;
  for (const size_t column : columns) {
    const std::string_view title = header_.cell(column);
    names.push_back(title.empty() ? std::to_string(names.size()) : std::string(title));
  }
  return names;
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
