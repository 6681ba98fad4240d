#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/records/events.h"
#include "tasks/classification/scores.h"

namespace tic {

// What a score does and does not rest on.
struct Coverage {
  int64_t examples_in_split = 0;
  int64_t bad_examples = 0;
  int64_t left_out_as_trained = 0;
  // Of those that were scored. A test split is scored whole, as its owner made it.
  int64_t trained = 0;
  Scores::Tally untrained{};
};

// Each report gives the first head as if it were the only one, and then each head by its name.

// Slim's two lines.
std::string slim_report(const std::vector<HeadScores>& heads);

// One object, on one line.
std::string json_report(const std::vector<HeadScores>& heads, const Coverage& coverage,
                        int64_t global_step);

// For TensorBoard: Slim's two tags, and the loss.
std::vector<TaggedValue> summary_of(const std::vector<HeadScores>& heads);

}  // namespace tic
