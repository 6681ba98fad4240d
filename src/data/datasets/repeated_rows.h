#pragma once

#include "data/datasets/file_list.h"

// Lists that have a row for each tag of a picture, as a database exports them.
namespace tic {

// Fails if many pictures have rows that differ in the head's label. A few are only mistakes.
void refuse_a_row_for_each_tag(const FileList& list, size_t head);

// Makes one row of those of a picture that differ only in their tags.
void merge_tags_of_rows(FileList& list);

}  // namespace tic
