#include "data/datasets/list_reader.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "data/datasets/list_columns.h"
#include "data/datasets/list_paths.h"
#include "data/datasets/list_pictures.h"
#include "data/datasets/list_rows.h"
#include "data/datasets/listing.h"
#include "data/datasets/number_cells.h"
#include "io/text/labels.h"

namespace tic {
namespace {

constexpr size_t kMaxCellLength = 4096;  // Linux takes no longer path.
constexpr std::string_view kSpreadsheetErrors[] = {"#N/A",    "#REF!", "#VALUE!", "#NAME?",
                                                   "#DIV/0!", "#NUM!", "#NULL!"};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::vector<std::string> first_files(const ListRows& reader, const ListColumns& columns) {
  std::vector<std::string> cells;
  for (const CsvRow& row : reader.peek(kFilesLookedFor)) {
    cells.emplace_back(row.cell(columns.file()).substr(0, kMaxCellLength));
  }
  return cells;
}

class ListBuilder {
 public:
  ListBuilder(const fs::path& file, const DatasetOptions& options)
      : list_{.file = file},
        reader_(file),
        paths_(file),
        columns_(reader_, file, options.image_key, label_keys(options),
                 [&](const std::vector<std::string>& cells) {
                   return paths_.locate(cells).are_most_found;
                 }),
        start_(paths_.locate(first_files(reader_, columns_)).start) {
    if (columns_.has_split_flag()) list_.split_flag = columns_.name_of(*columns_.split());
    const std::vector<std::string> keys = label_keys(options);
    for (size_t head = 0; head < keys.size(); ++head) {
      const std::vector<size_t> columns =
          columns_.labels(keys[head], keys, multi_label_of(options, head) == true);
      LabelColumn labels{
          .name = columns_.name_of(columns.front()),
          .is_own = keys[head] == options.label_key ||
                    columns == std::vector{columns_.likeliest_label(options.label_key)},
          .has_class_columns = columns.size() > 1};
      if (labels.has_class_columns) {
        labels.name += " to " + columns_.name_of(columns.back());
        labels.values = columns_.class_names(columns);
      }
      label_indexes_.push_back({columns});
      list_.labels.push_back(std::move(labels));
    }
  }

  FileList read() && {
    std::vector<std::string> skipped_lines;
    while (const std::optional<CsvRow> row = reader_.next()) {
      mark_progress();
      if (names_a_picture(*row)) {
        add(*row);
      } else {
        skipped_lines.push_back(std::to_string(row->line));
      }
    }
    if (!skipped_lines.empty()) {
      log_warning("{}: no picture is named on {} {}, which {} left out", list_.file.string(),
                  skipped_lines.size() == 1 ? "line" : "lines", list_briefly(skipped_lines),
                  skipped_lines.size() == 1 ? "is" : "are");
    }
    find_listed_pictures(list_, paths_);
    return std::move(list_);
  }

 private:
  struct LabelIndex {
    std::vector<size_t> columns;
    std::map<std::string, int32_t, std::less<>> index_of_value;
  };

  [[noreturn]] void refuse(const CsvRow& row, const std::string& problem) const {
    fail("{}, line {}: {}", list_.file.string(), row.line, problem);
  }

  std::string_view one_line(const CsvRow& row, size_t column) const {
    const std::string_view cell = row.cell(column);
    if (cell.size() > kMaxCellLength || cell.find('\n') != std::string_view::npos) {
      refuse(row,
             fmt::format("the cell under {} is very long, or has several lines. Check its quotes",
                         columns_.name_of(column)));
    }
    return cell;
  }

  // False for a note, a row of totals or a repeated header.
  bool names_a_picture(const CsvRow& row) {
    const std::string cell(one_line(row, columns_.file()));
    if (cell.empty()) return false;
    // A mistyped path with a label is a missing picture, and so a bad example.
    const bool is_path = cell.find_first_of("/\\") != std::string::npos &&
                         cell.find(' ') == std::string::npos && row.filled_cells() > 1;
    if ((has_picture_extension(cell) || is_path) && !cell.starts_with("# ")) return true;
    const bool may_be_an_id =
        !columns_.files_have_extensions() && std::ranges::any_of(cell, is_digit);
    return may_be_an_id || paths_.path_of(cell, start_).exists;
  }

  void add(const CsvRow& row) {
    for (size_t column = columns_.width(); column < row.cells.size(); ++column) {
      if (row.cells[column].empty()) continue;
      refuse(row,
             fmt::format("the row has {}, and the table {}. Put quotes around a name that "
                         "holds the separator",
                         count_of(row.cells.size(), "cell"), count_of(columns_.width(), "column")));
    }
    list_.paths.add(row.cell(columns_.file()));
    list_.lines.push_back(static_cast<int32_t>(row.line));
    if (columns_.split()) add_split(row, *columns_.split());
    for (size_t k = 0; k < label_indexes_.size(); ++k) {
      LabelColumn& labels = list_.labels[k];
      if (labels.has_class_columns) {
        add_ones(row, label_indexes_[k].columns, labels);
      } else {
        add_label(row, label_indexes_[k], labels);
      }
      labels.end_row();
    }
  }

  void add_split(const CsvRow& row, size_t column) {
    list_.splits.push_back(columns_.split_meant_by(one_line(row, column)));
    if (!list_.splits.back().empty()) return;
    refuse(row, fmt::format("\"{}\" under {} is no split. Write {}", row.cell(column),
                            columns_.name_of(column),
                            columns_.has_split_flag() ? "0 or 1" : "train, validation or test"));
  }

  void add_ones(const CsvRow& row, const std::vector<size_t>& columns, LabelColumn& labels) const {
    for (int32_t k = 0; k < std::ssize(columns); ++k) {
      const std::string_view cell = one_line(row, columns[k]);
      const std::optional<bool> is_one = zero_or_one(cell);
      if (!is_one) {
        refuse(row, fmt::format("\"{}\" under {} is neither 0 nor 1. Correct it, or name the "
                                "columns of labels with --label_key",
                                cell, columns_.name_of(columns[k])));
      }
      if (*is_one) labels.entries.push_back(k);
    }
  }

  void add_label(const CsvRow& row, LabelIndex& index, LabelColumn& labels) const {
    const std::string_view value = one_line(row, index.columns.front());
    if (value.empty()) return;
    if (std::ranges::count(kSpreadsheetErrors, value) > 0) {
      refuse(row, fmt::format("{} under {} is a formula's error, and no label. Mend it", value,
                              labels.name));
    }
    auto known = index.index_of_value.find(value);
    if (known == index.index_of_value.end()) {
      if (labels.values.size() == kMaxClasses) {
        refuse(row, fmt::format("{} has more than {} classes, which is the limit. Check that it "
                                "holds labels",
                                labels.name, with_commas(kMaxClasses)));
      }
      known = index.index_of_value.emplace(value, labels.values.size()).first;
      labels.values.emplace_back(value);
    }
    labels.entries.push_back(known->second);
  }

  FileList list_;
  ListRows reader_;
  ListPaths paths_;
  ListColumns columns_;
  PathStart start_;  // Of the first rows.
  std::vector<LabelIndex> label_indexes_;
};

}  // namespace

FileList read_file_list(const fs::path& file, const DatasetOptions& options) {
  const Activity activity("reading", file.native());
  FileList list = ListBuilder(file, options).read();
  for (const LabelColumn& column : list.labels) {
    if (!column.entries.empty()) continue;
    fail("{}: there is no label under {}, nor on any other row. Fill them in", list.location(0),
         column.name);
  }
  return list;
}

}  // namespace tic
