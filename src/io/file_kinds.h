#pragma once

#include <string>

#include "base/files.h"

// Tells apart the files that people give to --checkpoint_path.
namespace tic {

enum class FileKind { kTable, kSafetensors, kArchive, kWebPage, kGitLfsPointer, kUnknown };

// By its contents where they say, as downloads may have any name.
FileKind kind_of_file(const fs::path& file);

// Whether the name is that of weights in a format that is not read, such as PyTorch's or Keras's.
bool is_foreign_format(const fs::path& file);

// What a file is instead, and what to do. It follows the file's name in a message.
std::string why_it_is_no_checkpoint(const fs::path& file);

}  // namespace tic
