#include "run/train_dir/recorded_classes.h"

#include <fmt/format.h>

#include "base/folders.h"
#include "io/text/labels.h"
#include "run/train_dir/run_record.h"
#include "run/train_dir/train_dir_names.h"
#include "run/train_dir/version_1.h"

namespace tic {

fs::path class_names_file(const fs::path& folder, const Model& model, size_t head) {
  if (head > 0) return folder / fmt::format("labels.{}.txt", model.heads()[head].name);
  return folder / (is_file(folder / kRunLabelsFile) ? kRunLabelsFile : kLabelsFile);
}

std::vector<std::string> recorded_class_names(const fs::path& folder, const Model& model,
                                              size_t head) {
  const fs::path file = class_names_file(folder, model, head);
  const std::optional<RunRecord> record = head == 0 ? record_in(folder) : std::nullopt;
  if (record && record->format_version == 1 && file.filename() == kLabelsFile) {
    if (auto names = class_names_of_version_1(*record)) return *names;
  }
  return is_file(file) ? read_labels(file) : std::vector<std::string>();
}

}  // namespace tic
