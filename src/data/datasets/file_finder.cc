#include "data/datasets/file_finder.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/file_failure.h"
#include "data/datasets/listing.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

constexpr int64_t kMaxFolderDepth = 64;

// A folder may let its files be read, and not be listed.
FolderContents contents_if_allowed(const fs::path& folder) {
  try {
    return list_folder(folder);
  } catch (const Error& error) {
    if (is_transient(error)) throw;
    return {};
  }
}

std::string without_extension(const std::string& file) { return file.substr(0, file.rfind('.')); }

}  // namespace

std::optional<std::string> FileFinder::respelled_folder(const std::string& path) {
  if (path.size() < 2 || std::ranges::count(path, '/') > kMaxFolderDepth) return std::nullopt;
  const size_t start = path.rfind('/', path.size() - 2) + 1;
  Folder* parent = folder_at(path.substr(0, start));
  if (parent == nullptr) return std::nullopt;
  const std::vector<std::string>& names = parent->contents.folders;
  const std::string name = path.substr(start, path.size() - 1 - start);
  if (std::ranges::binary_search(names, name)) return parent->path + name + '/';
  for (size_t k = parent->folders_by_key.size(); k < names.size(); ++k) {
    parent->folders_by_key.emplace(folded_name(names[k]), k);
  }
  const std::string key = folded_name(name);
  if (parent->folders_by_key.count(key) != 1) return std::nullopt;
  return parent->path + names[parent->folders_by_key.find(key)->second] + '/';
}

FileFinder::Folder* FileFinder::folder_at(const std::string& path) {
  auto known = folders_.find(path);
  if (known == folders_.end()) {
    const std::optional<std::string> real = is_folder(top_ / path) ? path : respelled_folder(path);
    known = folders_.emplace(path, std::nullopt).first;
    if (real) known->second = Folder{*real, contents_if_allowed(top_ / *real)};
  }
  return known->second ? &*known->second : nullptr;
}

std::optional<std::string> FileFinder::find_folder(const std::string& path) {
  if (is_folder(top_ / path)) return path;
  return respelled_folder(path);
}

FoundPath FileFinder::find_file(const std::string& path) {
  const size_t start = path.rfind('/') + 1;
  Folder* folder = folder_at(path.substr(0, start));
  if (folder == nullptr) return {path};
  const std::vector<std::string>& files = folder->contents.files;
  const std::string name = path.substr(start);
  if (std::ranges::binary_search(files, name)) return {folder->path + name, true};

  if (folder->files_by_key.empty()) {
    for (size_t k = 0; k < files.size(); ++k) {
      folder->files_by_key.emplace(folded_name(files[k]), k);
      if (has_picture_extension(files[k]))
        folder->files_by_key.emplace(folded_name(without_extension(files[k])), k);
    }
  }
  std::vector<std::string> fitting;
  const auto [first, last] = folder->files_by_key.equal_range(folded_name(name));
  for (auto entry = first; entry != last; ++entry) fitting.push_back(files[entry->second]);
  // Ids such as aB3 and Ab3 are two pictures.
  const auto differs = [&](const std::string& file) { return without_extension(file) != name; };
  if (!std::ranges::all_of(fitting, differs)) std::erase_if(fitting, differs);
  if (fitting.empty()) return {path, is_file(top_ / path)};  // Hidden files are not listed.
  std::ranges::sort(fitting);
  return {folder->path + fitting[0], true, fitting.size() > 1 ? folder->path + fitting[1] : ""};
}

}  // namespace tic
