#include "data/datasets/splits.h"

#include <algorithm>

#include "base/error.h"
#include "base/folders.h"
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

double fraction_to_hold_out(const DatasetOptions& options, const std::vector<std::string>& existing,
                            bool is_unsplit) {
  constexpr double kUsualFraction = 0.1;
  const bool has_room = find_split("train", existing) && !find_split("validation", existing);
  if (!options.validation_fraction) {
    return has_room && (is_unsplit || options.holds_out_if_needed) ? kUsualFraction : 0;
  }
  if (has_room || options.validation_fraction == 0) return *options.validation_fraction;
  fail(
      "--validation_fraction makes a validation split out of train, but the dataset's splits are "
      "{}. Give --validation_fraction=0",
      join(existing, ", "));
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

void SplitChoice::describe_in(DatasetInfo& info) const {
  info.split = split;
  info.stored_splits = stored_splits;
  info.hold_out_fraction = hold_out_fraction;
}

SplitChoice choose_split(const DatasetOptions& options, const std::vector<std::string>& existing,
                         std::string_view pattern, bool is_unsplit) {
  const double fraction = fraction_to_hold_out(options, existing, is_unsplit);
  if (const auto split = find_split(options.split, existing)) return {*split, existing, fraction};
  if (fraction > 0 && (options.split.empty() || means_validation(options.split))) {
    return {"train", existing, fraction};
  }
  if (existing == std::vector<std::string>{"train"} && fraction == 0) {
    throw MissingSplit(
        options, pattern,
        "It has only the split train. Hold part of it out with --validation_fraction=0.1, in "
        "training too, or pass --dataset_split_name=train");
  }
  std::vector<std::string> possible = existing;
  if (fraction > 0) possible.emplace_back("validation");
  throw MissingSplit(options, pattern,
                     "Set --dataset_split_name to one of its splits: " + list_briefly(possible));
}

}  // namespace tic
