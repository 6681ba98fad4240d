#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/tensor.h"
#include "io/checkpoints/checkpoint_state.h"
#include "run/train_dir/resume_point.h"

namespace tic {

constexpr std::string_view kCheckpointName = "model.ckpt";

// No run will remove this checkpoint, or write over it, until its hidden mark is deleted.
void pin_checkpoint(const fs::path& prefix);

// The checkpoints of a folder that this job has locked, and their list. Wherever the job is killed,
// the list names whole checkpoints only, and the next job removes what was half done.
class RunCheckpoints {
 public:
  // Makes the resume point the latest in the list. `max_to_keep` is zero to keep all.
  RunCheckpoints(fs::path folder, int max_to_keep, const std::optional<ResumePoint>& resumed);

  // Removes old ones only once the new one is on the disk and listed. A failure changes nothing.
  void add(const NamedTensors& tensors, int64_t step);

 private:
  fs::path prefix_for(int64_t step) const;
  void list_as_latest(const fs::path& prefix);
  bool is_listed(const fs::path& prefix) const;
  bool is_ours(const fs::path& prefix) const;
  void remove_marked_unless_listed() const;

  fs::path folder_;
  int max_to_keep_;
  std::vector<fs::path> listed_;  // Oldest first.
};

}  // namespace tic
