#include "data/datasets/open_dataset.h"

#include <utility>

#include "data/datasets/hold_out.h"
#include "data/datasets/misreadings.h"
#include "data/datasets/shared_dataset.h"
#include "data/datasets/splits.h"
#include "data/datasets/stored_split.h"

namespace tic {

std::unique_ptr<Dataset> open_dataset(const DatasetOptions& options) {
  std::unique_ptr<Dataset> stored = open_stored_split(options);
  refuse_misreadings(*stored, options);
  if (!needs_hold_out(stored->info())) return stored;
  HoldOutSplit parts = hold_out(*stored, fingerprints_of(*stored, options));
  log_hold_out(*stored, parts);
  if (options.split == "train") return subset_of(std::move(stored), parts.training, "train");
  if (parts.validation.empty()) {
    throw MissingSplit(options, "<split>",
                       "None can be held out, as no class has two different pictures. Add some");
  }
  return subset_of(std::move(stored), std::move(parts.validation), "validation");
}

}  // namespace tic
