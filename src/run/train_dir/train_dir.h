#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "run/train_dir/json_lines.h"
#include "run/train_dir/metrics_file.h"
#include "run/train_dir/run_checkpoints.h"
#include "step/restore.h"

namespace tic {

// Makes runs/<model>-<n>, with the lowest n that is free.
fs::path make_run_folder(std::string_view model_name);

// Copies somebody else's file to original_of(file), before a run writes its own under that name.
// If that is taken too, the copy goes to the original_of that.
void keep_original(const fs::path& file);

void write_if_changed(const fs::path& file, const std::string& contents);

// Replaces the checkpoint in best/. Refuses values that are not finite.
void save_as_best(const fs::path& train_dir, NamedTensors tensors, Progress progress);

// Writes a run's checkpoints and metrics, in a folder that this job has locked. One thread may save
// while another records.
class TrainDir {
 public:
  struct Options {
    fs::path folder;
    int max_to_keep;
    std::optional<ResumePoint> resumed;
    int64_t first_step;
    bool validates = false;
    std::optional<fs::path> checkpoint_to_keep{};  // One of the run's own, to be pinned.
  };

  // Takes the folder back to the run's first step, and clears away what a killed job left.
  // Refuses a folder in which somebody else's file has the name of the metrics that it will write.
  explicit TrainDir(const Options& options);

  const fs::path& path() const { return folder_; }

  // Refuses values that are not finite.
  void save(NamedTensors tensors, Progress progress);

  void record(const StepMetrics& metrics) { metrics_.add(json_line(metrics)); }
  void record(const ValidationMetrics& metrics) { validations_->add(json_line(metrics)); }

 private:
  const fs::path folder_;
  RunCheckpoints checkpoints_;
  JsonLines metrics_;
  std::optional<JsonLines> validations_;
};

}  // namespace tic
