#include "distributed/heartbeat.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/folders.h"

namespace tic {
namespace {

// Shares of the timeout. Silence comes first, since it holds everybody up, and since a wait for a
// GPU would run out too, with no name to give. Higher ranks are more patient, so that one speaks.
constexpr double kBetweenBeats = 0.04;
constexpr double kLeastPatience = 0.75;
constexpr double kMostPatience = 0.9;
constexpr double kPatienceWithExchange = 0.95;

constexpr double kMostSecsBetweenBeats = 1;

// A longer gap means that this worker was suspended, which is no fault of the others'.
constexpr double kLongestGapSecs = 0.25;

}  // namespace

std::string worker_name(const std::vector<std::string>& hosts, int rank) {
  return fmt::format("worker {} ({})", rank, hosts.at(rank));
}

Heartbeat::Heartbeat(std::vector<std::string> hosts, int rank, double timeout_secs)
    : hosts_(std::move(hosts)),
      rank_(rank),
      timeout_secs_(timeout_secs),
      silent_secs_(hosts_.size()) {
  if (rank != 0) partners_ = {0};
  for (int other = 1; rank == 0 && other < hosts_.size(); ++other) partners_.push_back(other);
}

double Heartbeat::secs_between_beats() const {
  return std::min(kBetweenBeats * timeout_secs_, kMostSecsBetweenBeats);
}

void Heartbeat::hear(int rank, bool is_held_up) {
  silent_secs_.at(rank) = 0;
  if (!is_held_up) all_held_up_secs_ = 0;
}

void Heartbeat::pass(double seconds) {
  seconds = std::min(seconds, kLongestGapSecs);
  for (const int partner : partners_) silent_secs_[partner] += seconds;
  all_held_up_secs_ += seconds;
}

std::optional<std::string> Heartbeat::trouble() const {
  const double place = static_cast<double>(rank_) / hosts_.size();
  const double patience = kLeastPatience + (kMostPatience - kLeastPatience) * place;
  if (longest_silence() >= patience * timeout_secs_) return describe_silence();
  if (rank_ != 0 || all_held_up_secs_ < kPatienceWithExchange * timeout_secs_) return std::nullopt;
  return fmt::format(
      "stalled: all workers are alive, but for {:.0f} s nothing has got through between them. "
      "Check that each machine reaches every other, and name the network to use: mpirun --mca "
      "btl_tcp_if_include eth0",
      all_held_up_secs_);
}

double Heartbeat::longest_silence() const { return std::ranges::max(silent_secs_); }

std::string Heartbeat::describe_silence() const {
  // Workers that fell silent together sent their last beats at different times.
  std::vector<std::string> silent;
  for (const int partner : partners_) {
    if (silent_secs_[partner] > longest_silence() / 2) {
      silent.push_back(worker_name(hosts_, partner));
    }
  }
  const std::string own_name = worker_name(hosts_, rank_);
  if (silent.size() > 1 && silent.size() == partners_.size()) {
    return fmt::format(
        "stalled: {} has heard from no other worker for {:.0f} s, so it is likely cut off. Check "
        "its network",
        own_name, longest_silence());
  }
  return fmt::format(
      "stalled: {} {} dead, frozen or cut off: {} has heard nothing for {:.0f} s. Check the "
      "machine "
      "and its network",
      list_briefly(silent), silent.size() == 1 ? "is" : "are", own_name, longest_silence());
}

}  // namespace tic
