#pragma once

#include <string>

#include "base/files.h"

// Classifies the files given to --checkpoint_path.
namespace tic {

enum class FileKind {
  kTable,
  kSafetensors,
  kSafetensorsIndex,
  kArchive,
  kWebPage,
  kGitLfsPointer,
  kUnknown
};

// By contents where possible, since downloads may have any name.
FileKind kind_of_file(const fs::path& file);

// A file of safetensors, or the index of several.
bool is_safetensors(const fs::path& path);

// Whether the name is that of weights in a format that is not read, such as PyTorch's or Keras's.
bool is_foreign_format(const fs::path& file);

// The end of an error message, after the file's name: what the file is, and what to do.
std::string why_it_is_no_checkpoint(const fs::path& file);

}  // namespace tic
