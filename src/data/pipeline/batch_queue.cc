#include "data/pipeline/batch_queue.h"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <utility>

#include "base/stopwatch.h"

namespace tic {

void RowErrors::add(const RowErrors& others) {
  if (others.failed_position < failed_position) {
    failure = others.failure;
    failed_position = others.failed_position;
  }
  for (const ExampleError& bad : others.bad_examples) {
    bad_examples.insert(
        std::ranges::upper_bound(bad_examples, bad.position, {}, &ExampleError::position), bad);
  }
  std::erase_if(bad_examples,
                [&](const ExampleError& bad) { return bad.position > failed_position; });
}

void BatchQueue::open(Batch batch, int64_t first_position) {
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back({.batch = std::move(batch), .first_position = first_position});
  }
  job_opened_.notify_all();
}

int64_t BatchQueue::size() const {
  const std::scoped_lock lock(mutex_);
  return std::ssize(jobs_);
}

bool BatchQueue::must_wait_for(int64_t batches) const {
  const std::scoped_lock lock(mutex_);
  const auto first = jobs_ | std::views::take(batches);
  return !std::ranges::all_of(first, &Job::finished) &&
         std::ranges::all_of(first, &RowErrors::empty, &Job::errors);
}

BatchQueue::Front BatchQueue::wait_for_front(double timeout_secs) {
  std::unique_lock lock(mutex_);
  const Job& job = jobs_.front();
  if (!job.finished()) {
    const Stopwatch waiting;
    job_updated_.wait(lock, [&] { return job.finished() || !job.errors.empty(); });
    job_updated_.wait_for(lock, std::chrono::duration<double>(timeout_secs),
                          [&] { return job.finished(); });
    times_.waiting += waiting.seconds();
  }
  return {job.finished() ? std::optional(job.batch) : std::nullopt, job.errors};
}

void BatchQueue::pop_front() {
  const std::scoped_lock lock(mutex_);
  jobs_.pop_front();
}

InputTimes BatchQueue::times() const {
  const std::scoped_lock lock(mutex_);
  return times_;
}

std::optional<BatchQueue::Claim> BatchQueue::claim(int64_t max_rows, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  job_opened_.wait(lock, stop, [&] { return !jobs_.empty() && jobs_.back().has_unclaimed_rows(); });
  if (stop.stop_requested()) return std::nullopt;
  Job& job = *std::ranges::find_if(jobs_, &Job::has_unclaimed_rows);
  const Claim claim{.job = &job,
                    .batch = &job.batch,
                    .first_position = job.first_position + job.rows_claimed,
                    .first_row = job.rows_claimed,
                    .rows = std::min(max_rows, job.batch.examples - job.rows_claimed)};
  job.rows_claimed += claim.rows;
  return claim;
}

void BatchQueue::finish(const Claim& claim, const InputTimes& times, const RowErrors& errors) {
  const std::scoped_lock lock(mutex_);
  times_ = times_ + times;
  Job& job = *claim.job;
  job.errors.add(errors);
  job.rows_finished += claim.rows;
  if (job.finished() || !errors.empty()) job_updated_.notify_one();
}

}  // namespace tic
