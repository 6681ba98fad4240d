#include "data/datasets/pictures.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <functional>
#include <set>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "data/datasets/dataset.h"
#include "data/datasets/listing_cache.h"
#include "io/pictures/picture_names.h"

namespace tic {
namespace {

constexpr int64_t kMaxPictureBytes = int64_t{1} << 30;

fs::path real_path(const fs::path& folder) {
  std::error_code error;
  fs::path real = fs::canonical(folder, error);
  if (error) fail("cannot find {}: {}. Check its links", folder.string(), error.message());
  return real;
}

std::set<fs::path> folder_and_all_above(const fs::path& folder) {
  std::set<fs::path> folders;
  fs::path next = real_path(folder);
  while (folders.insert(next).second) next = next.parent_path();
  return folders;
}

// Converters leave the original beside its copy.
bool has_converted_copy(const fs::path& picture) {
  const auto exists_as = [&](const char* extension) {
    return is_file(fs::path(picture).replace_extension(extension));
  };
  return std::ranges::any_of(std::array{".jpg", ".JPG", ".jpeg", ".png"}, exists_as);
}

// A folder with no pictures may hold annotations, or the files of a run.
void report_folder_without_pictures(const fs::path& folder) {
  const std::vector<std::string> files = list_folder(folder).files;
  if (files.empty()) return;
  if (const auto raw = std::ranges::find_if(files, is_named_as_camera_raw); raw != files.end()) {
    fail(
        "{} has no pictures but a camera's raw files, such as {}, which cannot be read. Export "
        "them as JPEG, or move the folder out of the dataset if it is no class",
        folder.string(), *raw);
  }
  log_warning("{} is no class, as it has no pictures. It holds {}", folder.string(),
              describe_contents(folder));
}

using ListFolder = std::function<Listing(const fs::path& folder)>;

// `folder` is within `parent`, for `list` as in the paths that are added.
void collect_pictures(const fs::path& parent, const fs::path& folder, const ListFolder& list,
                      std::set<fs::path>& seen, NameList& pictures) {
  if (!seen.insert(real_path(parent / folder)).second) return;
  const Listing listing = list(folder);
  std::string path = folder / "";
  const size_t folder_length = path.size();
  for (size_t i = 0; i < listing.pictures.size(); ++i) {
    path.replace(folder_length, std::string::npos, listing.pictures[i]);
    if (is_named_as_undecodable_picture(path) && has_converted_copy(parent / path)) continue;
    pictures.add(path);
  }
  for (const std::string& inner : listing.folders) {
    collect_pictures(parent, folder / inner, list, seen, pictures);
  }
}

// False for a failure of the disk or the network, which may be transient.
bool is_bad_picture_file(const std::string& path) {
  if (::access(path.c_str(), R_OK) != 0) {
    return errno == ENOENT || errno == EACCES || errno == ELOOP;
  }
  std::error_code error;
  const bool is_unfit =
      !fs::is_regular_file(path, error) || fs::file_size(path, error) > kMaxPictureBytes;
  return is_unfit && !error;
}

}  // namespace

std::vector<std::string> find_pictures(const fs::path& folder) {
  std::set<fs::path> seen = folder_and_all_above(folder);
  seen.erase(real_path(folder));
  NameList pictures;
  collect_pictures({}, folder, read_listing, seen, pictures);
  std::vector<std::string> paths(pictures.size());
  for (size_t i = 0; i < paths.size(); ++i) paths[i] = pictures[i];
  return paths;
}

PicturesByClass find_pictures_by_class(const fs::path& parent) {
  const std::set<fs::path> above = folder_and_all_above(parent);
  std::vector<std::string> folders = list_folder(parent).folders;
  std::erase(folders, "lost+found");  // At the top of a disk, and only root may read it.

  ListingCache cache(parent);
  const auto list = [&](const fs::path& folder) { return cache.list(folder); };
  PicturesByClass classes;
  ProgressBar progress("Listing pictures", folders.size());
  for (size_t i = 0; i < folders.size(); ++i) {
    std::set<fs::path> seen = above;
    NameList pictures;
    collect_pictures(parent, folders[i], list, seen, pictures);
    pictures.shrink_to_fit();
    if (!pictures.empty()) {
      classes[folders[i]] = std::move(pictures);
    } else {
      report_folder_without_pictures(parent / folders[i]);
    }
    progress.update(i + 1);
  }
  cache.save();
  return classes;
}

std::string read_picture_file(const std::string& path) {
  try {
    const InputFile file(path);
    if (file.size() > kMaxPictureBytes) {
      fail("the file takes {}, and the limit for a picture is {}", format_bytes(file.size()),
           format_bytes(kMaxPictureBytes));
    }
    return file.read(0, file.size());
  } catch (const Error& error) {
    const std::string message = fmt::format("{}: {}", path, error.what());
    if (is_bad_picture_file(path)) throw BadExample(message);
    throw Error(error.status(), message);
  }
}

}  // namespace tic
