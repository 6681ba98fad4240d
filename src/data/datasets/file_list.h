#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/datasets/name_list.h"
#include "data/datasets/open_dataset.h"

namespace tic {

struct LabelColumn {
  std::string name;                 // For messages.
  bool is_own = false;              // Whether it is the dataset's own label.
  std::vector<std::string> values;  // Each once, in the order of the rows.
  std::vector<int32_t> of_row;      // Indexes into them.
};

// The rows of one CSV file that name a picture. There is at least one.
struct FileList {
  fs::path file;
  NameList paths;  // Absolute, or from the file's folder.
  std::vector<int32_t> lines;
  std::vector<std::string_view> splits;  // As split_called gives them. Empty with no such column.
  std::vector<LabelColumn> labels;       // One for each of label_keys().

  std::string location(size_t row) const;
};

// Warns of rows that name no picture, and leaves them out. Fails if the first pictures are all
// missing. Errors give the line.
FileList read_file_list(const fs::path& file, const DatasetOptions& options);

}  // namespace tic
