#include "inference/follow.h"

#include <chrono>
#include <thread>

#include "base/folders.h"
#include "base/log.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "distributed/collectives.h"
#include "inference/inference.h"
#include "io/checkpoints/checkpoint_state.h"
#include "run/train_dir/run_record.h"

namespace tic {
namespace {

constexpr std::chrono::milliseconds kPollInterval(250);

// A run lists a checkpoint once it is whole.
std::string latest_listed(const fs::path& folder) {
  if (!is_folder(folder)) return "";
  return read_checkpoint_state(folder).value_or(CheckpointState{}).latest;
}

bool is_the_runs_last(const fs::path& prefix) {
  const std::optional<RunRecord> record = record_in(prefix.parent_path());
  if (!record) return false;
  const std::string last_step = record->value_of("max_number_of_steps");
  return !last_step.empty() && prefix.string().ends_with("-" + last_step);
}

// Empty if there will be none.
std::string next_after(const std::string& visited, const fs::path& folder, double timeout_secs) {
  if (!visited.empty() && is_the_runs_last(visited)) {
    log_info("That was the run's last step");
    return "";
  }
  log_info("Waiting for a new checkpoint in {}", folder.string());
  for (const Stopwatch waited;; std::this_thread::sleep_for(kPollInterval)) {
    std::string latest = latest_listed(folder);
    if (!latest.empty() && latest != visited) return latest;
    if (waited.seconds() >= timeout_secs) break;
  }
  if (visited.empty()) {
    fail("no checkpoint came to {} in {}. Check the path, or raise --follow_timeout_secs",
         folder.string(), format_duration(timeout_secs));
  }
  log_info("None came in {} (--follow_timeout_secs)", format_duration(timeout_secs));
  return "";
}

}  // namespace

void follow_checkpoints(const std::string& folder, double timeout_secs, const Cluster& cluster,
                        const std::function<void(const std::string& prefix)>& visit) {
  require_checkpoint_path(folder);
  if (is_file(folder) || checkpoint_exists(folder) || folder.find("://") != std::string::npos) {
    fail_usage("--follow watches a run's folder, and {} is none. Give its --train_dir", folder);
  }
  for (std::string prefix;;) {
    if (cluster.is_chief()) prefix = next_after(prefix, folder, timeout_secs);
    broadcast_from_chief(cluster, prefix);
    if (prefix.empty()) return;
    try {
      visit(prefix);
    } catch (const Error&) {
      if (cluster.size() > 1 || checkpoint_exists(prefix) || latest_listed(folder) == prefix) throw;
      log_warning("The run removed {} before it was read", prefix);
    }
  }
}

}  // namespace tic
