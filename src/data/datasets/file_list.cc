#include "data/datasets/file_list.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "data/datasets/list_columns.h"
#include "data/datasets/list_paths.h"
#include "data/datasets/listing.h"
#include "data/datasets/splits.h"
#include "io/text/csv_reader.h"
#include "io/text/labels.h"

namespace tic {
namespace {

constexpr size_t kFilesLookedFor = 20;
constexpr size_t kMaxCellLength = 4096;  // Linux takes no longer path.
constexpr std::string_view kSpreadsheetErrors[] = {"#N/A",    "#REF!", "#VALUE!", "#NAME?",
                                                   "#DIV/0!", "#NUM!", "#NULL!"};

std::vector<std::string> first_files(const CsvReader& reader, const ListColumns& columns) {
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
        columns_(reader_, file, options.image_key),
        paths_(file, first_files(reader_, columns_)) {
    for (const std::string& key : label_keys(options)) {
      const size_t column = columns_.label(key);
      label_indexes_.push_back({column});
      list_.labels.push_back(
          {columns_.name_of(column), column == columns_.label(options.label_key)});
    }
    columns_.require_clear_label(label_keys(options));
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
    return std::move(list_);
  }

 private:
  struct LabelIndex {
    size_t column;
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
    return !columns_.files_have_extensions() || paths_.exists(cell);
  }

  void add(const CsvRow& row) {
    for (size_t column = columns_.width(); column < row.cells.size(); ++column) {
      if (row.cells[column].empty()) continue;
      refuse(row,
             fmt::format("the row has {}, and the table {}. Put quotes around a name that "
                         "holds the separator",
                         count_of(row.cells.size(), "cell"), count_of(columns_.width(), "column")));
    }
    list_.paths.add(paths_.path_of(std::string(row.cell(columns_.file()))));
    list_.lines.push_back(static_cast<int32_t>(row.line));
    if (columns_.split()) add_split(row, *columns_.split());
    for (size_t k = 0; k < label_indexes_.size(); ++k) {
      add_label(row, label_indexes_[k], list_.labels[k]);
    }
  }

  void add_split(const CsvRow& row, size_t column) {
    list_.splits.push_back(split_called(one_line(row, column)));
    if (!list_.splits.back().empty()) return;
    refuse(row, fmt::format("\"{}\" under {} is no split. Write train, validation or test",
                            row.cell(column), columns_.name_of(column)));
  }

  void add_label(const CsvRow& row, LabelIndex& index, LabelColumn& labels) const {
    const std::string_view value = one_line(row, index.column);
    if (value.empty()) {
      refuse(row,
             fmt::format("there is no label under {}. Fill it in, or delete the row", labels.name));
    }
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
    labels.of_row.push_back(known->second);
  }

  FileList list_;
  CsvReader reader_;
  ListColumns columns_;
  ListPaths paths_;
  std::vector<LabelIndex> label_indexes_;
};

// One mistake in the paths would otherwise come out as thousands of bad examples.
void require_pictures(const FileList& list) {
  if (list.paths.empty()) fail("{} lists no pictures. Add a row for each", list.file.string());
  const auto path_of = [&](size_t row) { return list.file.parent_path() / list.paths[row]; };
  for (size_t row = 0; row < std::min(list.paths.size(), kFilesLookedFor); ++row) {
    if (is_file(path_of(row))) return;
  }
  fail(
      "{}: there is no file {}, nor any of those on the next rows. Write each path from the "
      "list's folder, or from the root",
      list.location(0), path_of(0).string());
}

}  // namespace

std::string FileList::location(size_t row) const {
  return fmt::format("{}, line {}", file.string(), lines[row]);
}

FileList read_file_list(const fs::path& file, const DatasetOptions& options) {
  const Activity activity("reading", file.native());
  FileList list = ListBuilder(file, options).read();
  require_pictures(list);
  return list;
}

}  // namespace tic
