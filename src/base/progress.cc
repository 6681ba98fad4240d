#include "base/progress.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/process/activity.h"

namespace tic {

ProgressBar::ProgressBar(std::string title, int64_t total)
    : title_(std::move(title)), total_(std::max<int64_t>(total, 1)) {}

ProgressBar::~ProgressBar() { set_status_line(""); }

void ProgressBar::update(int64_t done, std::string_view detail) {
  constexpr double kRedrawSeconds = 0.1;
  constexpr int kWidth = 24;
  mark_progress();
  if (done < total_ && since_drawn_.seconds() < kRedrawSeconds) return;
  since_drawn_.restart();

  const double share = std::clamp(static_cast<double>(done) / total_, 0.0, 1.0);
  const std::string filled(static_cast<size_t>(share * kWidth), '=');
  set_status_line(
      fmt::format("{} [{:<{}}] {:3.0f}% {}", title_, filled, kWidth, 100 * share, detail));
}

}  // namespace tic
