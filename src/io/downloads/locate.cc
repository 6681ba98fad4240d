#include "io/downloads/locate.h"

#include <algorithm>
#include <system_error>
#include <vector>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint_files.h"
#include "io/checkpoints/checkpoint_index.h"
#include "io/checkpoints/checkpoint_state.h"
#include "io/checkpoints/file_kinds.h"
#include "io/checkpoints/safetensors_index.h"
#include "io/crc32c.h"
#include "io/downloads/cache.h"
#include "io/downloads/download.h"
#include "io/downloads/hub.h"
#include "io/downloads/unpack.h"

namespace tic {
namespace {

// By content, since an archive may be replaced by another of the same size and time. Reading it
// costs about as much as reading the checkpoint.
std::string identity_of(const fs::path& archive) {
  constexpr int64_t kBytesPerChecksum = 4 << 20;
  const InputFile file(archive);
  std::string identity = std::to_string(file.size());
  for (int64_t offset = 0; offset < file.size(); offset += kBytesPerChecksum) {
    const int64_t count = std::min(kBytesPerChecksum, file.size() - offset);
    identity += fmt::format(" {}", crc32c(file.read(offset, count)));
  }
  return identity;
}

// Adds only the topmost such folders. Checkpoints below them are copies or exports.
void add_folders_with_checkpoints(const fs::path& folder, std::vector<std::string>& found) {
  if (!checkpoints_in(folder).empty()) return found.push_back(folder);
  for (const std::string& name : list_folder(folder).folders) {
    add_folders_with_checkpoints(folder / name, found);
  }
}

std::vector<std::string> require_folders_with_checkpoints(const fs::path& top,
                                                          const fs::path& archive) {
  std::vector<std::string> folders;
  add_folders_with_checkpoints(top, folders);
  if (folders.empty()) {
    fail("there is no checkpoint in {}, which holds {}. Check --checkpoint_path", archive.string(),
         describe_contents(top));
  }
  return folders;
}

// Only an archive that holds a checkpoint is kept.
fs::path unpacked(const fs::path& archive) {
  fs::path folder = cache_entry("archives", identity_of(archive));
  remove_abandoned_partials_in(folder.parent_path());
  if (is_folder(folder)) return folder;
  const CacheLock cache_lock(folder);
  if (is_folder(folder)) return folder;

  log_info("Unpacking {}", archive.string());
  fs::remove_all(cache_lock.partial());
  try {
    unpack(archive, cache_lock.partial());
    require_folders_with_checkpoints(cache_lock.partial(), archive);
    cache_lock.commit();
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(cache_lock.partial(), ignored);
    throw;
  }
  return folder;
}

// The prefix of the checkpoint in an archive, at any depth. It is unpacked once, into the cache.
fs::path checkpoint_in_archive(const fs::path& archive) {
  const std::vector<std::string> folders =
      require_folders_with_checkpoints(unpacked(archive), archive);
  if (folders.size() > 1) {
    std::string choices;
    for (const std::string& folder : folders) {
      choices += "\n  --checkpoint_path=" + shell_quoted(folder);
    }
    fail("{} holds several checkpoints. Choose one:{}", archive.string(), choices);
  }
  return find_checkpoint(folders.front());
}

bool is_kind(const fs::path& path, FileKind kind) {
  return is_file(path) && kind_of_file(path) == kind;
}

// The files that lie beside a URL's, which are cached side by side too.
class WebFolder {
 public:
  explicit WebFolder(const std::string& url) {
    const std::string whole = url.substr(0, url.find('#'));
    const size_t query = std::min(whole.find('?'), whole.size());
    const size_t name = whole.rfind('/', query) + 1;
    if (name == whole.find("//") + 2 || name == query || whole[name] == '.') {
      fail_usage("--checkpoint_path={} names no file. Use the link that downloads the checkpoint",
                 without_secrets(url));
    }
    base_ = whole.substr(0, name);
    query_ = whole.substr(query);
    named_file_ = cache_entry("downloads", base_ + query_) / whole.substr(name, query - name);
  }

  const fs::path& named_file() const { return named_file_; }

  void fetch(const fs::path& file) const {
    if (const auto failure = try_fetch(file)) fail_to_download(url_of(file), *failure);
  }

