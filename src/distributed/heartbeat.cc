#include "distributed/heartbeat.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/folders.h"

namespace tic {
namespace {

// Fractions of the timeout. A silent worker is reported first, since it blocks all the others, and
// since a GPU's timeout would fire too without naming it. Higher ranks wait longer, so that only
// one rank reports.
constexpr double kBeatInterval = 0.04;
constexpr double kMinSilence = 0.75;
constexpr double kMaxSilence = 0.9;
constexpr double kMaxAllBlocked = 0.95;

constexpr double kMaxBeatIntervalSecs = 1;

// A longer gap means that this worker was suspended, so it does not count as the others' silence.
constexpr double kMaxGapSecs = 0.25;

}  // namespace

std::string worker_name(const std::vector<std::string>& hosts, int rank) {
  return fmt::format("worker {} ({})", rank, hosts.at(rank));
}

Heartbeat::Heartbeat(std::vector<std::string> hosts, int rank, double timeout_secs)
    : hosts_(std::move(hosts)),
      rank_(rank),
      timeout_secs_(timeout_secs),
      silent_secs_(hosts_.size()) {
  if (rank != 0) peers_ = {0};
  for (int other = 1; rank == 0 && other < hosts_.size(); ++other) peers_.push_back(other);
}

double Heartbeat::beat_interval_secs() const {
  return std::min(kBeatInterval * timeout_secs_, kMaxBeatIntervalSecs);
}

void Heartbeat::on_beat(int rank, bool is_blocked) {
  silent_secs_.at(rank) = 0;
  if (!is_blocked) all_blocked_secs_ = 0;
}

void Heartbeat::advance(double seconds) {
  seconds = std::min(seconds, kMaxGapSecs);
  for (const int peer : peers_) silent_secs_[peer] += seconds;
  all_blocked_secs_ += seconds;
}

std::optional<std::string> Heartbeat::failure() const {
  const double rank_share = static_cast<double>(rank_) / hosts_.size();
  const double limit = kMinSilence + (kMaxSilence - kMinSilence) * rank_share;
  if (longest_silence() >= limit * timeout_secs_) return describe_silence();
  if (rank_ != 0 || all_blocked_secs_ < kMaxAllBlocked * timeout_secs_) return std::nullopt;
  return fmt::format(
      "stalled: all workers are alive, but for {:.0f} s nothing has got through between them. "
      "Check that each machine reaches every other, and name the network to use: mpirun --mca "
      "btl_tcp_if_include eth0",
      all_blocked_secs_);
}

double Heartbeat::longest_silence() const { return std::ranges::max(silent_secs_); }

std::string Heartbeat::describe_silence() const {
  // Workers that fell silent together sent their last beats at different times.
  std::vector<std::string> silent;
  for (const int peer : peers_) {
    if (silent_secs_[peer] > longest_silence() / 2) {
      silent.push_back(worker_name(hosts_, peer));
    }
  }
  const std::string own_name = worker_name(hosts_, rank_);
  if (silent.size() > 1 && silent.size() == peers_.size()) {
    return fmt::format(
        "stalled: {} has heard from no other worker for {:.0f} s, so it is likely cut off. Check "
        "its network",
        own_name, longest_silence());
  }
  return fmt::format(
      "stalled: {} {} dead, frozen or cut off: {} has heard nothing for {:.0f} s. Check the "
      "machine and its network",
      list_briefly(silent), silent.size() == 1 ? "is" : "are", own_name, longest_silence());
}

}  // namespace tic
