#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/tensor.h"

namespace tic {

class MpiThread;

// The worker processes of one job, as in MPI_COMM_WORLD. A program that no launcher started is a
// cluster of one. All workers must call the same collectives in the same order. A collective never
// fails: the loss of a worker ends the job.
class Cluster {
 public:
  Cluster() = default;  // Of this process alone.
  Cluster(MpiThread& mpi_thread, int rank);

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(hosts_.size()); }
  bool is_chief() const { return rank_ == 0; }                      // Logs, saves and restores.
  const std::vector<std::string>& hosts() const { return hosts_; }  // By rank.
  std::string name_of(int rank) const;                              // "worker 2 (node-c)"
  std::vector<int> ranks_on_this_host() const;
  int max_ranks_per_host() const;

  // An asynchronous sum of float tensors on the host, which must not overlap. Leave both alone
  // until wait() has returned for this ticket or a later one. All workers get the same bits.
  int64_t start_all_reduce(const Tensor& input, const Tensor& output) const;
  void wait(int64_t ticket) const;

  void broadcast(std::span<std::byte> bytes) const;  // From the chief.
  std::vector<std::string> all_gather(std::string_view own) const;
  void barrier() const;

  // Blocks until the job ends. Call it when another worker is about to fail, and to log the error.
  [[noreturn]] void await_end() const;

 private:
  void all_gather_bytes(std::span<const std::byte> own, std::span<std::byte> all) const;

  MpiThread* mpi_thread_ = nullptr;
  int rank_ = 0;
  std::vector<std::string> hosts_ = {"this machine"};
};

}  // namespace tic
