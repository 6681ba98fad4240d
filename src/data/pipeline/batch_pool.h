#pragma once

#include <memory>

#include "data/datasets/dataset.h"
#include "data/pipeline/batch.h"

namespace tic {

// Hands out batches of one shape, and reuses the memory of each once all its tensors are dropped.
// They may be dropped on any thread, and after the pool itself.
class BatchPool {
 public:
  // Images go into the tensors of `image_memory` while any is free, and else into ordinary memory.
  BatchPool(TensorType images, const std::vector<TargetInfo>& targets,
            const Tensors& image_memory = {});

  // The tensors are not initialized.
  Batch take();

 private:
  struct FreeList;

  Buffer take_images();
  static Buffer take_buffer(const std::shared_ptr<FreeList>& free_list, size_t bytes);
  // The memory goes back on the list when the result is dropped.
  static Buffer lend(const Buffer& memory, const std::shared_ptr<FreeList>& free_list);

  TensorType images_type_;
  Types types_;  // Of the jitter, the keys and each target.
  std::vector<std::string> target_names_;
  std::shared_ptr<FreeList> free_image_memory_;
  std::shared_ptr<FreeList> free_images_;  // In ordinary memory.
  std::shared_ptr<FreeList> free_others_;
};

}  // namespace tic
