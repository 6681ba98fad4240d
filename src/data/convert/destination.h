#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace tic {

// What one split becomes.
struct SplitPlan {
  std::string split;
  std::vector<std::string> files;
  std::string settings;        // The options that decide their contents. Stored beside them.
  bool is_like_slims = false;  // Whether Slim's own files of these names are equivalent.
};

// The folder that a conversion fills. New files are staged in a hidden folder inside it, and move
// into place only when all are complete. The folder is locked against other conversions.
class Destination {
 public:
  // Removes an interrupted conversion's files, or finishes its commit if that had begun.
  Destination(fs::path folder, bool may_overwrite);
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  fs::path scratch() const { return work_ / "scratch"; }
  fs::path staging() const { return work_ / "new"; }

  bool finished_an_earlier_move() const { return finished_an_earlier_move_; }
  bool holds(const std::vector<SplitPlan>& plans) const;

  // Fails if the plans, or the files staged so far, would replace anything without --overwrite.
  // `is_whole_set`: whether older shards of other splits are removed too.
  void claim(const std::vector<SplitPlan>& plans, bool is_whole_set);

  // Removes the shards that claim() found, and moves the staged files into place.
  void commit();

 private:
  fs::path ready() const { return work_ / "ready"; }
  void move_ready_files();

  // An flock, which the kernel releases however the process ends.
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
