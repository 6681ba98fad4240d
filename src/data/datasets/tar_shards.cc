#include "data/datasets/tar_shards.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/file_failure.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/listing.h"
#include "data/datasets/shard_names.h"
#include "data/datasets/splits.h"
#include "data/datasets/tar_samples.h"

namespace tic {
namespace {

// Of an archive and its compressed twin, only the plain one counts.
std::vector<std::string> list_tars(const fs::path& folder) {
  const std::vector<std::string> files = list_folder(folder).files;
  std::vector<std::string> tars;
  for (const std::string& file : files) {
    const std::string stem = fs::path(file).stem();
    const std::string plain = file.ends_with(".tgz") ? stem + ".tar" : stem;
    const bool has_twin = is_named_as_tar(plain) && std::ranges::binary_search(files, plain);
    if (is_named_as_tar(file) && !has_twin) tars.push_back(file);
  }
  return tars;
}

std::vector<TarSample> peek_into_tar(const fs::path& file) {
  try {
    return first_annotated_samples(InputFile(file));
  } catch (const Error& error) {
    if (is_transient(error)) throw;
    return {};
  }
}

// A few are tried, since the first may be damaged, or some other archive.
std::optional<fs::path> first_tar_shard(const fs::path& folder) {
  constexpr size_t kTried = 4;
  std::vector<std::string> tars = list_tars(folder);
  if (tars.size() > kTried) tars.erase(tars.begin() + kTried - 1, tars.end() - 1);
  for (const std::string& tar : tars) {
    if (!peek_into_tar(folder / tar).empty()) return folder / tar;
  }
  return std::nullopt;
}

std::optional<fs::path> first_tar_shard_of_a_split(const fs::path& folder) {
  std::optional<fs::path> shard = first_tar_shard(folder);
  for (const std::string& inner : list_folder(folder).folders) {
    if (!shard && !split_called(inner).empty()) shard = first_tar_shard(folder / inner);
  }
  return shard;
}

// Stops once it has found more than `most`.
size_t count_loose_pictures(const fs::path& root, size_t most) {
  constexpr int kMaxDepth = 6;
  size_t pictures = 0;
  std::vector<std::pair<fs::path, int>> pending = {{root, 0}};
  while (!pending.empty() && pictures <= most) {
    const auto [folder, depth] = pending.back();
    pending.pop_back();
    FolderContents contents;
    try {
      contents = list_folder(folder);
    } catch (const Error& error) {
      if (is_transient(error)) throw;
      continue;  // Such as lost+found.
    }
    pictures += std::ranges::count_if(contents.files, has_picture_extension);
    if (depth == kMaxDepth) continue;
    for (const std::string& inner : contents.folders) {
      pending.emplace_back(folder / inner, depth + 1);
    }
  }
  return pictures;
}

// An archive is often left beside what was unpacked from it. But the few figures of a README do not
// outweigh a shard that is clearly one.
bool yields_to_loose_pictures(const fs::path& root, const fs::path& shard) {
  constexpr size_t kMostFigures = 16;
  const size_t pictures = count_loose_pictures(root, kMostFigures);
  if (pictures < 2) return false;
  if (!is_labelled_tar_shard(shard, /*label_key=*/"")) return true;
  if (pictures <= kMostFigures) return false;
  log_info(
      "The loose pictures in {} are read. To read {} instead, give the shards their own folder",
      root.string(), shard.filename().string());
  return true;
}

RecordFiles as_lone_shard(const fs::path& file) {
  const std::optional<ShardName> name = parse_free_name(file.filename());
  return {.name = file.filename(),
          .pattern = "*<split>*",
          .shards = {{name ? name->split : "train", {file}}},
          .format = ShardFormat::kWebDataset};
}

}  // namespace

std::optional<RecordFiles> detect_tar_shards(const fs::path& path, const std::string& split) {
  if (is_file(path)) {
    if (!is_named_as_tar(path.native()) || peek_into_tar(path).empty()) return std::nullopt;
    return as_lone_shard(path);
  }
  for (const fs::path& folder : {path, path / "data"}) {
    const auto shard = is_folder(folder) ? first_tar_shard_of_a_split(folder) : std::nullopt;
    if (!shard) continue;
    if (yields_to_loose_pictures(path, *shard)) return std::nullopt;
    std::optional<RecordFiles> files = group_into_splits(folder, split, list_tars);
    if (!files) continue;
    files->slim = nullptr;
    files->format = ShardFormat::kWebDataset;
    return files;
  }
  return std::nullopt;
}

bool is_labelled_tar_shard(const fs::path& file, const std::string& label_key) {
  if (!is_named_as_tar(file.native())) return false;
  return std::ranges::any_of(peek_into_tar(file), [&](const TarSample& sample) {
    const fs::path folder = fs::path(sample.members.front().entry.path).parent_path();
    if (folder.empty() || folder == ".") return true;
    // The folders may be the classes, so only WebDataset's own kind of label overrules them.
    try {
      label_of_sample(InputFile(file), sample, label_key.empty() ? "cls" : label_key);
      return true;
    } catch (const BadExample&) {
      return false;
    }
  });
}

std::vector<std::string> missing_listed_shards(const std::vector<fs::path>& shards) {
  const fs::path folder = shards.front().parent_path();
  if (!is_file(folder / "_info.json")) return {};
  const nlohmann::json info =
      nlohmann::json::parse(read_file(folder / "_info.json"), nullptr, /*allow_exceptions=*/false);
  if (!info.contains("splits")) return {};

  std::set<std::string> present;
  for (const fs::path& shard : shards) present.insert(shard.filename());
  for (const nlohmann::json& split : info["splits"]) {
    if (!split.contains("filenames")) continue;
    std::vector<std::string> missing;
    bool is_this_split = false;
    for (const nlohmann::json& name : split["filenames"]) {
      if (!name.is_string()) continue;
      const auto& file = name.get_ref<const std::string&>();
      is_this_split |= present.contains(file);
      if (!present.contains(file)) missing.push_back(file);
    }
    if (is_this_split) return missing;
  }
  return {};
}

}  // namespace tic
