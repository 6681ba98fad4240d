#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

// Label files, which name a dataset's classes.
namespace tic {

// In a dataset's folder, or beside checkpoints.
constexpr std::string_view kLabelsFile = "labels.txt";

// Far above ImageNet-21k. It keeps one stray number from costing gigabytes.
constexpr int kMaxClasses = 1'000'000;

// The names by id, from lines such as `<id>:<name>` or from bare names in order. Never empty. An id
// that the file skips is named by its number. Blank lines, lines that start with "# ", and spaces
// around a name do not count. The file must be text, as decode_text has it, unless a run or
// `convert` wrote it and it is still in their folder.
std::vector<std::string> read_labels(const fs::path& file);

// As Slim's `<id>:<name>` lines. A name that would not read back as it is goes in quotes.
void write_labels(const fs::path& file, const std::vector<std::string>& names);

}  // namespace tic