  // Object stores answer 403 for what they do not have.
  bool fetch_if_there(const fs::path& file) const {
    const std::optional<HttpFailure> failure = try_fetch(file);
    if (failure && failure->status != 403 && failure->status != 404) {
      fail_to_download(url_of(file), *failure);
    }
    return !failure;
  }

  std::optional<HttpFailure> try_fetch(const fs::path& file) const {
    return try_download(url_of(file), file);
  }

  std::string url_of(const fs::path& file) const {
    return base_ + file.filename().string() + query_;
  }

 private:
  std::string base_;
  std::string query_;
  fs::path named_file_;
};

// Returns the index, or the named file if that is whole.
fs::path fetch_other_shards(const WebFolder& web) {
  fs::path index = index_of_shard(web.named_file()).value_or(web.named_file());
  if (!is_safetensors_index(index) || !web.fetch_if_there(index)) return web.named_file();
  for (const std::string& shard : shards_in(index)) web.fetch(index.parent_path() / shard);
  return index;
}

// The URL may name any one file of a checkpoint, or a V2 prefix, which is no file at all.
fs::path fetch_checkpoint(const WebFolder& web) {
  const fs::path& named = web.named_file();
  fs::path prefix = prefix_of(named);
  const fs::path index = index_file(prefix);
  if (!is_file(index)) {
    const std::optional<HttpFailure> failure = web.try_fetch(named);
    const bool is_absent = failure && (failure->status == 403 || failure->status == 404);
    if (failure && !(is_absent && named == prefix && web.fetch_if_there(index))) {
      fail_to_download(web.url_of(named), *failure);
    }
  }

  if (is_safetensors(named)) return fetch_other_shards(web);
  const bool is_v1_shard = named != prefix && named != index && is_kind(named, FileKind::kTable);
  if (is_v1_shard) {
    for (const fs::path& shard : v1_files(prefix)) web.fetch(shard);
  } else if (named != prefix || is_file(index)) {
    web.fetch(index);
    const int shards = read_checkpoint_index(index).num_shards;
    for (int shard = 0; shard < shards; ++shard) web.fetch(data_file(prefix, shard, shards));
  }
  return prefix;
}

CheckpointLocation locate_here(const fs::path& path) {
  const fs::path prefix =
      is_kind(path, FileKind::kArchive) ? checkpoint_in_archive(path) : find_checkpoint(path);
  const auto description = [prefix](std::string_view name) -> std::optional<fs::path> {
    fs::path file = prefix.parent_path() / name;
    if (is_safetensors(prefix) && is_file(file)) return file;
    return std::nullopt;
  };
  return {.prefix = [prefix] { return fs::path(prefix); },
          .description = description,
          .model_card = std::bind_front(description, kModelCard)};
}

CheckpointLocation locate_on_the_web(const std::string& url) {
  const WebFolder web(url);
  const fs::path prefix = fetch_checkpoint(web);
  CheckpointLocation location = locate_here(prefix);
  if (!is_safetensors(prefix)) return location;

  location.description = [web, prefix](std::string_view name) -> std::optional<fs::path> {
    fs::path file = prefix.parent_path() / name;
    const fs::path absence = hidden_beside(file, "absent");  // So that the next run asks no more.
    if (is_file(absence)) return std::nullopt;
    if (web.fetch_if_there(file)) return file;
    write_file(absence, "");
    return std::nullopt;
  };
  return location;
}

CheckpointLocation locate_on_the_hub(const std::string& address) {
  const HubModel model(address);
  return {[model] { return model.weights(); },
          [model](std::string_view name) { return model.find(name); }, model.pinned_address(),
          [model] { return model.card(); }};
}

}  // namespace

CheckpointLocation locate_checkpoint(const std::string& checkpoint_path) {
  if (!is_url(checkpoint_path)) return locate_here(checkpoint_path);
  const std::string scheme = to_lower(checkpoint_path.substr(0, checkpoint_path.find("//") + 2));
  if (scheme == kHubScheme) return locate_on_the_hub(checkpoint_path);
  if (scheme == "http://" || scheme == "https://") return locate_on_the_web(checkpoint_path);
  fail_usage(
      "--checkpoint_path cannot fetch from {}. Use https://, http:// or hf://, or copy the "
      "checkpoint to this machine",
      scheme);
}

bool is_url(std::string_view checkpoint_path) {
  const size_t scheme_end = checkpoint_path.find("://");
  return scheme_end != std::string_view::npos && checkpoint_path.find('/') > scheme_end;
}

}  // namespace tic
