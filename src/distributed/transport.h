#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "distributed/launch.h"

namespace tic {

// MPI's non-blocking calls. Only the thread that opened the transport may use it. No call waits for
// another worker, unless its comment says so.
class Transport {
 public:
  // As MPI_Test: makes progress, and returns whether the collective is done. Nothing progresses
  // between calls.
  using Request = std::function<bool()>;

  struct Message {
    int sender;
    std::string text;
  };

  virtual ~Transport() = default;

  virtual const std::vector<std::string>& hosts() const = 0;  // By rank.

  // Collectives. All workers start the same ones in the same order, and leave the buffers alone
  // until each is done.
  virtual Request start_all_reduce(std::span<const float> input, std::span<float> output) = 0;
  virtual Request start_broadcast(std::span<std::byte> bytes) = 0;  // From rank 0.
  virtual Request start_all_gather(std::span<const std::byte> own, std::span<std::byte> all) = 0;

  // Point-to-point messages, independent of the collectives.
  virtual void send(int rank, std::string text) = 0;
  virtual std::optional<Message> receive() = 0;

  // Both may block. All workers finalize together; any one can make the launcher end the job.
  virtual void finalize() = 0;
  virtual void end_job(int exit_status) = 0;
};

// Blocks until all workers have joined. Call it only once in a process.
std::unique_ptr<Transport> open_mpi(const Launch& launch);

}  // namespace tic
