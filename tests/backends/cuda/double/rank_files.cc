#include "tests/backends/cuda/double/rank_files.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <set>

#include "base/files.h"
#include "tests/backends/cuda/double/rule.h"

namespace cuda_double {
namespace {

namespace fs = std::filesystem;

// It appears whole, and is not worth a sync.
void put(const fs::path& file, const std::string& contents) {
  const fs::path partial = file.string() + ".partial";
  std::ofstream(partial, std::ios::binary) << contents;
  fs::rename(partial, file);
}

}  // namespace

RankFiles::RankFiles(const fs::path& folder, const std::string& id, int size)
    : prefix_(folder / id), size_(size) {}

void RankFiles::join(int rank, int gpu_number) const {
  rule(rank < size_ && !fs::exists(rank_file(rank)), "each rank is taken once");
  put(rank_file(rank), std::to_string(gpu_number));
}

bool RankFiles::all_have_joined() const {
  std::set<std::string> gpus;
  for (int rank = 0; rank < size_; ++rank) {
    if (!fs::exists(rank_file(rank))) return false;
    rule(gpus.insert(tic::read_file(rank_file(rank))).second, "each rank has a device of its own");
  }
  return true;
}

void RankFiles::publish(int64_t call, int rank, const std::string& what,
                        const std::vector<float>& values) const {
  const auto* bytes = reinterpret_cast<const char*>(values.data());
  put(part_file(call, rank), what + std::string(bytes, values.size() * sizeof(float)));
  // All have published the call before, so all are done with the one before that.
  fs::remove(part_file(call - 2, rank));
}

bool RankFiles::is_begun(int64_t call) const {
  for (int rank = 0; rank < size_; ++rank) {
    if (fs::exists(part_file(call, rank))) return true;
  }
  return false;
}

std::optional<std::vector<std::vector<float>>> RankFiles::collect(int64_t call,
                                                                  const std::string& what) const {
  for (int rank = 0; rank < size_; ++rank) {
    if (!fs::exists(part_file(call, rank))) return std::nullopt;
  }
  std::vector<std::vector<float>> parts;
  for (int rank = 0; rank < size_; ++rank) {
    const std::string contents = tic::read_file(part_file(call, rank));
    rule(contents.starts_with(what), "all ranks call the same collectives in the same order");
    std::vector<float>& part = parts.emplace_back((contents.size() - what.size()) / sizeof(float));
    std::memcpy(part.data(), contents.data() + what.size(), part.size() * sizeof(float));
  }
  return parts;
}

fs::path RankFiles::rank_file(int rank) const { return fmt::format("{}.rank{}", prefix_, rank); }

fs::path RankFiles::part_file(int64_t call, int rank) const {
  return fmt::format("{}.call{}.{}", prefix_, call, rank);
}

}  // namespace cuda_double
