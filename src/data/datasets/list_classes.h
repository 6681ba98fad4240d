#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/datasets/file_list.h"

namespace tic {

struct ListClasses {
  std::vector<std::string> names;
  std::vector<int64_t> of_row;
};

// The classes of one head over all the lists, and the labels of some rows of one of them. Whole
// numbers are ids, as in TFRecords. Any other values are names, in byte order, as folders' are.
ListClasses classes_in_lists(const std::vector<FileList>& lists, const FileList& chosen,
                             const std::vector<int32_t>& rows, size_t head,
                             const DatasetOptions& options);

}  // namespace tic
