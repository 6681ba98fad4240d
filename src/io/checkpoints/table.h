#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/files.h"

// LevelDB's sorted table, which holds a V2 checkpoint's index and the whole of a V1 checkpoint.
namespace tic {

using Table = std::map<std::string, std::string>;

// Whether the path is a file that ends as tables do.
bool is_table(const fs::path& path);

// Verifies every checksum. Blocks may be plain or compressed with Snappy.
Table read_table(const fs::path& path);

// The same, an entry at a time and in the order of the keys, for tables too large to hold twice.
using VisitEntry = std::function<void(std::string_view key, std::string_view value)>;
void visit_table(const fs::path& path, const VisitEntry& visit);

// A file's contents, in plain blocks.
std::string serialize_table(const Table& table);

}  // namespace tic
