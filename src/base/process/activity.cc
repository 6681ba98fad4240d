#include "base/process/activity.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

namespace tic {
namespace {

struct ThreadNotes;

struct Registry {
  std::mutex mutex;
  std::vector<ThreadNotes*> threads;
  uint64_t progress_of_ended_threads = 0;
};

// Never destroyed, since a thread may end after main has returned.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

// Each thread has its own, so that threads never wait for each other to leave a note.
struct ThreadNotes {
  ThreadNotes() {
    const std::scoped_lock lock(registry().mutex);
    registry().threads.push_back(this);
  }
  ~ThreadNotes() {
    const std::scoped_lock lock(registry().mutex);
    registry().progress_of_ended_threads += progress;
    std::erase(registry().threads, this);
  }

  std::atomic<uint64_t> progress = 0;
  std::mutex mutex;  // For the two below.
  std::string name;
  const Activity* innermost = nullptr;
};

ThreadNotes& own_notes() {
  thread_local ThreadNotes notes;
  return notes;
}

void set_innermost(const Activity* activity) {
  ThreadNotes& notes = own_notes();
  ++notes.progress;
  const std::scoped_lock lock(notes.mutex);
  notes.innermost = activity;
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
  outer_ = own_notes().innermost;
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
  ThreadNotes& notes = own_notes();
  const std::scoped_lock lock(notes.mutex);
  notes.name = std::move(name);
}

void mark_progress() { ++own_notes().progress; }

uint64_t progress_count() {
  const std::scoped_lock lock(registry().mutex);
  uint64_t count = registry().progress_of_ended_threads;
  for (const ThreadNotes* notes : registry().threads) count += notes->progress;
  return count;
}

std::vector<std::string> describe_activities() {
  std::vector<std::string> lines;
  const std::scoped_lock lock(registry().mutex);
  for (ThreadNotes* notes : registry().threads) {
    const std::scoped_lock notes_lock(notes->mutex);
    const Activity* activity = notes->innermost;
    if (activity == nullptr && notes->name.empty()) continue;
    lines.push_back(fmt::format("{}: {}", notes->name.empty() ? "a thread" : notes->name,
                                activity != nullptr ? activity->description() : "idle"));
  }
  std::ranges::sort(lines);
  return lines;
}

}  // namespace tic
