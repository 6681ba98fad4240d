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
struct Troubles {
  std::vector<Fault> faults;
  std::exception_ptr failure;  // The earliest that ends the stream. No fault lies beyond it.
  int64_t failed_position = INT64_MAX;

  bool empty() const { return faults.empty() && !failure; }
  void add(const Troubles& others);
};

// Batches that are ready or in the making, in order. One consumer keeps it stocked with empty ones,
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
    Troubles troubles;
  };

  // For the consumer.
  void open(Batch batch, int64_t first_position);
  int64_t size() const;
  bool must_wait_for(int64_t batches) const;  // The first so many, unless one is in trouble.
  // Waits for the first batch. Once a row of it is in trouble, it waits only so long for the
  // others, since a thread may be stuck. The batch stays in the queue.
  Front wait_for_front(double patience_secs);
  void pop_front();
  InputTimes times() const;

  // For the threads. It waits for free rows, and gives nothing once the thread is to stop.
  std::optional<Claim> claim(int64_t most_rows, const std::stop_token& stop);
  void finish(const Claim& claim, const InputTimes& times, const Troubles& troubles);

 private:
  struct Job {
    Batch batch;
    int64_t first_position = 0;
    int64_t rows_claimed = 0;
    int64_t rows_finished = 0;
    Troubles troubles;

    bool has_unclaimed_rows() const { return rows_claimed < batch.examples; }
    bool finished() const { return rows_finished == batch.examples; }
  };

  mutable std::mutex mutex_;
  InputTimes times_;
  std::deque<Job> jobs_;  // Claims point into it, and a deque moves no element.
  std::condition_variable_any job_opened_;
  std::condition_variable job_has_news_;
};

}  // namespace tic
