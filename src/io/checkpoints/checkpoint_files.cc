#include "io/checkpoints/checkpoint_files.h"

#include <fnmatch.h>
#include <unistd.h>

#include <cstring>
#include <optional>
#include <set>
#include <string>
#include <system_error>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "io/checkpoints/safetensors_index.h"
#include "io/checkpoints/table.h"

namespace tic {
namespace {

constexpr const char* kShardPattern = R"(-?????-of-?????)";
constexpr const char* kDataPattern = ".data-*-of-*";

bool matches(const std::string& name, const char* pattern) {
  return fnmatch(pattern, name.c_str(), 0) == 0;
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

void remove_file(const fs::path& path) {
  std::error_code error;
  fs::remove(path, error);
  if (error) fail("cannot remove {}: {}. Check its permissions", path.string(), error.message());
}

// The 3 of <prefix>-00001-of-00003.
std::optional<int> shard_count_in(const std::string& file, const std::string& prefix) {
  constexpr size_t kDigits = 5;
  if (!file.starts_with(prefix) || !matches(file.substr(prefix.size()), kShardPattern)) {
    return std::nullopt;
  }
  return parse_number<int>(file.substr(file.size() - kDigits));
}

// V1's files may have any name, so their contents decide.
bool is_main_file(const fs::path& file) {
  if (file.extension() == ".index" || file.extension() == ".safetensors") return true;
  // Of a model that was saved both whole and in shards, transformers too takes the whole file.
  if (is_safetensors_index(file)) return !is_file(file.parent_path() / file.stem().stem());
  if (matches(file.extension(), kDataPattern)) return false;
  return ::access(file.c_str(), R_OK) == 0 && is_table(file);
}

}  // namespace

fs::path index_file(const fs::path& prefix) { return prefix.string() + ".index"; }

fs::path data_file(const fs::path& prefix, int shard, int num_shards) {
  return fmt::format("{}.data-{:05}-of-{:05}", prefix.string(), shard, num_shards);
}

std::vector<fs::path> v1_files(const fs::path& prefix) {
  if (is_file(prefix)) return {prefix};
  if (!is_folder(folder_of(prefix))) return {};
  std::vector<fs::path> shards;
  for (const std::string& file : list_folder(folder_of(prefix)).files) {
    const int count = shard_count_in(file, prefix.filename()).value_or(0);
    for (int shard = 0; shard < count; ++shard) {
      shards.emplace_back(fmt::format("{}-{:05}-of-{:05}", prefix.string(), shard, count));
    }
    if (!shards.empty()) break;
  }
  return shards;
}

fs::path prefix_of(const fs::path& file) {
  const std::string extension = file.extension();
  if (extension == ".index" || extension == ".meta" || matches(extension, kDataPattern)) {
    return fs::path(file).replace_extension();
  }
  const std::string path = file;
  if (matches(path, fmt::format("*{}", kShardPattern).c_str()))
    return path.substr(0, path.size() - std::strlen(kShardPattern));
  if (path.ends_with("-*")) return path.substr(0, path.rfind('-'));
  return file;
}

std::vector<fs::path> checkpoints_in(const fs::path& folder) {
  std::set<fs::path> prefixes;
  for (const std::string& file : list_folder(folder).files) {
    const fs::path path = index_of_shard(folder / file).value_or(folder / file);
    if (is_main_file(path)) prefixes.insert(prefix_of(path));
  }
  return {prefixes.begin(), prefixes.end()};
}

bool checkpoint_exists(const fs::path& prefix) {
  return is_file(index_file(prefix)) || !v1_files(prefix).empty();
}

void require_checkpoint(const fs::path& prefix) {
  if (checkpoint_exists(prefix)) return;
  const fs::path folder = folder_of(prefix);
  if (!is_folder(folder)) {
    fail("there is no checkpoint {}: the folder {} does not exist. Check --checkpoint_path",
         prefix.string(), folder.string());
  }
  const fs::path missing = is_safetensors_index(prefix) ? prefix : index_file(prefix);
  fail("there is no checkpoint {}: {} is missing. The folder holds {}. Check --checkpoint_path",
       prefix.string(), missing.filename().string(), describe_contents(folder));
}

void remove_checkpoint(const fs::path& prefix) {
  const fs::path folder = folder_of(prefix);
  if (!is_folder(folder)) return;
  remove_file(index_file(prefix));
  for (const std::string& file : list_folder(folder).files) {
    if (file.starts_with(prefix.filename().string() + ".") &&
        prefix_of(file) == prefix.filename()) {
      remove_file(folder / file);
    }
  }
}

}  // namespace tic
