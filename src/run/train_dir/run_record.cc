#include "run/train_dir/run_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/folders.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint.h"
#include "io/text/unicode.h"
#include "run/flags/parser.h"
#include "run/options/shared_flags.h"
#include "run/train_dir/train_dir.h"
#include "run/train_dir/train_dir_names.h"
#include "step/names.h"

namespace tic {
namespace {

// The comments at the end of flags.txt. Version 1 has only the count of examples.
constexpr std::string_view kVersionNote = "# Format version: ";
constexpr std::string_view kPrecisionNote = "# Precision: ";
constexpr std::string_view kRecipeNote = "# Began with the recipe: ";
constexpr std::string_view kFoldsNote = "# One fold of a cross-validation with: ";
constexpr std::string_view kModelNote = "# The weights are those of: ";
constexpr std::string_view kMultiLabelNote = "# Heads with several labels, from 0: ";
constexpr std::string_view kExamplesNote = "# Examples in the split: ";
constexpr std::string_view kTrainingIdNote = "# Hash of the training data: ";
constexpr std::string_view kValidationIdNote = "# Hash of the validation data: ";
constexpr std::string_view kSinceStepNote = "# The data is the same since step: ";
constexpr std::string_view kHistoryNote = "# The examples are recorded in: ";
constexpr std::string_view kEarlierFlagsNote = "# Until step ";
constexpr std::string_view kUnknownRecipe = "(not recorded)";

void read_notes(const std::vector<std::string>& lines, RunRecord& record) {
  const auto note = [&](std::string_view start) {
    const auto line =
        std::ranges::find_if(lines, [&](auto& one) { return one.starts_with(start); });
    return line != lines.end() ? trim(std::string_view(*line).substr(start.size())) : "";
  };
  record.format_version = parse_number<int>(note(kVersionNote)).value_or(1);
  if (record.format_version > kRunFormatVersion) {
    fail("{} has format version {}, and this program reads up to {}. Use a later release",
         record.flags_file().string(), record.format_version, kRunFormatVersion);
  }
  record.has_unknown_recipe = record.format_version == 1 || note(kRecipeNote) == kUnknownRecipe;
  if (!record.has_unknown_recipe) record.recipe = note(kRecipeNote);
  record.precision = note(kPrecisionNote);
  record.model_identity = note(kModelNote);
  record.folds = parse_number<int>(note(kFoldsNote)).value_or(0);
  for (const std::string& head : split_list(std::string(note(kMultiLabelNote)))) {
    record.multi_label_heads.insert(parse_number<size_t>(head).value_or(0));
  }
  record.data = {.examples = parse_number<int64_t>(note(kExamplesNote)),
                 .training_id = parse_number<uint64_t>(note(kTrainingIdNote)).value_or(0),
                 .validation_id = parse_number<uint64_t>(note(kValidationIdNote)).value_or(0),
                 .since_step = parse_number<int64_t>(note(kSinceStepNote)).value_or(0),
                 .has_history = !note(kHistoryNote).empty()};
  for (const std::string& line : lines) {
    if (!line.starts_with(kEarlierFlagsNote)) continue;
    record.earlier_flags.push_back(line.substr(kEarlierFlagsNote.size()));
  }
}

bool has_our_header(const std::vector<std::string>& lines) {
  return !lines.empty() && trim(lines.front()) == kFlagsFileHeader;
}

// Through the flags' variables, so that however a value is spelled, it comes out alike.
Settings settings_in(const std::string& contents, const fs::path& file) {
  TrainOptions options;
  const Flags flags = train_flags(options);
  parse_arguments(parse_flag_file(contents, file.string()), flags).apply(flags);
  return Settings::of(flags, Source::kRecord);
}

// The run's own choices stand in comments, which no flag has checked.
PreprocessingChanges recorded_changes(const RunRecord& record) {
  const auto parsed = [&](std::string_view flag, auto parse) {
    const std::string text = record.value_of(flag);
    const auto value = parse(text);
    if (!value && !text.empty()) {
      fail("{}: --{} cannot be {}. Mend it", record.flags_file().string(), flag, text);
    }
    return value;
  };
  return {.interpolation = record.value_of("interpolation"),
          .crop = parse_boolean(record.value_of("crop")),
          .crop_mode = record.value_of("crop_mode"),
          .crop_fraction = parsed("crop_fraction", parse_number<double>),
          .mean = parsed("image_mean", parse_channel_values),
          .deviation = parsed("image_std", parse_channel_values)};
}

std::string last_name_in(const std::string& folder) {
  return in_normal_form(fs::absolute(folder)).filename();
}

}  // namespace

fs::path RunRecord::flags_file() const { return folder / kFlagsFile; }

std::string RunRecord::value_of(std::string_view flag) const {
  return set.has(flag) ? set.value_of(flag) : chosen.value_of(flag);
}

bool RunRecord::may_be_its_dataset(const std::string& dataset_dir) const {
  const std::string own = set.value_of("dataset_dir");
  std::error_code if_absent;
  return own.empty() || fs::equivalent(dataset_dir, own, if_absent) ||
         last_name_in(dataset_dir) == last_name_in(own);
}

std::optional<RunRecord> record_in(const fs::path& folder) {
  RunRecord record{.folder = folder, .format_version = 0};
  if (!is_file(record.flags_file())) return std::nullopt;
  const std::string contents = read_file(record.flags_file());
  const std::vector<std::string> lines = split_lines(decode_if_marked(contents));
  if (has_our_header(lines)) {
    read_notes(lines, record);
    record.chosen = unset_flags_in(contents);
  }
  try {
    record.set = settings_in(contents, record.flags_file());
  } catch (const Error& error) {
    if (record.format_version > 0) throw;
    // Another program's file of that name must not stand in the way of its checkpoint.
    thread_local fs::path last_named;
    if (std::exchange(last_named, folder) != folder) {
      log_warning("Taking no flags from beside the checkpoint: {}", error.what());
    }
    return std::nullopt;
  }
  return record;
}

// A run's checkpoints have Slim's names, or if they were renamed, still our one tensor.
std::optional<RunRecord> record_beside(const fs::path& prefix) {
  std::optional<RunRecord> record = record_in(prefix.parent_path());
  const bool is_the_runs =
      !record || record->format_version == 0 ||
      prefix.filename().string().starts_with("model.ckpt-") ||
      (checkpoint_exists(prefix) && CheckpointReader(prefix).types().contains(kInputPosition));
  return is_the_runs ? record : std::nullopt;
}

bool has_own_flags_file(const fs::path& folder) {
  const fs::path file = folder / kFlagsFile;
  return is_file(file) && has_our_header(split_lines(decode_if_marked(read_file(file))));
}

std::string as_flags_file(const RunRecord& record) {
  TrainOptions unused;
  std::string text = write_flag_file(train_flags(unused), record.set, record.chosen) + "\n";
  const auto note = [&](std::string_view start, const auto& value) {
    text += fmt::format("{}{}\n", start, value);
  };
  note(kVersionNote, kRunFormatVersion);
  if (record.has_unknown_recipe) note(kRecipeNote, kUnknownRecipe);
  if (!record.recipe.empty()) note(kRecipeNote, record.recipe);
  if (!record.precision.empty()) note(kPrecisionNote, record.precision);
  if (!record.model_identity.empty()) note(kModelNote, record.model_identity);
  if (record.folds > 0) note(kFoldsNote, record.folds);
  for (const std::string& line : record.earlier_flags) note(kEarlierFlagsNote, line);
  if (!record.multi_label_heads.empty())
    note(kMultiLabelNote, fmt::format("{}", fmt::join(record.multi_label_heads, ",")));
  note(kTrainingIdNote, record.data.training_id);
  note(kValidationIdNote, record.data.validation_id);
  note(kSinceStepNote, record.data.since_step);
  if (record.data.has_history) note(kHistoryNote, kExampleHistoryFile);
  if (record.data.examples) note(kExamplesNote, *record.data.examples);
  return text;
}

InputChoices recorded_input(const RunRecord& record) {
  return {record.value_of("preprocessing_name"),
          parse_image_size(record.value_of("train_image_size")), recorded_changes(record)};
}

LevelOptions recorded_levels(const RunRecord& record) {
  const LevelOptions levels{parse_level_range(record.value_of("level_range")),
                            parse_boolean(record.value_of("composite_alpha"))};
  if (record.format_version == 0) return levels;
  // A run from before these flags kept the high byte, and dropped alpha.
  return {levels.range.value_or(LevelRange()), levels.composite_alpha.value_or(false)};
}

}  // namespace tic
