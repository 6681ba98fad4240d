#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tic {

// "worker 2 (node-c)"
std::string worker_name(const std::vector<std::string>& hosts, int rank);

// Detects which worker is dead, frozen or cut off. Worker 0 monitors all the others, and they
// monitor worker 0. This class reads no clock and sends nothing: MpiThread does both.
class Heartbeat {
 public:
  Heartbeat(std::vector<std::string> hosts, int rank, double timeout_secs);

  const std::vector<int>& peers() const { return peers_; }  // The ranks to send beats to.
  double beat_interval_secs() const;

  // A worker is blocked if it has waited for the same collective since its last beat. Pass this
  // worker's own beats too.
  void on_beat(int rank, bool is_blocked);
  void advance(double seconds);

  // The error message for a stall. A stall is detected within the timeout.
  std::optional<std::string> failure() const;

 private:
  double longest_silence() const;
  std::string describe_silence() const;

  std::vector<std::string> hosts_;
  int rank_;
  double timeout_secs_;
  std::vector<int> peers_;
  std::vector<double> silent_secs_;  // By rank.
  double all_blocked_secs_ = 0;
};

}  // namespace tic
