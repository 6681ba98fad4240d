#pragma once

#include <string_view>

#include "base/files.h"

// The part of the user's cache that holds what was downloaded or unpacked.
namespace tic {

// A folder under `section` that `key` alone decides. It may not exist yet.
fs::path cache_entry(std::string_view section, std::string_view key);

// A hidden name beside `path`, for the files that help to make it.
fs::path hidden_beside(const fs::path& path, std::string_view suffix);

// An exclusive lock on creating `destination`. Other jobs wait until the holder finishes or dies,
// and must then check whether `destination` exists.
class CacheLock {
 public:
  explicit CacheLock(fs::path destination);
  ~CacheLock();
  CacheLock(const CacheLock&) = delete;
  CacheLock& operator=(const CacheLock&) = delete;

  // Where to make the file or folder. It may hold what an earlier job left.
  const fs::path& partial() const { return partial_; }

  // Syncs partial() to disk, and renames it to the destination.
  void commit() const;

 private:
  void take_lock();

  fs::path destination_;
  fs::path partial_;
  int descriptor_ = -1;
  bool is_locked_ = false;
};

// Removes what killed jobs were making in `folder`. Not for downloads, which resume from it.
void remove_abandoned_partials_in(const fs::path& folder);

}  // namespace tic
