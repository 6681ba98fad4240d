#include "base/process/watchdog_pause.h"

#include <atomic>

namespace tic {
namespace {

std::atomic<int> pauses = 0;

}  // namespace

WatchdogPause::WatchdogPause() { ++pauses; }
WatchdogPause::~WatchdogPause() { --pauses; }

bool WatchdogPause::is_in_force() { return pauses > 0; }

}  // namespace tic
