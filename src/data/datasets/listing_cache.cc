#include "data/datasets/listing_cache.h"

#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/durability.h"
#include "base/error.h"
#include "base/file_version.h"
#include "io/records/tfrecord.h"

// A cache file is TFRecords, for their checksums: the key, then one for each folder. That holds the
// folder's path, its stamp and its names, each followed by a zero byte. Folders' names end in '/'.
namespace tic {
namespace {

// Raise it when the records change, or what counts as a picture.
constexpr int kListingVersion = 4;

constexpr int64_t kMinPicturesCached = 1000;

// As statfs names them.
constexpr uint32_t kTrackingFileSystems[] = {
    0xef53,      // ext2 to ext4
    0x58465342,  // XFS
    0x9123683e,  // Btrfs
    0x2fc12fc1,  // ZFS
    0xf2f52010,  // F2FS
    0x01021994,  // tmpfs
    0x794c7630,  // overlayfs
    0x6969,      // NFS
    0x0bd00bd0,  // Lustre
    0x47504653,  // GPFS
};

// Changes when the folder's names do, or is empty. Tools that copy put the modification time back,
// but nothing can put back the change time.
std::string stamp_of(const fs::path& folder) {
  struct stat status{};
  if (::stat(folder.c_str(), &status) != 0) return "";
  if (!has_settled(status.st_mtim)) return "";
  return fmt::format("{} {}.{} {}.{}", status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string pack(const Listing& listing) {
  std::string names;
  for (size_t i = 0; i < listing.pictures.size(); ++i) (names += listing.pictures[i]) += '\0';
  for (const std::string& folder : listing.folders) names += folder + '/' + '\0';
  return names;
}

Listing unpack(std::string_view names) {
  Listing listing;
  for (size_t end = 0; (end = names.find('\0')) != std::string_view::npos;) {
    const std::string_view name = names.substr(0, end);
    if (name.ends_with('/')) {
      listing.folders.emplace_back(name.substr(0, end - 1));
    } else {
      listing.pictures.add(name);
    }
    names.remove_prefix(end + 1);
  }
  return listing;
}

// Nothing if the file is absent, another folder's, or damaged.
std::map<std::string, std::string> load_records(const fs::path& path, const std::string& key) {
  try {
    const InputFile file(path);
    Record record = read_record(file, 0);
    if (record.data != key) return {};
    std::map<std::string, std::string> records;
    while (record.end < file.size()) {
      record = read_record(file, record.end);
      const std::string folder = record.data.substr(0, record.data.find('\0'));
      records[folder] = std::move(record.data);
    }
    return records;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

bool tracks_changes_to(const fs::path& folder) {
  struct statfs system{};
  return ::statfs(folder.c_str(), &system) == 0 &&
         std::ranges::count(kTrackingFileSystems, static_cast<uint32_t>(system.f_type)) > 0;
}

ListingCache::ListingCache(fs::path top) : top_(std::move(top)) {
  std::error_code error;
  const std::string path = fs::canonical(top_, error);
  if (error || cache_folder().empty()) return;
  file_ = cache_folder() / "folder_listings" / cache_name_for(path);
  key_ = fmt::format("{} {}", kListingVersion, path);
  stored_ = load_records(file_, key_);
}

Listing ListingCache::list(const fs::path& folder) {
  // Taken before reading, so that a change made meanwhile is noticed next time.
  const std::string stamp = stamp_of(top_ / folder);
  const std::string heading = folder.string() + '\0' + stamp + '\0';

  Listing listing;
  auto stored = stored_.extract(folder);
  if (stored && stored.mapped().starts_with(heading)) {
    listing = unpack(std::string_view(stored.mapped()).substr(heading.size()));
    current_.insert(std::move(stored));
  } else {
    listing = read_listing(top_ / folder);
    if (stamp.empty() || listing.depends_on_links || !tracks_changes_to(top_ / folder)) {
      return listing;
    }
    current_[folder] = heading + pack(listing);
    is_dirty_ = true;
  }
  pictures_ += listing.pictures.size();
  return listing;
}

void ListingCache::save() const {
  if (file_.empty() || !is_dirty_ || pictures_ < kMinPicturesCached) return;
  try {
    make_folders(file_.parent_path());
    remove_abandoned_partials(file_);
    AtomicFile file(file_);
    file.write(frame_record(key_));
    for (const auto& [folder, record] : current_) file.write(frame_record(record));
    file.commit();
  } catch (const Error&) {
    return;  // A full or read-only home folder: the next run lists the folders again.
  }
}

}  // namespace tic
