#pragma once

#include <cstddef>
#include <vector>

#include "data/datasets/file_list.h"

// Lists that have a row for each tag of a picture, as a database exports them.
namespace tic {

// Makes one row of those of a picture that differ only in their tags. Fails if many pictures have
// rows that differ in a head for which --multi_label is undecided. A few are only mistakes.
void settle_repeated_rows(FileList& list, const std::vector<size_t>& undecided_heads);

}  // namespace tic
