#include "data/datasets/shard_checks.h"

#include <algorithm>

#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/shard_gaps.h"
#include "data/datasets/splits.h"
#include "data/datasets/tar_shards.h"

namespace tic {
namespace {

std::vector<BadFile> find_bad_files(const std::vector<IndexedShard>& shards) {
  std::vector<BadFile> bad_files;
  for (const IndexedShard& shard : shards) {
    const std::string path = shard.path;
    if (!shard.damage.empty()) {
      bad_files.push_back({path, shard.damage});
    } else if (shard.size() == 0) {
      bad_files.push_back({path, path + " is empty. Copy or convert it again, or remove it"});
    }
  }
  return bad_files;
}

// Whoever chooses shards by a pattern means just those, and `inspect` counts what is there.
void refuse_part_of_split(const DatasetOptions& options, const std::string& split,
                          const fs::path& shard, const std::string& problem) {
  if (is_shard_pattern(split)) return;
  if (options.lists_bad_files) return log_warning("{}", problem);
  const bool has_own_folder = !fs::equivalent(shard.parent_path(), options.directory);
  const bool is_in_names = shard.filename().string().find(split) != std::string::npos;
  fail(
      "{}. To use just the shards that are there, choose them by a pattern: "
      "{}{}={}",
      problem,
      has_own_folder ? "--dataset_dir=" + shell_quoted(shard.parent_path().string()) + " " : "",
      options.split_flag, shell_quoted(is_in_names ? "*" + split + "*" : "*"));
}

// A converter that rounds each shard's share up leaves the last ones empty, but only if there are
// fewer examples than the square of the count of shards.
void check_empty_shards(const DatasetOptions& options, const std::vector<IndexedShard>& shards,
                        const std::string& split, const std::vector<BadFile>& bad_files) {
  size_t examples = 0;
  for (const IndexedShard& shard : shards) examples += shard.size();
  if (bad_files.empty() || examples < shards.size() * shards.size()) return;
  refuse_part_of_split(options, split, bad_files.front().path, bad_files.front().message);
}

void require_examples(const DatasetOptions& options, const RecordFiles& files,
                      const std::string& split, const std::vector<IndexedShard>& shards) {
  if (std::ranges::any_of(shards, [](const auto& shard) { return shard.size() > 0; })) {
    return;
  }
  for (const IndexedShard& shard : shards) {
    if (!shard.damage.empty()) fail("{}", shard.damage);
  }
  fail(
      "the split {} has no examples: every file that matches {} is empty. {} holds {}. Copy or "
      "convert the data again",
      split, fill_in_split(files.pattern, split), options.directory,
      describe_contents(options.directory));
}

}  // namespace

OnDamage on_damage_for(const DatasetOptions& options) {
  return options.lists_bad_files ? OnDamage::kKeepWhatCameBefore : OnDamage::kFail;
}

void check_series(const DatasetOptions& options, const std::vector<fs::path>& shards,
                  const std::string& split) {
  for (const std::string& gap : find_shard_gaps(shards)) {
    refuse_part_of_split(options, split, shards.front(), gap);
  }
  if (const std::vector<std::string> missing = missing_listed_shards(shards); !missing.empty()) {
    refuse_part_of_split(
        options, split, shards.front(),
        fmt::format("Shards are missing: _info.json in {} also lists {}. Copy them",
                    shards.front().parent_path().string(), list_briefly(missing)));
  }
}

std::vector<BadFile> drop_empty_shards(const DatasetOptions& options, const RecordFiles& files,
                                       const std::string& split,
                                       std::vector<IndexedShard>& shards) {
  require_examples(options, files, split, shards);
  std::vector<BadFile> bad_files = find_bad_files(shards);
  check_empty_shards(options, shards, split, bad_files);
  std::erase_if(shards, [](const IndexedShard& shard) { return shard.size() == 0; });
  return bad_files;
}

}  // namespace tic
