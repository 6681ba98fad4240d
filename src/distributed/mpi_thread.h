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

// The one thread that calls MPI. It runs collectives in order while other threads compute, and
// sends and checks heartbeats. If a worker is lost or fails, this thread logs the cause and ends
// the job, so no wait here fails or lasts forever.
class MpiThread {
 public:
  // Starts a collective. It must own the buffers that it uses, unless the caller waits at once.
  using Collective = std::function<Transport::Request(Transport&)>;
  using Ticket = int64_t;

  // Returns once all workers have joined.
  MpiThread(const Launch& launch, double timeout_secs);
  // Finalizes MPI. All workers must have finished their last collective.
  ~MpiThread();
  MpiThread(const MpiThread&) = delete;
  MpiThread& operator=(const MpiThread&) = delete;

  const std::vector<std::string>& hosts() const { return hosts_; }

  Ticket post(Collective collective);
  void wait(Ticket ticket);

  // Worker 0 logs the job's first error, so an error that all workers hit is logged once.
  [[noreturn]] void end_job(const Error& error);

 private:
  class Loop;

  const int rank_;
  const double timeout_secs_;
  std::vector<std::string> hosts_;

  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::condition_variable has_finished_;
  std::deque<Collective> queue_;  // The first may be in flight.
  Ticket finished_ = 0;
  Ticket awaited_ = 0;
  bool wake_up_ = false;
  std::optional<Error> own_failure_;
  std::jthread thread_;
};

}  // namespace tic
