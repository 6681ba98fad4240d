#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"
#include "data/datasets/name_list.h"

namespace tic {

// One head's labels: a column, or several columns of 0 and 1.
struct LabelColumn {
  std::string name;                 // For messages.
  bool is_own = false;              // Whether it is the dataset's own label.
  bool has_class_columns = false;   // Whether `values` are the titles of columns of 0 and 1.
  bool is_multi_label = false;      // As read_as_tags has decided.
  std::vector<std::string> values;  // Each once, in the order in which they appear.
  std::vector<int32_t> entries;     // Indexes into them, row after row. An empty cell has none.
  std::vector<int32_t> row_ends;    // Within the entries.

  std::span<const int32_t> of_row(size_t row) const {
    const int32_t start = row == 0 ? 0 : row_ends[row - 1];
    return std::span(entries).subspan(start, row_ends[row] - start);
  }
  void end_row() { row_ends.push_back(static_cast<int32_t>(entries.size())); }
};

// The rows of one list that name a picture. There is at least one.
struct FileList {
  fs::path file;
  std::string split;  // That of the whole list, if its name or its folder's gives one.
  NameList paths;     // Absolute, or from the file's folder.
  std::vector<int32_t> lines;
  std::vector<std::string_view> splits;  // As split_called gives them. Empty with no such column.
  std::string split_flag;                // That column's title, if it has 0 and 1.
  std::vector<LabelColumn> labels;       // One for each of label_keys().

  std::string_view split_of(size_t row) const { return splits.empty() ? "" : splits[row]; }
  std::string location(size_t row) const;
  void require_one_label_a_row(size_t head) const;
};

}  // namespace tic
