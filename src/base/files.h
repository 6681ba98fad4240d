#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/fs.h"

// Every failure here is an Error that names the path and the system's reason.
namespace tic {

// A regular file, open for reading. Several threads may read it at once.
class InputFile {
 public:
  explicit InputFile(fs::path path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const fs::path& path() const { return path_; }
  int64_t size() const { return size_; }

  // Both fail if the range passes the end of the file, before allocating anything.
  void read_into(int64_t offset, int64_t count, void* destination) const;
  std::string read(int64_t offset, int64_t count) const;

 private:
  void check_range(int64_t offset, int64_t count) const;

  fs::path path_;
  int descriptor_;
  int64_t size_ = 0;
};

// A file that appears under its name, whole and synced to disk, only on commit(). It never takes
// the place of a device or a pipe.
class AtomicFile {
 public:
  explicit AtomicFile(fs::path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  fs::path path_;
  fs::path temporary_path_;
  int descriptor_;  // It holds the lock that tells the partial file from an abandoned one.
};

// Fails if the path leads to a folder, a device, a pipe or a socket.
void require_file_or_nothing(const fs::path& path);

std::string read_file(const fs::path& path);
// Atomically. It also removes what killed writers of the same path left.
void write_file(const fs::path& path, std::string_view contents);
void append_to_file(const fs::path& path, std::string_view contents);
void make_folders(const fs::path& path);

// Shells leave the ~ in --flag=~/path as it is.
std::string expand_home(std::string_view path);

// Where indexes and the like are kept between runs: under $XDG_CACHE_HOME, or ~/.cache.
// It may not exist yet, and may not be writable. Empty if neither is known.
fs::path cache_folder();

}  // namespace tic
