#include "data/datasets/file_list.h"

#include "base/error.h"
#include "base/text.h"

namespace tic {

std::string FileList::location(size_t row) const {
  return fmt::format("{}, line {}", file.string(), lines[row]);
}

void FileList::require_one_label_a_row(size_t head) const {
  const LabelColumn& column = labels[head];
  for (size_t row = 0; row < lines.size(); ++row) {
    const size_t count = column.of_row(row).size();
    if (count == 1) continue;
    fail(
        "{}: there is {} under {}. {}, or delete it. If a picture may have any number of "
        "classes, give --multi_label=true",
        location(row), count == 0 ? "no label" : "more than one 1", column.name,
        count == 0 ? "Fill the row in" : "Correct the row");
  }
}

}  // namespace tic
