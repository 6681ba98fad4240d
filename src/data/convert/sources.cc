#include "data/convert/sources.h"

#include <string>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/process/watchdog_pause.h"
#include "data/datasets/listing.h"
#include "data/datasets/splits.h"
#include "io/checkpoints/file_kinds.h"
#include "io/downloads/cache.h"
#include "io/downloads/download.h"
#include "io/downloads/unpack.h"

namespace tic {

fs::path unpack_if_archive(const fs::path& source, const fs::path& scratch) {
  if (!is_file(source) || kind_of_file(source) != FileKind::kArchive) return source;
  log_info("Unpacking {}", source.string());
  fs::path folder = scratch / source.filename();
  for (const fs::path& link : unpack(source, folder)) {
    if (is_known_as_no_data(link.native())) continue;
    fail(
        "{} holds the link {}, which may lead to examples, and links are not unpacked. Unpack the "
        "archive yourself, and give its folder as --source",
        source.string(), link.string());
  }
  fs::remove_all(folder / "__MACOSX");  // The Finder's zip files have it beside the real folder.
  while (true) {
    const auto [files, folders] = list_folder(folder);
    if (!files.empty() || folders.size() != 1 || is_usual_split(folders.front())) return folder;
    folder /= folders.front();
  }
}

fs::path find_first(const std::vector<fs::path>& folders,
                    const std::vector<std::string_view>& names) {
  for (const fs::path& folder : folders) {
    for (const std::string_view name : names) {
      if (is_file(folder / name) || is_folder(folder / name)) return folder / name;
    }
  }
  return {};
}

fs::path download(const ReadContext& context, std::string_view base_url,
                  const std::vector<std::string_view>& files) {
  const std::string& mirror = context.options.mirror_url;
  std::string base = mirror.empty() ? std::string(base_url) : mirror;
  if (!base.ends_with('/')) base += '/';
  // With the set's name, since MNIST's files and Fashion-MNIST's are named alike.
  fs::path folder = cache_entry("downloads", base + context.options.name);

  const WatchdogPause downloads_have_deadlines;
  for (const std::string_view file : files) {
    const std::string url = base + std::string(file);
    if (const auto failure = try_download(url, folder / file)) {
      fail(
          "cannot download {}: {}. {}. A copy on disk can be given as --source, and another "
          "server as --mirror_url",
          without_secrets(url), failure->reason, failure->cure);
    }
  }
  log_info("The download is kept in {}", folder.string());
  return folder;
}

}  // namespace tic
