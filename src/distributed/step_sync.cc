#include "distributed/step_sync.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tic {
namespace {

// Each worker fills its own row of a table of zeros, so an all-reduce gathers them in log(workers)
// hops.
enum Column { kStopSignal, kOutOfTime, kAskedToSave, kNoInput, kSecondsWaited, kColumns };

// A straggler costs the others at least this share of their time.
constexpr double kMinStragglerDelay = 0.1;

}  // namespace

// The straggler is the worker that waits least.
WaitStats wait_stats(std::vector<double> seconds_waited, double seconds) {
  if (seconds <= 0) return {};
  const double total = std::accumulate(seconds_waited.begin(), seconds_waited.end(), 0.0);
  WaitStats stats{.share = std::min(total / seconds_waited.size() / seconds, 1.0)};
  const auto last = std::ranges::min_element(seconds_waited) - seconds_waited.begin();
  std::ranges::sort(seconds_waited);
  const double median = seconds_waited[seconds_waited.size() / 2];
  if (median - seconds_waited.front() >= kMinStragglerDelay * seconds) stats.straggler = last;
  return stats;
}

StepSync::StepSync(const Cluster& cluster) : cluster_(cluster), seconds_waited_(cluster.size()) {}

StopFlags StepSync::sync(const StopFlags& own, double all_reduce_secs) {
  const TensorType table = floats({cluster_.size(), kColumns});
  const Tensor sent = Tensor::zeros(table);
  const Tensor received = Tensor::zeros(table);
  const auto row_of = [](const Tensor& tensor, int rank) {
    return tensor.values<float>().subspan(rank * kColumns, kColumns);
  };

  const double waited = all_reduce_secs + sync_secs_;
  const std::span<float> own_row = row_of(sent, cluster_.rank());
  own_row[kStopSignal] = own.stop_signal.value_or(0);
  own_row[kOutOfTime] = own.is_out_of_time;
  own_row[kAskedToSave] = own.is_asked_to_save;
  own_row[kNoInput] = own.has_no_input;
  own_row[kSecondsWaited] = waited - std::exchange(reported_secs_, waited);

  const Stopwatch time;
  cluster_.wait(cluster_.start_all_reduce(sent, received));
  // The first sync is not counted, since it waits for workers that are still starting.
  const bool counts = since_sync_.has_value();
  if (counts) {
    sync_secs_ += time.seconds();
    seconds_ += since_sync_->seconds();
  }
  since_sync_.emplace();

  StopFlags all;
  for (int rank = 0; rank < cluster_.size(); ++rank) {
    const std::span<const float> row = row_of(received, rank);
    if (row[kStopSignal] != 0) all.stop_signal = static_cast<int>(row[kStopSignal]);
    all.is_out_of_time |= row[kOutOfTime] != 0;
    all.is_asked_to_save |= row[kAskedToSave] != 0;
    all.has_no_input |= row[kNoInput] != 0;
    if (counts) seconds_waited_[rank] += row[kSecondsWaited];
  }
  return all;
}

WaitStats StepSync::take_wait_stats() {
  return wait_stats(std::exchange(seconds_waited_, std::vector<double>(cluster_.size())),
                    std::exchange(seconds_, 0));
}

}  // namespace tic
