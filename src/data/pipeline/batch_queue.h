#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "data/pipeline/bad_examples.h"
#include "data/pipeline/batch.h"
#include "data/pipeline/input_times.h"

namespace tic {

// What went wrong with some rows. Each kind is in the order of the stream.
struct RowErrors {
  std::vector<ExampleError> bad_examples;
  std::exception_ptr failure;  // The earliest fatal error. Later bad examples are dropped.
  int64_t failed_position = INT64_MAX;

  bool empty() const { return bad_examples.empty() && !failure; }
  void add(const RowErrors& others);
};

// The prefetched batches, ready or being filled, in order. One consumer adds empty batches,
// and any number of threads fill the earliest rows that are free.
class BatchQueue {
 private:
  struct Job;

 public:
  // Rows that one thread writes, with no lock held.
  struct Claim {
    Job* job = nullptr;
    const Batch* batch = nullptr;
    int64_t first_position = 0;
    int64_t first_row = 0;
    int64_t rows = 0;
  };

  struct Front {
    std::optional<Batch> batch;  // Nothing while some of its rows are not written.
    RowErrors errors;
  };

  // For the consumer.
  void open(Batch batch, int64_t first_position);
  int64_t size() const;
  bool must_wait_for(int64_t batches) const;  // False if one of them has an error.
  // Waits for the first batch. Once a row has an error, the other rows get only the timeout, since
  // a thread may be stuck. The batch stays in the queue.
  Front wait_for_front(double timeout_secs);
  void pop_front();
  InputTimes times() const;

  // For the threads. Waits for free rows, and returns nothing once the thread is to stop.
  std::optional<Claim> claim(int64_t max_rows, const std::stop_token& stop);
  void finish(const Claim& claim, const InputTimes& times, const RowErrors& errors);

 private:
  struct Job {
    Batch batch;
    int64_t first_position = 0;
    int64_t rows_claimed = 0;
    int64_t rows_finished = 0;
    RowErrors errors;

    bool has_unclaimed_rows() const { return rows_claimed < batch.examples; }
    bool finished() const { return rows_finished == batch.examples; }
  };

  mutable std::mutex mutex_;
  InputTimes times_;
  std::deque<Job> jobs_;  // Claims point into it, and a deque moves no element.
  std::condition_variable_any job_opened_;
  std::condition_variable job_updated_;
};

}  // namespace tic
