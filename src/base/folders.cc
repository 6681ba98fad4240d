#include "base/folders.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/file_failure.h"
#include "base/process/activity.h"
#include "base/text.h"

namespace tic {
namespace {

fs::file_status status_of(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error && is_transient(error.value())) fail_to("look at", path, error.value());
  return status;
}

}  // namespace

bool is_file(const fs::path& path) { return fs::is_regular_file(status_of(path)); }
bool is_folder(const fs::path& path) { return fs::is_directory(status_of(path)); }

void for_each_entry(const fs::path& folder, const VisitFolderEntry& visit) {
  const Activity activity("listing", folder.native());
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    mark_progress();
    std::string name = entry->path().filename();
    if (!name.starts_with('.')) visit(std::move(name), *entry);
  }
  if (error) fail_to("list", folder, error.value());
}

FolderContents list_folder(const fs::path& folder) {
  FolderContents contents;
  for_each_entry(folder, [&](std::string name, const fs::directory_entry& entry) {
    std::error_code ignored;
    (entry.is_directory(ignored) ? contents.folders : contents.files).push_back(std::move(name));
  });
  std::ranges::sort(contents.files);
  std::ranges::sort(contents.folders);
  return contents;
}

std::string describe_contents(const fs::path& folder) {
  const FolderContents contents = list_folder(folder);
  std::vector<std::string> names = contents.folders;
  for (std::string& name : names) name += '/';
  names.insert(names.end(), contents.files.begin(), contents.files.end());
  return names.empty() ? "nothing" : list_briefly(names);
}

std::string list_briefly(const std::vector<std::string>& names) {
  constexpr size_t kShown = 8;
  if (names.size() <= kShown) return join(names, ", ");
  return fmt::format("{} and {} more", join({names.begin(), names.begin() + kShown}, ", "),
                     with_commas(names.size() - kShown));
}

}  // namespace tic
