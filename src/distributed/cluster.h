#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/tensor.h"

namespace tic {

class MpiThread;

// The processes of one job, which are its workers. A program that no launcher started is the only
// worker of its own. All must make the same exchanges in the same order. None of those fails: the
// loss of a worker ends the job.
class Cluster {
 public:
  Cluster() = default;  // Of this process alone.

  // Runs `work` as one of the launcher's workers, or alone, in which case MPI is never started.
  // Among several, only worker 0 logs what is no problem, an error on one ends them all, and none
  // returns before all are done. Call it before starting any thread.
  static void run(double stall_timeout_secs, const std::function<void(const Cluster&)>& work);

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(hosts_.size()); }
  bool is_chief() const { return rank_ == 0; }                      // It logs, saves and restores.
  const std::vector<std::string>& hosts() const { return hosts_; }  // By rank.
  std::string name_of(int rank) const;                              // "worker 2 (node-c)"
  std::vector<int> ranks_on_this_host() const;
  int most_on_one_host() const;

  // Of float tensors on the host, which must not overlap. It runs beside the caller, who leaves
  // both alone until finish() has returned for this or a later one. All get the same bits.
  int64_t start_sum(const Tensor& terms, const Tensor& sums) const;
  void finish(int64_t sum) const;

  void broadcast(std::span<std::byte> bytes) const;  // The chief's.
  std::vector<std::string> gather(std::string_view own) const;
  void meet() const;

  // For workers that know that another is about to fail, whose error is the one to log.
  [[noreturn]] void await_end() const;

 private:
  Cluster(MpiThread& courier, int rank);

  void gather_bytes(std::span<const std::byte> own, std::span<std::byte> all) const;

  MpiThread* mpi_thread_ = nullptr;
  int rank_ = 0;
  std::vector<std::string> hosts_ = {"this machine"};
};

}  // namespace tic
