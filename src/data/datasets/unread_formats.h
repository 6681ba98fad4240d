#pragma once

#include "base/files.h"

// Data in a format that is not read, which deserves a better message than that nothing was found.
namespace tic {

// Fails if the file starts as Parquet does.
void refuse_parquet(const InputFile& file);

// For a file or folder in which no dataset was found. Fails if it is or holds Parquet files, or tar
// archives that are no usable shards.
void refuse_unread_formats(const fs::path& path);

}  // namespace tic
