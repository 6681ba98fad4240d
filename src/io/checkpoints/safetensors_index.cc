#include "io/checkpoints/safetensors_index.h"

#include <fnmatch.h>

#include <map>
#include <ranges>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "io/text/json_file.h"

namespace tic {
namespace {

constexpr std::string_view kIndexEnding = ".safetensors.index.json";

bool is_name_of_a_neighbour(const std::string& name) {
  return !name.empty() && !name.starts_with('.') &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
}

// From each tensor's name to its file's.
std::map<std::string, std::string> read_weight_map(const fs::path& index) {
  const nlohmann::json json = read_json_object(index);
  const auto stored = json.find("weight_map");
  if (stored == json.end() || !stored->is_object() || stored->empty()) {
    fail("{} has no weight_map that lists the tensors. Copy or download it again", index.string());
  }
  std::map<std::string, std::string> files;
  for (const auto& [tensor, file] : stored->items()) {
    if (!file.is_string() || !is_name_of_a_neighbour(file)) {
      fail(
          "{}: the file of {} must be the name of one beside the index. Mend it, or download it "
          "again",
          index.string(), tensor);
    }
    files[tensor] = file;
  }
  return files;
}

std::set<std::string> files_of(const std::map<std::string, std::string>& weight_map) {
  const auto files = std::views::values(weight_map);
  return {files.begin(), files.end()};
}

}  // namespace

bool is_safetensors_index(const fs::path& file) { return file.string().ends_with(kIndexEnding); }

std::optional<fs::path> index_of_shard(const fs::path& file) {
  const std::string path = file;
  if (fnmatch(R"(*-?????-of-?????.safetensors)", path.c_str(), 0) != 0 ||
      path.ends_with("-of-00001.safetensors")) {
    return std::nullopt;
  }
  constexpr std::string_view kShardEnding = "-00001-of-00003.safetensors";
  return path.substr(0, path.size() - kShardEnding.size()).append(kIndexEnding);
}

std::set<std::string> shards_in(const fs::path& index) { return files_of(read_weight_map(index)); }

// As in transformers, all that the shards hold is read, whether the index lists it or not.
StoredTensors open_sharded_safetensors(const fs::path& index) {
  const std::map<std::string, std::string> weight_map = read_weight_map(index);
  StoredTypes types;
  std::map<std::string, StoredTensors> shards;
  std::map<std::string, std::string> holders;
  for (const std::string& file : files_of(weight_map)) {
    const fs::path path = index.parent_path() / file;
    if (!is_file(path)) {
      fail("{} names the shard {}, which is missing. Copy or download it too", index.string(),
           file);
    }
    shards[file] = open_safetensors(path);
    for (const auto& [name, type] : shards[file].types) {
      const bool is_listed_here = weight_map.contains(name) && weight_map.at(name) == file;
      if (types.contains(name) && !is_listed_here) continue;
      types[name] = type;
      holders[name] = file;
    }
  }
  return {types, [shards = std::move(shards), holders](const std::string& name) {
            return shards.at(holders.at(name)).read(name);
          }};
}

}  // namespace tic
