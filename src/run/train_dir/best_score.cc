#include "run/train_dir/best_score.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "base/folders.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint_state.h"
#include "io/crc32c.h"
#include "run/train_dir/metrics_file.h"
#include "run/train_dir/train_dir.h"
#include "run/train_dir/train_dir_names.h"

namespace tic {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckpointScore, step, epoch, loss, examples, bad_examples,
                                   split_id)

namespace {

constexpr const char* kCheckpointKey = "index_crc32c";

// The index has a checksum of every tensor.
uint32_t identity_of(const fs::path& prefix) { return crc32c(read_file(index_file(prefix))); }

nlohmann::json read_score_file(const fs::path& file) {
  return nlohmann::json::parse(read_file(file), nullptr, /*allow_exceptions=*/false);
}

}  // namespace

std::optional<CheckpointScore> read_best_score(const fs::path& train_dir) {
  const std::optional<fs::path> prefix = latest_checkpoint(train_dir / kBestFolder);
  if (!prefix || !is_file(index_file(*prefix))) return std::nullopt;
  const fs::path file = train_dir / kBestFolder / kBestScoreFile;
  if (!is_file(file)) {
    // Format version 1 has only the line of that step.
    const std::string name = prefix->filename();
    const std::optional<int64_t> step = parse_number<int64_t>(name.substr(name.rfind('-') + 1));
    return step ? read_validation_score(train_dir, *step) : std::nullopt;
  }
  try {
    const nlohmann::json json = read_score_file(file);
    if (json.at(kCheckpointKey) != identity_of(*prefix)) return std::nullopt;
    auto score = json.get<CheckpointScore>();
    score.set_score(score_in(json));
    return score;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;  // The next job scores it again.
  }
}

void write_best_score(const fs::path& train_dir, const CheckpointScore& score) {
  const fs::path file = train_dir / kBestFolder / kBestScoreFile;
  if (is_file(file) && !read_score_file(file).contains(kCheckpointKey)) keep_original(file);
  nlohmann::json json = score;
  json[std::string(score.score().name)] = score.value;
  json[kCheckpointKey] = identity_of(find_checkpoint(train_dir / kBestFolder));
  write_file(file, json.dump() + "\n");
}

}  // namespace tic
