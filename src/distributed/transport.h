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

// How bytes get from one worker to another. Only the thread that opened it may use it. No call
// waits for another worker, unless it says so.
class Transport {
 public:
  // Moves an exchange along, and says whether it is done. Nothing moves between calls.
  using Advance = std::function<bool()>;

  struct Note {
    int sender;
    std::string text;
  };

  virtual ~Transport() = default;

  virtual const std::vector<std::string>& hosts() const = 0;  // By rank.

  // Exchanges. All workers start the same ones in the same order, and leave the memory alone until
  // each is done.
  virtual Advance start_sum(std::span<const float> terms, std::span<float> sums) = 0;
  virtual Advance start_broadcast(std::span<std::byte> bytes) = 0;  // From rank 0.
  virtual Advance start_gather(std::span<const std::byte> own, std::span<std::byte> all) = 0;

  // Short texts, beside the exchanges.
  virtual void send(int rank, std::string text) = 0;
  virtual std::optional<Note> receive() = 0;

  // Both may wait. All workers leave together; any one can have the launcher end them all.
  virtual void leave() = 0;
  virtual void end_job(int exit_status) = 0;
};

// Waits for all workers. Only once in a process.
std::unique_ptr<Transport> open_mpi(const Launch& launch);

}  // namespace tic
