#include "run/train_dir/run_checkpoints.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/file_failure.h"
#include "base/folders.h"
#include "base/log.h"
#include "io/checkpoints/checkpoint.h"
#include "step/names.h"

namespace tic {
namespace {

// A checkpoint that is on its way into the list, or out of it, has a hidden mark beside it. That is
// how what a killed job left unlisted is told from what a person took off the list, to keep it.
constexpr std::string_view kMarkExtension = ".in_transit";

constexpr std::string_view kPinExtension = ".keep";

fs::path hidden_beside(const fs::path& prefix, std::string_view extension) {
  return prefix.parent_path() / fmt::format(".{}{}", prefix.filename().string(), extension);
}

void mark(const fs::path& prefix) { append_to_file(hidden_beside(prefix, kMarkExtension), ""); }

bool is_pinned(const fs::path& prefix) { return is_file(hidden_beside(prefix, kPinExtension)); }

bool has_our_name(const fs::path& prefix) {
  return prefix.filename().string().starts_with(fmt::format("{}-", kCheckpointName));
}

std::optional<fs::path> prefix_marked_by(const fs::path& file) {
  const std::string hidden_name = file.stem();
  if (file.extension() != kMarkExtension || !hidden_name.starts_with('.')) return std::nullopt;
  const fs::path prefix = file.parent_path() / hidden_name.substr(1);
  return has_our_name(prefix) ? std::optional(prefix) : std::nullopt;
}

CheckpointState stored_state(const fs::path& folder) {
  try {
    return read_checkpoint_state(folder).value_or(CheckpointState{});
  } catch (const FileFailure&) {
    throw;
  } catch (const Error&) {
    return {};  // The search for the resume point has reported it.
  }
}

}  // namespace

void pin_checkpoint(const fs::path& prefix) {
  append_to_file(hidden_beside(prefix, kPinExtension), "");
}

RunCheckpoints::RunCheckpoints(fs::path folder, int max_to_keep,
                               const std::optional<ResumePoint>& resumed)
    : folder_(std::move(folder)), max_to_keep_(max_to_keep) {
  const CheckpointState stored = stored_state(folder_);
  listed_ = stored.all;
  std::erase_if(listed_, [](const fs::path& prefix) { return !checkpoint_exists(prefix); });
  if (resumed) {
    for (const fs::path& prefix : resumed->damaged) std::erase(listed_, prefix);
    if (!is_listed(resumed->checkpoint)) listed_.push_back(resumed->checkpoint);
    if (stored.latest != resumed->checkpoint) {
      write_checkpoint_state(folder_, {resumed->checkpoint, listed_});
    }
  }
  remove_marked_unless_listed();
}

void RunCheckpoints::add(const NamedTensors& tensors, int64_t step) {
  const fs::path prefix = prefix_for(step);
  try {
    if (!checkpoint_exists(prefix)) mark(prefix);
    write_checkpoint(prefix, tensors);
    list_as_latest(prefix);
  } catch (const Error&) {
    remove_marked_unless_listed();
    throw;
  }
  remove_marked_unless_listed();
  log_info("Saved {}", prefix.string());
}

// A checkpoint is two files, so writing over the latest one is not atomic. That can happen in
// best/, when a run takes the same step again with other weights.
fs::path RunCheckpoints::prefix_for(int64_t step) const {
  for (std::string again;; again += "again-") {
    fs::path prefix = folder_ / fmt::format("{}-{}{}", kCheckpointName, again, step);
    const bool is_latest = !listed_.empty() && listed_.back().filename() == prefix.filename();
    if (!is_latest && !is_pinned(prefix)) return prefix;
  }
}

void RunCheckpoints::list_as_latest(const fs::path& prefix) {
  std::vector<fs::path> all = listed_;
  std::erase_if(all, [&](const fs::path& old) { return old == prefix || !checkpoint_exists(old); });
  all.push_back(prefix);
  while (max_to_keep_ > 0 && all.size() > max_to_keep_) {
    if (is_ours(all.front()) && !is_pinned(all.front())) mark(all.front());
    all.erase(all.begin());
  }
  write_checkpoint_state(folder_, {prefix, all});
  listed_ = std::move(all);
}

bool RunCheckpoints::is_listed(const fs::path& prefix) const {
  return std::ranges::find(listed_, prefix.filename(), &fs::path::filename) != listed_.end();
}

// The list may also name checkpoints in other folders, and Slim's, which lack our one tensor.
bool RunCheckpoints::is_ours(const fs::path& prefix) const {
  if (prefix != folder_ / prefix.filename() || !has_our_name(prefix)) return false;
  try {
    return CheckpointReader(prefix).types().contains(kInputPosition);
  } catch (const Error&) {
    return false;
  }
}

// What cannot be removed keeps its mark, for the next time.
void RunCheckpoints::remove_marked_unless_listed() const {
  try {
    for (const fs::path& file : fs::directory_iterator(folder_)) {
      const std::optional<fs::path> prefix = prefix_marked_by(file);
      if (!prefix) continue;
      if (!is_listed(*prefix)) remove_checkpoint(*prefix);
      fs::remove(file);
    }
  } catch (const std::runtime_error& error) {
    log_warning("An old checkpoint stays for now: {}", error.what());
  }
}

}  // namespace tic
