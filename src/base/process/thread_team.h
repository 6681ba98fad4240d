#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tic {

// A pool whose threads all run each job. A member is always the same thread, as devices require.
class ThreadTeam {
 public:
  // If a member throws, `on_failure` runs on its thread. It must release the members that might be
  // waiting for that one.
  ThreadTeam(int size, std::function<void()> on_failure);

  // Calls job(member) on every member, waits for all, and rethrows the earliest exception.
  void run(const std::function<void(int member)>& job);

 private:
  void serve(const std::stop_token& stop, int member);
  void attempt_job(int member);

  std::function<void()> on_failure_;
  std::mutex mutex_;
  std::condition_variable_any job_posted_;
  std::condition_variable job_done_;
  const std::function<void(int)>* job_ = nullptr;
  int64_t jobs_posted_ = 0;
  size_t members_busy_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;  // Last, so that they are joined first.
};

}  // namespace tic
