#include "data/pipeline/pipeline.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <limits>
#include <stop_token>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/process/activity.h"
#include "base/process/machine.h"
#include "base/process/processor_time.h"
#include "data/pipeline/batch_pool.h"
#include "data/pipeline/batch_queue.h"
#include "data/pipeline/example_stream.h"

namespace tic {
namespace {

// Threads claim rows in runs: short enough for all to share a batch, and long enough that locking
// costs little beside the smallest pictures.
constexpr int64_t kMaxRowsPerClaim = 8;

// How long the consumer waits, in all, before the number of threads is looked at again.
constexpr double kAutotuneWaitSeconds = 0.25;

// How long a thread that may be stuck can hold up an error, or the end of a run.
constexpr double kStuckThreadTimeoutSeconds = 2;

struct Positions {
  int64_t first = 0;
  int64_t end = std::numeric_limits<int64_t>::max();
};

// All that the threads use. They share its ownership, so that a stuck thread can be detached.
struct SharedState {
  SharedState(const Dataset& given, const InputOptions& options)
      : own_dataset(given.share()),
        dataset(own_dataset != nullptr ? *own_dataset : given),
        features(options.features) {}

  const std::shared_ptr<const Dataset> own_dataset;  // Null if the caller's has to be used.
  const Dataset& dataset;
  const std::shared_ptr<const FeatureTable> features;  // May be null.
  std::unique_ptr<PictureCache> cache;                 // May be null.
  ExampleStream stream;                                // Each thread takes a copy.
  BatchQueue queue;
  std::atomic<int64_t> rows_per_claim = 1;
};

void write_rows(ExampleStream& stream, BatchQueue& queue, const BatchQueue::Claim& claim,
                const std::stop_token& stop) {
  StreamStats stats;
  RowErrors errors;
  const double start = processor_seconds_of_this_thread();
  for (int64_t i = 0; i < claim.rows && !errors.failure && !stop.stop_requested(); ++i) {
    try {
      stream(claim.first_position + i, *claim.batch, claim.first_row + i, stats);
    } catch (...) {
      errors = {.failure = std::current_exception(), .failed_position = claim.first_position + i};
    }
  }
  stats.times.computing = processor_seconds_of_this_thread() - start;
  errors.bad_examples = std::move(stats.bad_examples);
  queue.finish(claim, stats.times, errors);
}

struct Reader {
  std::future<void> done;
  std::jthread thread;
};

Reader start_reader(const std::shared_ptr<SharedState>& shared, size_t number) {
  std::promise<void> done;
  Reader reader{.done = done.get_future()};
  reader.thread = std::jthread([shared, number, stream = shared->stream,
                                done = std::move(done)](const std::stop_token& stop) mutable {
    name_this_thread(fmt::format("reader {}", number));
    while (const auto claim = shared->queue.claim(shared->rows_per_claim, stop)) {
      write_rows(stream, shared->queue, *claim, stop);
    }
    done.set_value();
  });
  return reader;
}

TensorType images_type(DType dtype, const Dataset& dataset, const InputOptions& options) {
  if (options.features) return floats({options.batch_size, 1, 1, options.features->depth});
  return {dtype, options.image_size.of_batch(options.batch_size, dataset.info().channels)};
}

Order order_for(const Dataset& dataset, const InputOptions& options, uint64_t seed) {
  if (options.balanced_sampling)
    return {BalancedOrder(strata_of(dataset), seed), options.repetition};
  if (!options.shuffles) return {StoredOrder{dataset.size()}, options.repetition};
  return {ExampleOrder(dataset.shard_sizes(), seed), options.repetition};
}

const Preprocessing& checked_preprocessing(const InputOptions& options) {
  ensure(options.preprocessing != nullptr && options.image_size.area() > 0 &&
             options.batch_size > 0 && options.threads > 0 && options.prefetch_batches > 0,
         "every input option is set");
  return *options.preprocessing;
}

}  // namespace

// The consumer's side: it keeps batches open in the queue, and looks after the threads.
class InputPipeline::Workers {
 public:
  Workers(std::shared_ptr<SharedState> shared, Positions positions, TensorType images,
          const InputOptions& options, std::string_view bad_example_action)
      : options_(options),
        shared_(std::move(shared)),
        unopened_(positions),
        pool_(std::move(images), shared_->dataset.info().targets, options.image_memory),
        bad_examples_(options.max_bad_examples, bad_example_action, options.reported_bad_examples) {
    skip_shards(options.shard.worker);
    for (int i = 0; i < options.prefetch_batches; ++i) open_batch();
    start_threads(options.threads);
  }

  // Every thread is asked to stop before any is joined, so that they stop in parallel.
  ~Workers() {
    for (Reader& reader : readers_) reader.thread.request_stop();
    if (shared_->own_dataset == nullptr) return;
    const auto deadline = std::chrono::steady_clock::now() +
                          std::chrono::duration<double>(kStuckThreadTimeoutSeconds);
    for (Reader& reader : readers_) {
      if (reader.done.wait_until(deadline) == std::future_status::timeout) reader.thread.detach();
    }
  }

  std::optional<Batch> next() {
    BatchQueue& queue = shared_->queue;
    if (queue.size() == 0) return std::nullopt;
    BatchQueue::Front front;
    while (!front.batch) {
      front = queue.wait_for_front(kStuckThreadTimeoutSeconds);
      for (const ExampleError& bad : front.errors.bad_examples) bad_examples_.add(bad);
      if (front.errors.failure) std::rethrow_exception(front.errors.failure);
    }
    queue.pop_front();
    open_batch();
    if (options_.adds_threads) add_threads_if_they_would_help();
    return std::move(front.batch);
  }

