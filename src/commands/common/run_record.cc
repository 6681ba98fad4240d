#include "commands/common/run_record.h"

#include <algorithm>
#include <functional>
#include <map>

#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "commands/common/class_ids.h"
#include "commands/common/model_choice.h"
#include "formats/checkpoint_state.h"
#include "formats/labels.h"
#include "training/names.h"
#include "training/train_dir.h"
#include "training/train_dir_names.h"

namespace tic {
namespace {

constexpr std::string_view kExamplesNote = "# Examples in the split: ";

bool is_dataset_folder(const TrainOptions& options) {
  std::error_code if_absent;
  return fs::equivalent(options.train_dir, options.common.dataset.directory, if_absent);
}

// Nothing if it is absent, or somebody else's.
std::optional<std::string> read_if_ours(const fs::path& flags_file) {
  if (!is_file(flags_file)) return std::nullopt;
  std::string text = read_file(flags_file);
  if (!text.starts_with(kFlagsFileHeader)) return std::nullopt;
  return text;
}

bool is_one_of_ours(const fs::path& flags_file) { return read_if_ours(flags_file).has_value(); }

// A resumed run's dataset may only number the classes that an earlier one named.
bool would_lose_names(const fs::path& labels_file, const std::vector<std::string>& names) {
  return !are_named(names) && is_file(labels_file) &&
         read_labels(labels_file).size() == names.size();
}

// Our files have one --name=value on a line, behind "# " if the program chose it.
std::map<std::string, std::string> values_in(const std::string& flag_file) {
  std::map<std::string, std::string> values;
  for (const std::string& line : split_lines(flag_file)) {
    const size_t name = line.find("--");
    const size_t equals = line.find('=');
    if (name >= equals || equals == std::string::npos) continue;
    const std::string value = line.substr(equals + 1);
    values[line.substr(name, equals - name)] = value.empty() ? "unset" : value;
  }
  return values;
}

void log_changed_flags(const RunRecord& record, const std::string& stored) {
  const auto before = values_in(stored);
  std::vector<std::string> changes;
  for (const auto& [name, value] : values_in(record.flag_file)) {
    if (!before.contains(name) || before.at(name) == value) continue;
    changes.push_back(fmt::format("{} from {} to {}", name, before.at(name), value));
  }
  if (!changes.empty()) log_warning("Resuming with changed flags: {}", join(changes, "; "));
}

void log_changed_examples(const RunRecord& record, const std::string& stored) {
  for (const std::string& line : split_lines(stored)) {
    if (!line.starts_with(kExamplesNote)) continue;
    const auto before = parse_number<int64_t>(line.substr(kExamplesNote.size()));
    if (!before || before == record.examples) continue;
    log_warning("Resuming on {}, where there were {}, so their order changes",
                count_of(record.examples, "example"), with_commas(*before));
  }
}

void check_same_classes(const std::vector<std::string>& names, const TrainOptions& options,
                        size_t head) {
  const fs::path file =
      fs::path(options.train_dir) / labels_file_of(model_of(options.common), head);
  if (!is_file(file) || (head == 0 && is_dataset_folder(options))) return;
  const std::vector<std::string> stored = read_labels(file);
  if (!are_named(stored) || !are_named(names)) return;
  const auto [was, is] = std::ranges::mismatch(stored, names);
  if (was == stored.end() || is == names.end()) return;
  fail(
      "class {} was \"{}\" when this run was trained, and is now \"{}\". For other classes, choose "
      "a new --train_dir. If only their names changed, and not their order, delete {}",
      was - stored.begin(), *was, *is, file.string());
}

bool has_our_tensor(const CheckpointReader& checkpoint) {
  return checkpoint.types().contains(kInputPosition);
}

// A run's checkpoints have Slim's names, or if they were renamed, still our one tensor.
std::optional<fs::path> flags_file_beside(const fs::path& prefix,
                                          const std::function<bool()>& holds_our_tensor) {
  fs::path file = prefix.parent_path() / kFlagsFile;
  if (!is_file(file)) return std::nullopt;
  if (!is_one_of_ours(file) || prefix.filename().string().starts_with("model.ckpt-") ||
      holds_our_tensor()) {
    return file;
  }
  return std::nullopt;
}

}  // namespace

std::string labels_file_of(const Model& model, size_t head) {
  return head == 0 ? std::string(kLabelsFile)
                   : fmt::format("labels.{}.txt", model.file->heads[head].name);
}

void compare_with_stored(const RunRecord& record, const TrainOptions& options) {
  check_same_classes(record.class_names, options, 0);
  for (size_t head = 1; const auto& names : record.other_class_names) {
    check_same_classes(names, options, head++);
  }
  const std::optional<std::string> stored = read_if_ours(fs::path(options.train_dir) / kFlagsFile);
  if (!stored) return;
  log_changed_flags(record, *stored);
  log_changed_examples(record, *stored);
}

void store(const RunRecord& record, const TrainOptions& options) {
  const fs::path folder = options.train_dir;
  const bool is_new_here = !is_one_of_ours(folder / kFlagsFile);
  const bool has_checkpoint = latest_checkpoint(folder).has_value();
  const bool writes_labels =
      !is_dataset_folder(options) &&
      !(has_checkpoint && would_lose_names(folder / kLabelsFile, record.class_names));
  if (is_new_here && writes_labels) keep_original(folder / kLabelsFile);
  if (is_new_here) keep_original(folder / kFlagsFile);
  const Model& model = model_of(options.common);
  if (is_new_here && model.file != nullptr) keep_original(folder / kModelFileCopy);
  for (size_t head = 1; is_new_here && head <= record.other_class_names.size(); ++head) {
    keep_original(folder / labels_file_of(model, head));
  }

  // The flags come first. Without them, the next job would take our labels for somebody else's.
  write_file(folder / kFlagsFile,
             fmt::format("{}\n{}{}\n", record.flag_file, kExamplesNote, record.examples));
  if (writes_labels) write_labels(folder / kLabelsFile, record.class_names);

  if (model.file != nullptr) write_file(folder / kModelFileCopy, model.file->text);
  for (size_t head = 1; const auto& names : record.other_class_names) {
    const fs::path file = folder / labels_file_of(model, head++);
    if (!has_checkpoint || !would_lose_names(file, names)) write_labels(file, names);
  }
}

std::optional<int64_t> recorded_last_step(const fs::path& folder) {
  const std::string flags = read_if_ours(folder / kFlagsFile).value_or("");
  return parse_number<int64_t>(values_in(flags)["--max_number_of_steps"]);
}

std::optional<fs::path> flags_file_for(const CheckpointReader& checkpoint) {
  return flags_file_beside(checkpoint.prefix(), [&] { return has_our_tensor(checkpoint); });
}

std::optional<fs::path> flags_file_for(const fs::path& prefix) {
  return flags_file_beside(prefix, [&] { return has_our_tensor(CheckpointReader(prefix)); });
}

std::optional<InputChoices> recorded_input(const CheckpointReader& checkpoint,
                                           std::string_view model_name) {
  const std::optional<fs::path> file = flags_file_for(checkpoint);
  if (!file) return std::nullopt;
  std::map<std::string, std::string> values = values_in(read_file(*file));
  // People add comments to these files, and none of these values has a space in it.
  const auto word = [&](const std::string& flag) {
    const std::string_view value = trim(values[flag]);
    return std::string(value == "unset" ? "" : value.substr(0, value.find_first_of(" \t")));
  };
  if (!model_name.empty() && word("--model_name") != model_name) return std::nullopt;
  return InputChoices{word("--preprocessing_name"),
                      parse_image_size(word("--train_image_size")),
                      {word("--interpolation"), parse_boolean(word("--crop"))}};
}

}  // namespace tic
