#include "data/convert/destination.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <system_error>
#include <utility>

#include "base/durability.h"
#include "base/error.h"
#include "base/file_failure.h"
#include "base/folders.h"
#include "base/log.h"
#include "data/datasets/shard_names.h"
#include "data/datasets/splits.h"

namespace tic {
namespace {

// An empty file with this ending stands for an old shard that is to be removed.
constexpr std::string_view kTombstoneSuffix = ".gone";

std::string settings_file(const SplitPlan& plan) { return ".converted_" + plan.split; }

void move(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) fail_to("write", to);
}

void remove_all_of(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) fail_to("remove", path, error.value());
}

int open_folder(const fs::path& folder) {
  make_folders(folder);
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_to("read", folder);
  return descriptor;
}

}  // namespace

// On a file system that has no locks, the conversion runs unlocked.
Destination::Lock::Lock(const fs::path& folder) : descriptor_(open_folder(folder)) {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  ::close(descriptor_);
  fail("another conversion is writing to {}. Wait for it, or choose another --dataset_dir",
       folder.string());
}

Destination::Lock::~Lock() { ::close(descriptor_); }

Destination::Destination(fs::path folder, bool may_overwrite)
    : folder_(std::move(folder)),
      work_(folder_ / ".converting"),
      may_overwrite_(may_overwrite),
      lock_(folder_) {
  if (is_folder(ready())) {
    log_info("Moving the shards of an interrupted conversion into place");
    move_ready_files();
    finished_an_earlier_move_ = true;
  }
  remove_all_of(work_);
}

Destination::~Destination() {
  std::error_code ignored;
  if (!fs::exists(ready(), ignored)) fs::remove_all(work_, ignored);
}

bool Destination::holds(const std::vector<SplitPlan>& plans) const {
  return std::ranges::all_of(plans, [&](const SplitPlan& plan) {
    const fs::path settings = folder_ / settings_file(plan);
    const bool agrees =
        is_file(settings) ? read_file(settings) == plan.settings : plan.is_like_slims;
    return agrees &&
           std::ranges::all_of(plan.files, [&](auto& file) { return is_file(folder_ / file); });
  });
}

void Destination::claim(const std::vector<SplitPlan>& plans, bool is_whole_set) {
  const std::string pattern = parse_slim_name(plans.front().files.front()).value().pattern;
  std::vector<std::string> splits;
  for (const SplitPlan& plan : plans) {
    splits.push_back(plan.split);
    write_file(staging() / settings_file(plan), plan.settings);
    for (const std::string& file : plan.files) require_file_or_nothing(folder_ / file);
  }

  bool keeps_shards = false;
  for (const std::string& file : list_shards(folder_)) {
    const std::optional<ShardName> name = parse_slim_name(file);
    if (!name || name->pattern != pattern) {
      fail("{} holds {}, which belongs to another dataset. Give each its own --dataset_dir",
           folder_.string(), file);
    }
    if (is_whole_set || find_split(name->split, splits)) {
      old_shards_.push_back(file);
    } else {
      keeps_shards = true;
    }
  }

  std::vector<std::string> replaced = old_shards_;
  for (const std::string& file : list_folder(staging()).files) {
    require_file_or_nothing(folder_ / file);
    if (!is_file(folder_ / file) || read_file(folder_ / file) == read_file(staging() / file)) {
      continue;
    }
    if (keeps_shards) {
      fail(
          "{} in {} names other classes than these, and belongs to the splits there. Convert all "
          "splits together, or choose another --dataset_dir",
          file, folder_.string());
    }
    replaced.push_back(file);
  }
  if (replaced.empty()) return;
  if (!may_overwrite_) {
    fail("{} already holds {}. Choose another --dataset_dir, or add --overwrite to replace them",
         folder_.string(), list_briefly(replaced));
  }
  log_info("Once the new files are whole, they replace {}", list_briefly(replaced));
}

// Renaming the folder is the point of no return: from then on, any later run finishes the move.
void Destination::commit() {
  for (const std::string& file : old_shards_) {
    if (!is_file(staging() / file)) {
      write_file(staging() / (file + std::string(kTombstoneSuffix)), "");
    }
  }
  move(staging(), ready());
  sync_to_disk(work_);
  move_ready_files();
}

void Destination::move_ready_files() {
  const std::vector<fs::path> files(fs::directory_iterator(ready()), {});
  for (const fs::path& file : files) {
    if (file.extension() == kTombstoneSuffix) {
      remove_all_of(folder_ / file.stem());
    } else {
      move(file, folder_ / file.filename());
    }
  }
  sync_to_disk(folder_);
  remove_all_of(ready());
}

}  // namespace tic
