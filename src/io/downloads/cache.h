#pragma once

#include <string_view>

#include "base/files.h"

// The part of the user's cache that holds what was downloaded or unpacked.
namespace tic {

// A folder under `section` that `key` alone decides. It may not exist yet.
fs::path cache_entry(std::string_view section, std::string_view key);

// A hidden name beside `path`, for the files that help to make it.
fs::path hidden_beside(const fs::path& path, std::string_view suffix);

// The right to make `destination`, which one job has at a time. Others wait until it is done or
// dead, and must then look whether there is anything left to do.
class CacheClaim {
 public:
  explicit CacheClaim(fs::path destination);
  ~CacheClaim();
  CacheClaim(const CacheClaim&) = delete;
  CacheClaim& operator=(const CacheClaim&) = delete;

  // Where to make the file or folder. It may hold what an earlier job left.
  const fs::path& partial() const { return partial_; }

  // Syncs that to disk, and moves it into place.
  void land() const;

 private:
  void take_lock();

  fs::path destination_;
  fs::path partial_;
  int descriptor_ = -1;
  bool is_locked_ = false;
};

// Removes what killed jobs were making in `folder`. Not for downloads, which resume from it.
void remove_abandoned_claims(const fs::path& folder);

}  // namespace tic
