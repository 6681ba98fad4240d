#include "base/process/activity.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

namespace tic {
namespace {

struct ThreadState;

struct Registry {
  std::mutex mutex;
  std::vector<ThreadState*> threads;
  uint64_t progress_of_ended_threads = 0;
};

// Never destroyed, since a thread may end after main has returned.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

// One per thread, so that starting an activity never waits for another thread.
struct ThreadState {
  ThreadState() {
    const std::scoped_lock lock(registry().mutex);
    registry().threads.push_back(this);
  }
  ~ThreadState() {
    const std::scoped_lock lock(registry().mutex);
    registry().progress_of_ended_threads += progress;
    std::erase(registry().threads, this);
  }

  std::atomic<uint64_t> progress = 0;
  std::mutex mutex;  // For the two below.
  std::string name;
  const Activity* innermost = nullptr;
};

ThreadState& own_state() {
  thread_local ThreadState state;
  return state;
}

void set_innermost(const Activity* activity) {
  ThreadState& state = own_state();
  ++state.progress;
  const std::scoped_lock lock(state.mutex);
  state.innermost = activity;
}

}  // namespace

Activity::Activity(std::string_view doing, std::string_view subject)
    : doing_(doing), subject_(subject) {
  begin();
}

Activity::Activity(std::string_view doing, int64_t number) : doing_(doing), number_(number) {
  begin();
}

Activity::~Activity() { set_innermost(outer_); }

// Only this thread writes `innermost`, so it may read it with no lock.
void Activity::begin() {
  outer_ = own_state().innermost;
  set_innermost(this);
}

std::string Activity::description() const {
  std::string text = outer_ != nullptr ? outer_->description() + ", " : "";
  text += doing_;
  if (!subject_.empty()) text += fmt::format(" {}", subject_);
  if (number_) text += fmt::format(" {}", *number_);
  return text;
}

void name_this_thread(std::string name) {
  ThreadState& state = own_state();
  const std::scoped_lock lock(state.mutex);
  state.name = std::move(name);
}

void mark_progress() { ++own_state().progress; }

uint64_t progress_count() {
  const std::scoped_lock lock(registry().mutex);
  uint64_t count = registry().progress_of_ended_threads;
  for (const ThreadState* state : registry().threads) count += state->progress;
  return count;
}

std::vector<std::string> describe_activities() {
  std::vector<std::string> lines;
  const std::scoped_lock lock(registry().mutex);
  for (ThreadState* state : registry().threads) {
    const std::scoped_lock state_lock(state->mutex);
    const Activity* activity = state->innermost;
    if (activity == nullptr && state->name.empty()) continue;
    lines.push_back(fmt::format("{}: {}", state->name.empty() ? "a thread" : state->name,
                                activity != nullptr ? activity->description() : "idle"));
  }
  std::ranges::sort(lines);
  return lines;
}

}  // namespace tic
