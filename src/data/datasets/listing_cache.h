#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/files.h"
#include "data/datasets/listing.h"

namespace tic {

// Whether the file system moves a folder's times when a name in it is added, removed or changed.
// Mounted buckets, FAT and some shared folders do not.
bool tracks_changes_to(const fs::path& folder);

// The listings of the folders under one, kept between runs, since a cold disk or a network takes
// far longer to list a folder than to give its times. The cache only saves time, so it never fails.
class ListingCache {
 public:
  explicit ListingCache(fs::path top);

  // As read_listing gives it. `folder` is within the top one.
  Listing list(const fs::path& folder);

  // Keeps the listings that were asked for, and forgets the others. A small set is not saved.
  void save() const;

 private:
  using Records = std::map<std::string, std::string>;  // By folder.

  fs::path top_;
  fs::path file_;  // Empty if there is no cache folder.
  std::string key_;
  Records stored_;  // Not yet asked for.
  Records current_;
  int64_t pictures_ = 0;
  bool is_dirty_ = false;
};

}  // namespace tic
