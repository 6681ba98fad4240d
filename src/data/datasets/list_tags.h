#pragma once

#include <optional>
#include <vector>

#include "data/datasets/file_list.h"

namespace tic {

// Whether a head's labels are tags: as `multi_label` says, or else as all the lists together show.
// If so, it marks their columns, whose values become the tags. Fails if the cells could be either.
bool read_as_tags(std::vector<FileList>& lists, size_t head, std::optional<bool> multi_label);

}  // namespace tic
