#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/datasets/file_list.h"

namespace tic {

struct ListClasses {
  std::vector<std::string> names;
  bool is_multi_label = false;
  int64_t most_tags = 1;
  std::vector<int32_t> ids;   // Example after example, each one's in rising order.
  std::vector<int32_t> ends;  // Within the ids.

  std::span<const int32_t> ids_of(size_t example) const {
    const int32_t start = example == 0 ? 0 : ends.at(example - 1);
    return std::span(ids).subspan(start, ends.at(example) - start);
  }
};

// The classes of one head over all the lists, and the labels of some rows of one of them. Whole
// numbers are ids, as in TFRecords. Any other values are names, in byte order, as folders' are, or
// in the order of the columns that they head.
ListClasses classes_in_lists(const std::vector<FileList>& lists, const FileList& chosen,
                             const std::vector<int32_t>& rows, size_t head,
                             const DatasetOptions& options);

}  // namespace tic
