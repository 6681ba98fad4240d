#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/error.h"
#include "distributed/transport.h"

namespace tic {

// The one thread that uses the transport. It carries out exchanges in order while other threads
// compute, and keeps up the heartbeat. If a worker is lost or fails, it says so and ends the job,
// so no wait here fails, and none lasts for ever.
class MpiThread {
 public:
  // It must keep alive the memory that it names, unless its thread waits at once.
  using Exchange = std::function<Transport::Advance(Transport&)>;
  using Ticket = int64_t;

  // Returns once all workers have come.
  MpiThread(const Launch& launch, double timeout_secs);
  // Leaves the job. All workers must have finished their last exchange.
  ~MpiThread();
  MpiThread(const MpiThread&) = delete;
  MpiThread& operator=(const MpiThread&) = delete;

  const std::vector<std::string>& hosts() const { return hosts_; }

  Ticket post(Exchange exchange);
  void wait(Ticket ticket);

  // Worker 0 logs the first error of all, so one that every worker meets is logged once.
  [[noreturn]] void end_job(const Error& error);

 private:
  class Round;

  const int rank_;
  const double timeout_secs_;
  std::vector<std::string> hosts_;

  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::condition_variable has_finished_;
  std::deque<Exchange> queue_;  // The first may be under way.
  Ticket finished_ = 0;
  Ticket awaited_ = 0;
  bool is_prodded_ = false;
  std::optional<Error> own_failure_;
  std::jthread thread_;
};

}  // namespace tic
