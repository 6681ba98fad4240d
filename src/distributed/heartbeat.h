#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tic {

// "worker 2 (node-c)"
std::string worker_name(const std::vector<std::string>& hosts, int rank);

// Tells from heartbeats which worker is dead, frozen or cut off. Worker 0 listens to all the
// others, and they listen to it. It reads no clock, and sends nothing itself.
class Heartbeat {
 public:
  Heartbeat(std::vector<std::string> hosts, int rank, double timeout_secs);

  const std::vector<int>& partners() const { return partners_; }  // It beats for these.
  double secs_between_beats() const;

  // A worker is held up if it has waited for one and the same exchange since its last beat. This
  // worker's own beats count too.
  void hear(int rank, bool is_held_up);
  void pass(double seconds);

  // What is wrong and what to do, once that is clear, which is within the timeout.
  std::optional<std::string> trouble() const;

 private:
  double longest_silence() const;
  std::string describe_silence() const;

  std::vector<std::string> hosts_;
  int rank_;
  double timeout_secs_;
  std::vector<int> partners_;
  std::vector<double> silent_secs_;  // By rank.
  double all_held_up_secs_ = 0;
};

}  // namespace tic
