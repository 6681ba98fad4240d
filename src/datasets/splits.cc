#include "datasets/splits.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"

namespace tic {
namespace {

bool means_validation(std::string_view name) {
  return name == "validation" || name == "val" || name == "valid";
}

// --dataset_dir may be a list.
fs::path folder_of(const DatasetOptions& options) {
  if (is_folder(options.directory)) return options.directory;
  return fs::absolute(options.directory).parent_path();
}

// In order of preference.
std::vector<std::string_view> candidates_for(std::string_view wanted) {
  if (wanted.empty()) return {"test", "validation", "val", "valid"};
  if (means_validation(wanted)) return {wanted, "validation", "val", "valid"};
  return {wanted};
}

std::string describe_missing_split(const DatasetOptions& options, std::string_view pattern) {
  const std::string tried =
      fill_in_split(pattern, options.split.empty() ? "{test,validation}" : options.split);
  return fmt::format("{} has no {} split: nothing matches {}. It holds {}", options.directory,
                     options.split.empty() ? "test or validation" : options.split, tried,
                     describe_contents(folder_of(options)));
}

}  // namespace

bool is_usual_split(std::string_view name) {
  return name == "train" || name == "test" || means_validation(name);
}

std::string_view split_called(std::string_view text) {
  const std::string name = to_lower(text);
  if (name == "train" || name == "training") return "train";
  if (name == "test" || name == "testing") return "test";
  return means_validation(name) ? "validation" : "";
}

std::optional<std::string> find_split(std::string_view wanted,
                                      const std::vector<std::string>& existing) {
  const std::vector<std::string_view> candidates = candidates_for(wanted);
  const auto found = std::ranges::find_first_of(candidates, existing);
  if (found == candidates.end()) return std::nullopt;
  return std::string(*found);
}

std::string fill_in_split(std::string_view pattern, std::string_view split) {
  constexpr std::string_view kPlaceholder = "<split>";
  return std::string(pattern).replace(pattern.find(kPlaceholder), kPlaceholder.size(), split);
}

MissingSplit::MissingSplit(const DatasetOptions& options, std::string_view pattern,
                           std::string_view advice)
    : Error(ExitStatus::kFailed,
            fmt::format("{}. {}", describe_missing_split(options, pattern), advice)),
      finding_length_(std::string_view(what()).size() - advice.size() - 2) {}

std::string choose_split(const DatasetOptions& options, const std::vector<std::string>& existing,
                         std::string_view pattern) {
  if (const auto split = find_split(options.split, existing)) return *split;
  throw MissingSplit(options, pattern,
                     "Set --dataset_split_name to one of its splits: " + list_briefly(existing));
}

// FNV's high bits hardly depend on the last letters, hence the draw.
bool is_held_out(std::string_view path, double fraction) {
  return Random(stable_hash(path)).uniform(0, 1) < fraction;
}

void require_room_for_hold_out(const std::vector<std::string>& existing) {
  if (find_split("train", existing) && !find_split("validation", existing)) return;
  fail(
      "--validation_fraction makes a validation split out of train/, but the dataset's splits "
      "are {}. Drop the flag",
      join(existing, ", "));
}

// A command may open several splits of one set.
void log_hold_out(int64_t held_out, int64_t total, double fraction) {
  thread_local std::string last_said;
  const std::string text =
      fmt::format("{} of {} are held out as the split validation (--validation_fraction={})",
                  with_commas(held_out), count_of(total, "picture"), fraction);
  if (std::exchange(last_said, text) != text) log_info("{}", text);
}

void refuse_empty_hold_out(const std::string& place, const std::string& split, double fraction) {
  fail(
      "{} has so few pictures that --validation_fraction={} leaves none in the split {}. {} it, "
      "or add pictures",
      place, fraction, split, split == "train" ? "Lower" : "Raise");
}

std::string choose_loose_split(const DatasetOptions& options,
                               const std::vector<std::string>& existing, std::string_view pattern,
                               double fraction) {
  if (fraction > 0 && options.split.empty() && !find_split("test", existing)) {
    log_info(
        "To score every picture instead, add --validation_fraction=0 --dataset_split_name=train");
  }
  if (existing == std::vector<std::string>{"train"} && options.split != "train") {
    throw MissingSplit(
        options, pattern,
        "It has only the split train. Hold part of it out with --validation_fraction=0.1, in "
        "training too, or pass --dataset_split_name=train");
  }
  return choose_split(options, existing, pattern);
}

}  // namespace tic
