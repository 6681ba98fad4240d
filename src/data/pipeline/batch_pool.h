#pragma once

#include <memory>

#include "data/datasets/dataset.h"
#include "data/pipeline/batch.h"

namespace tic {

// Hands out batches of one shape, and reuses the memory of each once all its tensors are dropped.
// They may be dropped on any thread, and after the pool itself.
class BatchPool {
 public:
  BatchPool(TensorType images, const std::vector<TargetInfo>& targets);

  // The tensors are not initialized.
  Batch take();

 private:
  struct FreeList;

  Buffer take_buffer(size_t bytes);

  Types types_;  // Of the images, the jitter, the keys and each target.
  std::vector<std::string> target_names_;
  std::shared_ptr<FreeList> free_list_;
};

}  // namespace tic
