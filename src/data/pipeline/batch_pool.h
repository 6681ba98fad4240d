#pragma once

#include <memory>

#include "data/pipeline/batch.h"

namespace tic {

// Hands out batches of one shape, and reuses the memory of each once all its tensors are dropped.
// They may be dropped on any thread, and after the pool itself.
class BatchPool {
 public:
  BatchPool(TensorType images, size_t heads);

  // The tensors are not initialized.
  Batch take();

 private:
  struct Spares;

  Buffer take_buffer(size_t bytes);

  TensorType images_;
  size_t heads_;
  std::shared_ptr<Spares> spares_;
};

}  // namespace tic
