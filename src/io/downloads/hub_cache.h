#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

namespace tic {

constexpr std::string_view kHubWeights = "model.safetensors";
constexpr std::string_view kHubIndex = "model.safetensors.index.json";

// What this machine has of one model of the Hub: in Hugging Face's own cache, which is only read,
// and in ours. A snapshot is the files of one commit, and goes by that commit's hash.
class HubCache {
 public:
  explicit HubCache(std::string repository);

  std::optional<fs::path> find(const std::string& snapshot, std::string_view name) const;
  // The file of weights, or an index that has all its shards beside it.
  std::optional<fs::path> find_weights(const std::string& snapshot) const;
  fs::path download_folder(const std::string& snapshot) const;

  bool is_known_absent(const std::string& snapshot, std::string_view name) const;
  void mark_absent(const std::string& snapshot, std::string_view name) const;

  // The snapshot with weights that a branch or tag was last seen at.
  std::optional<std::string> last_snapshot_of(const std::string& revision) const;
  void set_snapshot_of(const std::string& revision, const std::string& snapshot) const;

 private:
  fs::path their_folder() const;
  fs::path our_ref(const std::string& revision) const;

  std::string repository_;
};

}  // namespace tic
