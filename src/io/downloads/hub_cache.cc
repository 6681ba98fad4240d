#include "io/downloads/hub_cache.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "io/checkpoints/safetensors_index.h"
#include "io/downloads/cache.h"
#include "io/downloads/hub_settings.h"

namespace tic {
namespace {

std::string snapshot_in(const fs::path& ref) { return std::string(trim(read_file(ref))); }

// A cache that somebody else filled may be read-only. The next job then has to ask again.
void write_if_possible(const fs::path& file, const std::string& contents) {
  try {
    make_folders(file.parent_path());
    write_file(file, contents);
  } catch (const Error&) {
    return;
  }
}

}  // namespace

HubCache::HubCache(std::string repository) : repository_(std::move(repository)) {}

// It holds snapshots/<commit>/, .no_exist/<commit>/, and refs/<branch or tag> with a commit.
fs::path HubCache::their_folder() const {
  return hugging_faces_cache() /
         ("models--" + std::string(repository_).replace(repository_.find('/'), 1, "--"));
}

// The endpoint is no part of the key: a mirror has the same files.
fs::path HubCache::download_folder(const std::string& snapshot) const {
  return cache_entry("downloads", repository_ + "@" + snapshot);
}

fs::path HubCache::our_ref(const std::string& revision) const {
  return download_folder(revision) / ".snapshot";
}

std::optional<fs::path> HubCache::find(const std::string& snapshot, std::string_view name) const {
  if (fs::path theirs = their_folder() / "snapshots" / snapshot / name; is_file(theirs)) {
    return theirs;
  }
  if (fs::path ours = download_folder(snapshot) / name; is_file(ours)) return ours;
  return std::nullopt;
}

std::optional<fs::path> HubCache::find_weights(const std::string& snapshot) const {
  if (std::optional<fs::path> whole = find(snapshot, kHubWeights)) return whole;
  for (const fs::path& folder :
       {their_folder() / "snapshots" / snapshot, download_folder(snapshot)}) {
    fs::path index = folder / kHubIndex;
    const auto is_there = [&](const std::string& shard) { return is_file(folder / shard); };
    if (is_file(index) && std::ranges::all_of(shards_in(index), is_there)) return index;
  }
  return std::nullopt;
}

// Without weights, the answer may have been that the whole model is missing.
bool HubCache::is_known_absent(const std::string& snapshot, std::string_view name) const {
  return is_file(their_folder() / ".no_exist" / snapshot / name) ||
         (is_file(hidden_beside(download_folder(snapshot) / name, "absent")) &&
          find_weights(snapshot));
}

void HubCache::mark_absent(const std::string& snapshot, std::string_view name) const {
  write_if_possible(hidden_beside(download_folder(snapshot) / name, "absent"), "");
}

std::optional<std::string> HubCache::last_snapshot_of(const std::string& revision) const {
  std::vector<fs::path> refs = {our_ref(revision), their_folder() / "refs" / revision};
  std::erase_if(refs, std::not_fn(is_file));
  std::ranges::stable_sort(refs, std::greater(), [](const fs::path& ref) {
    std::error_code if_gone;
    return fs::last_write_time(ref, if_gone);
  });
  for (const fs::path& ref : refs) {
    if (std::string snapshot = snapshot_in(ref); find_weights(snapshot)) return snapshot;
  }
  return find_weights(revision) ? std::optional(revision) : std::nullopt;
}

void HubCache::set_snapshot_of(const std::string& revision, const std::string& snapshot) const {
  if (last_snapshot_of(revision) != snapshot) write_if_possible(our_ref(revision), snapshot);
}

}  // namespace tic
