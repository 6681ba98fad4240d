#pragma once

#include <cstdint>
#include <ctime>
#include <string>

#include "base/files.h"

namespace tic {

// A file's cache key. The path is canonical, so it is the same through any link.
struct FileVersion {
  std::string path;
  int64_t size;
  uint64_t modified;  // In nanoseconds. Tools that copy or unpack files set it to any time.
  uint64_t changed;   // The inode's change time, which no tool can set back.
};

FileVersion version_of(const InputFile& file);

// Clocks tick coarsely, so what changed just now could change again and keep its times.
bool has_settled(const timespec& time_of_change);

// A file name that stands for a path in a cache.
std::string cache_name_for(const std::string& path);

}  // namespace tic
