#include "data/datasets/listing.h"

#include <algorithm>
#include <span>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/file_failure.h"
#include "base/folders.h"
#include "base/text.h"
#include "io/pictures/picture_headers.h"
#include "io/pictures/picture_names.h"

namespace tic {
namespace {

// Some sets have one beside each picture, and opening them all would be slow.
constexpr std::string_view kOtherExtensions[] = {
    ".txt", ".csv", ".tsv", ".json",  ".xml", ".yaml", ".yml", ".md",  ".html", ".log",
    ".npy", ".mat", ".idx", ".index", ".crc", ".md5",  ".zip", ".tar", ".tgz",  ".db"};

// These would pass by their content, but are parts or second copies.
constexpr std::string_view kCopyEndings[] = {".bak",  ".orig",    "~",           ".tmp",
                                             ".part", ".partial", ".crdownload", ".thm"};

bool ends_with_any(std::string_view name, std::span<const std::string_view> endings) {
  const std::string lower = to_lower(name);
  return std::ranges::any_of(endings, [&](auto ending) { return lower.ends_with(ending); });
}

bool starts_as_a_picture(const fs::path& path) {
  try {
    const InputFile file(path);
    const int64_t count = std::min<int64_t>(file.size(), kPictureSignatureBytes);
    return !picture_format(file.read(0, count)).empty();
  } catch (const Error& error) {
    if (is_transient(error)) throw;
    return false;
  }
}

bool is_picture(const std::string& name, const fs::path& path) {
  return has_picture_extension(name) || (!is_known_as_no_data(name) && starts_as_a_picture(path));
}

}  // namespace

bool has_picture_extension(std::string_view name) { return is_named_as_picture(name); }

bool is_known_as_no_data(std::string_view name) {
  return ends_with_any(name, kOtherExtensions) || ends_with_any(name, kCopyEndings) ||
         is_named_as_camera_raw(name);
}

// An entry knows its own kind, so only links and unusual names cost a call to the system.
Listing read_listing(const fs::path& folder) {
  Listing listing;
  std::vector<std::string> pictures;
  for_each_entry(folder, [&](std::string name, const fs::directory_entry& entry) {
    std::error_code ignored;
    const bool is_folder = entry.is_directory(ignored);
    if (!is_folder && is_picture(name, entry.path())) {
      pictures.push_back(std::move(name));
      return;
    }
    if (is_folder) listing.folders.push_back(std::move(name));
    if (entry.is_symlink(ignored)) listing.depends_on_links = true;
  });
  std::ranges::sort(listing.folders);
  std::ranges::sort(pictures);
  for (const std::string& name : pictures) listing.pictures.add(name);
  return listing;
}

}  // namespace tic
