#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "run/train_dir/validation_scores.h"
#include "tools/report/history.h"

namespace tic {

struct RecordedFlag {
  std::string name;
  std::string value;
  bool is_set = true;  // If not, the value is what the run chose, or empty.
};

// Reads a run's flags.txt, and gives nothing if it has none.
using ReadFlags = std::function<std::vector<RecordedFlag>(const fs::path& train_dir)>;

struct StoredEvaluation {
  fs::path folder;
  std::string text;  // Of its evaluation.json, which parses.
};

// What a train_dir says of its run. Any part may be empty.
struct RunFiles {
  fs::path folder;
  std::vector<RecordedFlag> flags;
  History training;
  History validation;
  std::optional<CheckpointScore> best;          // Of what best/ holds.
  std::optional<StoredEvaluation> evaluation;   // The newest.
  std::optional<std::string> cross_validation;  // The text of its results, which parses.
  std::vector<std::string> problems;            // What is there, but could not be read.
};

RunFiles read_run_files(const fs::path& train_dir, const ReadFlags& read_flags);

}  // namespace tic