  bool must_wait_for(int64_t batches) const { return shared_->queue.must_wait_for(batches); }
  const BadExamples& bad_examples() const { return bad_examples_; }
  InputTimes times() const { return shared_->queue.times(); }

  bool cache_is_filling() const {
    return shared_->cache != nullptr && shared_->cache->is_filling();
  }

  InputResources resources() const {
    return {.threads = static_cast<int>(readers_.size()),
            .adds_threads = options_.adds_threads,
            .cores = available_cores(),
            .free_memory = available_memory(),
            .cache = options_.cache,
            .cache_is_filling = cache_is_filling()};
  }

 private:
  // A thread that waits for a disk or a network leaves its core to another.
  void add_threads_if_they_would_help() {
    const InputTimes now = times();
    if (now.waiting - times_when_counted_.waiting < kAutotuneWaitSeconds) return;
    const InputTimes recent = now - std::exchange(times_when_counted_, now);
    start_threads(threads_to_fill_cores(recent, /*cores=*/options_.threads));
  }

  // Up to `wanted` in all. A thread beyond one for each open row would never find work.
  void start_threads(int64_t wanted) {
    const int64_t count = std::min(wanted, options_.batch_size * shared_->queue.size());
    if (count <= std::ssize(readers_)) return;
    shared_->rows_per_claim = std::clamp<int64_t>(options_.batch_size / count, 1, kMaxRowsPerClaim);
    try {
      while (std::ssize(readers_) < count) {
        readers_.push_back(start_reader(shared_, readers_.size()));
      }
    } catch (const std::system_error& error) {
      fail("cannot start {} input threads: {}. Lower --num_preprocessing_threads", count,
           error.what());
    }
  }

  void open_batch() {
    if (unopened_.first == unopened_.end) return;
    Batch batch = pool_.take();
    const int64_t rows = options_.batch_size;
    batch.examples = std::min(rows, unopened_.end - unopened_.first);
    for (int64_t row = batch.examples; row < rows; ++row) write_padding(batch, row);
    const int64_t first = std::exchange(unopened_.first, unopened_.first + batch.examples);
    shared_->queue.open(std::move(batch), first);
    if (++opened_ % options_.shard.consecutive_batches == 0) {
      skip_shards(options_.shard.workers - 1);
    }
  }

  void skip_shards(int64_t shards) {
    const int64_t positions = shards * options_.shard.consecutive_batches * options_.batch_size;
    unopened_.first += std::min(positions, unopened_.end - unopened_.first);
  }

  const InputOptions options_;
  const std::shared_ptr<SharedState> shared_;
  Positions unopened_;
  int64_t opened_ = 0;
  BatchPool pool_;
  BadExamples bad_examples_;
  InputTimes times_when_counted_;
  std::vector<Reader> readers_;
};

InputPipeline InputPipeline::for_training(const Dataset& dataset, const InputOptions& options,
                                          uint64_t seed, int64_t first_position) {
  ensure(first_position >= 0, "the stream starts at position 0");
  auto shared = std::make_shared<SharedState>(dataset, options);
  if (options.cache.budget > 0) {
    shared->cache = std::make_unique<PictureCache>(dataset.size(), options.cache.budget);
  }
  const Order order = order_for(dataset, options, seed);
  shared->stream = options.features
                       ? training_stream(shared->dataset, order, *shared->features, seed)
                       : training_stream(shared->dataset, order, checked_preprocessing(options),
                                         options.augmentation, seed, shared->cache.get());
  const DType levels = options.features ? DType::kFloat32 : options.preprocessing->training_type;
  return InputPipeline(
      std::make_unique<Workers>(std::move(shared), Positions{.first = first_position},
                                images_type(levels, dataset, options), options, "replaced"));
}

InputPipeline InputPipeline::for_evaluation(const Dataset& dataset, const InputOptions& options) {
  auto shared = std::make_shared<SharedState>(dataset, options);
  shared->stream = options.features
                       ? evaluation_stream(shared->dataset, *shared->features)
                       : evaluation_stream(shared->dataset, checked_preprocessing(options));
  return InputPipeline(std::make_unique<Workers>(
      std::move(shared), Positions{.end = dataset.size()},
      images_type(DType::kFloat32, dataset, options), options, "left out"));
}

InputPipeline::InputPipeline(std::unique_ptr<Workers> workers) : workers_(std::move(workers)) {}
InputPipeline::InputPipeline(InputPipeline&&) noexcept = default;
InputPipeline& InputPipeline::operator=(InputPipeline&&) noexcept = default;
InputPipeline::~InputPipeline() = default;

std::optional<Batch> InputPipeline::next() { return workers_->next(); }
bool InputPipeline::must_wait_for(int64_t batches) const {
  return workers_->must_wait_for(batches);
}
const BadExamples& InputPipeline::bad_examples() const { return workers_->bad_examples(); }
InputTimes InputPipeline::times() const { return workers_->times(); }
bool InputPipeline::cache_is_filling() const { return workers_->cache_is_filling(); }
InputResources InputPipeline::resources() const { return workers_->resources(); }

}  // namespace tic
