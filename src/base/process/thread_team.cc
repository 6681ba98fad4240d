#include "base/process/thread_team.h"

#include <utility>

namespace tic {

ThreadTeam::ThreadTeam(int size, std::function<void()> on_failure)
    : on_failure_(std::move(on_failure)) {
  for (int member = 0; member < size; ++member) {
    threads_.emplace_back([this, member](const std::stop_token& stop) { serve(stop, member); });
  }
}

void ThreadTeam::run(const std::function<void(int member)>& job) {
  std::unique_lock lock(mutex_);
  job_ = &job;
  ++jobs_posted_;
  members_busy_ = threads_.size();
  job_posted_.notify_all();
  job_done_.wait(lock, [&] { return members_busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadTeam::serve(const std::stop_token& stop, int member) {
  std::unique_lock lock(mutex_);
  for (int64_t done = 0; job_posted_.wait(lock, stop, [&] { return jobs_posted_ > done; });
       ++done) {
    lock.unlock();
    attempt_job(member);
    lock.lock();
    if (--members_busy_ == 0) job_done_.notify_one();
  }
}

void ThreadTeam::attempt_job(int member) {
  try {
    (*job_)(member);
  } catch (...) {
    // Recorded before the others are released, so that the cause is reported and not its effects.
    if (const std::scoped_lock lock(mutex_); !failure_) failure_ = std::current_exception();
    on_failure_();
  }
}

}  // namespace tic
