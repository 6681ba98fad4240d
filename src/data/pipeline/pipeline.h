#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "base/image_size.h"
#include "data/datasets/dataset.h"
#include "data/image/augmentation.h"
#include "data/image/preprocessing.h"
#include "data/pipeline/bad_examples.h"
#include "data/pipeline/batch.h"
#include "data/pipeline/bottleneck.h"
#include "data/pipeline/cache_plan.h"
#include "data/pipeline/example_order.h"
#include "data/pipeline/feature_table.h"
#include "data/pipeline/input_times.h"

namespace tic {

// One worker's part of the stream, which is dealt out round-robin, a few batches at a time. None
// reads the others' examples.
struct InputShard {
  int worker = 0;
  int workers = 1;
  int consecutive_batches = 1;
};

struct InputOptions {
  const Preprocessing* preprocessing = nullptr;
  ImageSize image_size;
  int batch_size = 0;            // The rows of one Batch.
  int threads = 1;               // --num_preprocessing_threads
  int prefetch_batches = 1;      // How many may be ready or being filled, beyond those handed out.
  bool adds_threads = false;     // Whether to start more, if the consumer waits and they wait too.
  CachePlan cache;               // For training alone.
  int64_t max_bad_examples = 0;  // The only number here that may be 0.
  std::set<int64_t> reported_bad_examples{};  // By an earlier pass over the dataset.
  Tensors image_memory{};                     // To build batches' images in, such as pinned memory.
  InputShard shard;
  std::shared_ptr<const FeatureTable> features{};  // If set, they take the place of the pictures.
  Augmentation augmentation;                       // For training alone, as is the rest.
  bool balanced_sampling = false;
  bool shuffles = true;  // Balanced sampling always does.
  Repetition repetition;
};

// Makes batches ahead of their use, on threads of its own. What a batch holds does not depend on
// the threads or the cache. The dataset must outlive the pipeline.
class InputPipeline {
 public:
  // Endless. Batch k, of all workers' together, holds the stream's positions from first_position +
  // k * batch_size onwards.
  static InputPipeline for_training(const Dataset& dataset, const InputOptions& options,
                                    uint64_t seed, int64_t first_position);

  // Every example once, in order, with neutral jitter. The last batch is padded with zero rows, and
  // a bad example's row is zeros too.
  static InputPipeline for_evaluation(const Dataset& dataset, const InputOptions& options);

  InputPipeline(InputPipeline&&) noexcept;
  InputPipeline& operator=(InputPipeline&&) noexcept;
  // Waits only for the one example that each thread has in hand. A thread that is stuck in a read
  // is left behind, if the dataset can be shared with it.
  ~InputPipeline();

  // For one thread at a time. Nothing at the end of an evaluation. Warns once of each bad example.
  // Past their limit, or if a read has failed, it throws, now and on every later call. A batch
  // stays valid while it is held, and its memory is reused afterwards.
  std::optional<Batch> next();

  // For the thread that calls next().
  bool must_wait_for(int64_t batches) const;
  const BadExamples& bad_examples() const;  // Those of the batches that were handed out.
  InputTimes times() const;  // Since the start. Subtract two readings to get those between.
  bool cache_is_filling() const;
  InputResources resources() const;  // Asks the system, so it is not for every step.

 private:
  class Workers;

  explicit InputPipeline(std::unique_ptr<Workers> workers);

  std::unique_ptr<Workers> workers_;
};

}  // namespace tic
