#pragma once

#include "data/datasets/file_list.h"
#include "data/datasets/list_paths.h"

namespace tic {

// Replaces the list's paths, which are as its cells have them, with those of the files that they
// mean. Each split may have its own folder. Fails if the first pictures are all missing.
void find_listed_pictures(FileList& list, ListPaths& paths);

}  // namespace tic
