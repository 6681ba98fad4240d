#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cuda_double {

// How NCCL ranks in several processes reach each other: through files in one folder.
// <id>.rank<k> holds rank k's GPU, as nvidia-smi counts, and stays for tests to read.
class RankFiles {
 public:
  RankFiles(const std::filesystem::path& folder, const std::string& id, int size);

  void join(int rank, int gpu_number) const;
  bool all_have_joined() const;

  // A rank's part in its collective number `call`. `what` must be the same for all.
  void publish(int64_t call, int rank, const std::string& what,
               const std::vector<float>& values) const;
  bool is_begun(int64_t call) const;
  // By rank. Nothing until all are there.
  std::optional<std::vector<std::vector<float>>> collect(int64_t call,
                                                         const std::string& what) const;

 private:
  std::filesystem::path rank_file(int rank) const;
  std::filesystem::path part_file(int64_t call, int rank) const;

  std::string prefix_;
  int size_;
};

}  // namespace cuda_double
