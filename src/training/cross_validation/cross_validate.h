#pragma once

#include <optional>
#include <string>

#include "run/flags/settings.h"

namespace tic {

struct CrossValidationOptions {
  std::optional<int> folds;  // Unset: those of the train_dir, or else five.
  bool json = false;
};

// Trains an ordinary run for each fold, in a folder within the train_dir, and scores its last
// weights on that fold. `given` holds the training flags. Returns the train_dir, or nothing if the
// time ran out. It may throw StoppedBySignal.
std::optional<std::string> cross_validate(const Settings& given,
                                          const CrossValidationOptions& options);

}  // namespace tic
