#include "distributed/step_sync.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tic {
namespace {

// Each worker fills its own row of a table of zeros, so a sum gathers them in log(workers) hops.
enum Column { kStopSignal, kOutOfTime, kAskedToSave, kNoInput, kSecondsWaited, kColumns };

// A straggler costs the others at least this share of their time.
constexpr double kLeastDelay = 0.1;

}  // namespace

// The straggler is the one who waits least.
Waiting judge_waiting(std::vector<double> seconds_waited, double seconds) {
  if (seconds <= 0) return {};
  const double total = std::accumulate(seconds_waited.begin(), seconds_waited.end(), 0.0);
  Waiting waiting{.share = std::min(total / seconds_waited.size() / seconds, 1.0)};
  const auto last = std::ranges::min_element(seconds_waited) - seconds_waited.begin();
  std::ranges::sort(seconds_waited);
  const double median = seconds_waited[seconds_waited.size() / 2];
  if (median - seconds_waited.front() >= kLeastDelay * seconds) waiting.straggler = last;
  return waiting;
}

StepSync::StepSync(const Cluster& cluster) : cluster_(cluster), seconds_waited_(cluster.size()) {}

StopFlags StepSync::hold(const StopFlags& own, double seconds_in_sums) {
  const TensorType table = floats({cluster_.size(), kColumns});
  const Tensor told = Tensor::zeros(table);
  const Tensor heard = Tensor::zeros(table);
  const auto row_of = [](const Tensor& tensor, int rank) {
    return tensor.values<float>().subspan(rank * kColumns, kColumns);
  };

  const double waited = seconds_in_sums + seconds_in_roll_calls_;
  const std::span<float> own_row = row_of(told, cluster_.rank());
  own_row[kStopSignal] = own.stop_signal.value_or(0);
  own_row[kOutOfTime] = own.is_out_of_time;
  own_row[kAskedToSave] = own.is_asked_to_save;
  own_row[kNoInput] = own.has_no_input;
  own_row[kSecondsWaited] = waited - std::exchange(seconds_told_, waited);

  const Stopwatch step_sync;
  cluster_.finish(cluster_.start_sum(told, heard));
  // The first one also waits for workers that are still starting.
  const bool counts = since_held_.has_value();
  if (counts) {
    seconds_in_roll_calls_ += step_sync.seconds();
    seconds_ += since_held_->seconds();
  }
  since_held_.emplace();

  StopFlags all;
  for (int rank = 0; rank < cluster_.size(); ++rank) {
    const std::span<const float> row = row_of(heard, rank);
    if (row[kStopSignal] != 0) all.stop_signal = static_cast<int>(row[kStopSignal]);
    all.is_out_of_time |= row[kOutOfTime] != 0;
    all.is_asked_to_save |= row[kAskedToSave] != 0;
    all.has_no_input |= row[kNoInput] != 0;
    if (counts) seconds_waited_[rank] += row[kSecondsWaited];
  }
  return all;
}

Waiting StepSync::take_waiting() {
  return judge_waiting(std::exchange(seconds_waited_, std::vector<double>(cluster_.size())),
                       std::exchange(seconds_, 0));
}

}  // namespace tic
