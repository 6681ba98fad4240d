#include "data/datasets/pictures.h"

#include <unistd.h>

#include <algorithm>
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

std::vector<std::string_view> names_in(const NameList& list) {
  std::vector<std::string_view> names(list.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = list[i];
  return names;
}

// A class of nothing but bad examples could stay within their limit, and never be learnt.
void require_decodable_picture(const fs::path& parent, const std::string& name,
                               const NameList& pictures) {
  for (size_t i = 0; i < pictures.size(); ++i) {
    if (!is_named_as_undecodable_picture(pictures[i])) return;
  }
  fail(
      "{} has only pictures of formats that cannot be read, such as {}. Export them as JPEG or "
      "PNG, or move the folder out of the dataset if it is no class",
      (parent / name).string(), pictures[0]);
}

// A folder with no pictures may hold annotations, or the files of a run.
void report_folder_without_pictures(const fs::path& folder) {
  if (list_folder(folder).files.empty()) return;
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
  const std::vector<bool> is_original = find_originals(names_in(listing.pictures));
  for (size_t i = 0; i < listing.pictures.size(); ++i) {
    if (is_original[i]) continue;
    path.replace(folder_length, std::string::npos, listing.pictures[i]);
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
      require_decodable_picture(parent, folders[i], pictures);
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
  // Most start as TIFFs do, and would pass as their thumbnails.
  if (is_named_as_camera_raw(path)) {
    throw BadExample(path +
                     ": this is a camera's raw file, which cannot be read. Export it as JPEG");
  }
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
