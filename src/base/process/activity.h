#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What each thread is doing, so that a stall can be noticed and explained.
namespace tic {

// Says what its thread does, or waits for, while it lives: ("reading", path), ("making example",
// 7). Activities nest. The start and the end of each count as progress, so none belongs inside a
// loop that only polls. It allocates nothing and keeps views of the texts, which must outlive it.
class Activity {
 public:
  explicit Activity(std::string_view doing, std::string_view subject = {});
  Activity(std::string_view doing, int64_t number);
  ~Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;

  // With those around it, outermost first: "making example 7, reading a.jpg".
  std::string description() const;

 private:
  void begin();

  std::string_view doing_;
  std::string_view subject_;
  std::optional<int64_t> number_;
  const Activity* outer_ = nullptr;
};

// "reader 3". A thread with a name is described even while it is idle.
void name_this_thread(std::string name);

// Call it periodically during long work within one activity.
void mark_progress();

// A counter that changes whenever any thread makes progress.
uint64_t progress_count();

// A line for each thread, by name: "reader 3: making example 7, reading a.jpg".
std::vector<std::string> describe_activities();

}  // namespace tic
