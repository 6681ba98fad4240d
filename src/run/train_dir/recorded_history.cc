#include "run/train_dir/recorded_history.h"

#include <fmt/format.h>

#include "base/folders.h"
#include "io/checkpoints/file_kinds.h"
#include "run/train_dir/train_dir.h"
#include "run/train_dir/train_dir_names.h"
#include "run/train_dir/version_1.h"

namespace tic {
namespace {

bool is_history(const fs::path& file) {
  return is_file(file) && ExampleHistory::is_one(InputFile(file));
}

}  // namespace

std::optional<ExampleHistory> recorded_history(const RunRecord& record,
                                               const DatasetOptions& present) {
  const fs::path file = record.folder / kExampleHistoryFile;
  if ((record.data.has_history && is_file(file)) || is_history(file)) {
    return ExampleHistory::parse(read_file(file), file.string());
  }
  if (record.format_version == 1) return history_of_version_1(record, present);
  if (record.data.has_history) return std::nullopt;
  return ExampleHistory();
}

ExampleHistory history_of_weights(const fs::path& prefix, const DatasetOptions& present) {
  if (const std::optional<RunRecord> record = record_beside(prefix)) {
    return recorded_history(*record, present).value_or(ExampleHistory());
  }
  const fs::path file = prefix.parent_path() / kExampleHistoryFile;
  if (!is_safetensors(prefix) || !is_history(file)) return {};
  return ExampleHistory::parse(read_file(file), file.string());
}

std::string why_history_is_unknown(const RunRecord& record, const DatasetOptions& present) {
  return fmt::format(
      "the run in {} cannot tell which pictures of {} it has trained on, as {}",
      record.folder.string(), present.directory,
      record.format_version == 1
          ? "an earlier release made it, and its dataset has changed or moved. If this is that "
            "one, and nothing in it was renamed, give the run's --validation_fraction, which is "
            "0.1 by default"
          : "its examples.bin is missing. Restore that, perhaps from best/");
}

void store_history(const ExampleHistory& history, const fs::path& folder) {
  if (history.empty()) return;
  const fs::path file = folder / kExampleHistoryFile;
  if (!is_history(file)) keep_original(file);
  write_if_changed(file, history.serialize());
}

void remove_history(const fs::path& folder) {
  if (is_history(folder / kExampleHistoryFile)) fs::remove(folder / kExampleHistoryFile);
}

}  // namespace tic
