#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/events.h"
#include "training/scores.h"

namespace tic {

// Each report gives the first head as if it were the only one, and then each head by its name.

// Slim's two lines.
std::string slim_report(const std::vector<HeadScores>& heads);

// One object, on one line.
std::string json_report(const std::vector<HeadScores>& heads, int64_t bad_examples,
                        int64_t global_step);

// For TensorBoard: Slim's two tags, and the loss.
std::vector<TaggedValue> summary_of(const std::vector<HeadScores>& heads);

}  // namespace tic
