#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace tic {

// What one split becomes.
struct SplitPlan {
  std::string split;
  std::vector<std::string> files;
  std::string settings;        // All that decides their contents. It is kept beside them.
  bool is_like_slims = false;  // Whether files of these names that Slim made are as good.
};

// The folder that a conversion fills. New files gather in a hidden folder inside it, and move into
// place only when all are whole. Other conversions are kept out while this lives.
class Destination {
 public:
  // Clears away what an interrupted conversion left, or finishes its move if it had come so far.
  Destination(fs::path folder, bool may_overwrite);
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  fs::path scratch() const { return work_ / "scratch"; }
  fs::path staging() const { return work_ / "new"; }

  bool finished_an_earlier_move() const { return finished_an_earlier_move_; }
  bool holds(const std::vector<SplitPlan>& plans) const;

  // Fails if the plans, or the files staged so far, would replace anything without leave.
  // `is_whole_set`: whether older shards of other splits go too.
  void claim(const std::vector<SplitPlan>& plans, bool is_whole_set);

  // Removes the shards that claim() found, and moves the staged files into place.
  void land();

 private:
  fs::path ready() const { return work_ / "ready"; }
  void move_ready_files();

  // The system lets go of it however the process ends.
  class Lock {
   public:
    explicit Lock(const fs::path& folder);
    ~Lock();
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

   private:
    int descriptor_;
  };

  fs::path folder_;
  fs::path work_;
  bool may_overwrite_;
  Lock lock_;
  bool finished_an_earlier_move_ = false;
  std::vector<std::string> old_shards_;
};

}  // namespace tic
