#include "run/train_dir/resume_point.h"

#include <algorithm>
#include <string>

#include "base/error.h"
#include "base/file_failure.h"
#include "base/log.h"
#include "io/checkpoints/checkpoint.h"
#include "io/checkpoints/checkpoint_state.h"
#include "step/divergence.h"

namespace tic {
namespace {

std::optional<fs::path> latest_despite_state_file(const fs::path& folder) {
  try {
    return latest_checkpoint(folder);
  } catch (const FileFailure&) {
    throw;
  } catch (const Error& error) {
    const std::vector<fs::path> numbered = numbered_checkpoints(folder);
    if (numbered.empty()) throw;
    log_warning("Going by the checkpoints' names, as their list is damaged: {}", error.what());
    return numbered.back();
  }
}

// Those with higher steps than the latest are left out: somebody has rolled the run back.
std::vector<fs::path> latest_and_earlier(const fs::path& latest, const fs::path& folder) {
  std::vector<fs::path> prefixes = numbered_checkpoints(folder);
  prefixes.erase(std::ranges::find(prefixes, latest.filename(), &fs::path::filename),
                 prefixes.end());
  prefixes.push_back(latest);
  std::ranges::reverse(prefixes);
  return prefixes;
}

std::optional<std::string> damage_to(const fs::path& prefix) {
  try {
    const CheckpointReader checkpoint(prefix);
    for (const auto& [name, type] : checkpoint.types()) {
      if (!is_finite(checkpoint.read(name))) return name + " is not finite";
    }
    return std::nullopt;
  } catch (const FileFailure& failure) {
    // The checkpoint may be intact, and a run that resumed from an earlier one would overwrite it.
    fail(
        "{}, and start again. To give up this checkpoint and resume from the one before, move {} "
        "away",
        failure.what(), index_file(prefix).string());
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

std::optional<ResumePoint> find_resume_point(const fs::path& train_dir) {
  const std::optional<fs::path> latest = latest_despite_state_file(train_dir);
  if (!latest) return std::nullopt;

  std::vector<fs::path> damaged;
  for (const fs::path& prefix : latest_and_earlier(*latest, train_dir)) {
    const std::optional<std::string> damage = damage_to(prefix);
    if (!damage) return ResumePoint{prefix, damaged};
    log_warning("Passing over the damaged checkpoint {}: {}", prefix.string(), *damage);
    damaged.push_back(prefix);
  }
  fail(
      "{} cannot be resumed, as {} is damaged and no earlier checkpoint is sound. Restore one from "
      "a copy, or choose a new --train_dir",
      train_dir.string(), latest->filename().string());
}

}  // namespace tic
