#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "io/text/csv_reader.h"

namespace tic {

// Whether most of a file's first lines have a picture's name and something more. It never fails on
// what the file holds.
bool starts_as_a_list(const fs::path& file);

// The rows of a list, whichever way it is written: as a CSV table, as lines with a path, a space
// and a label, or as a JSON object on each line, whose keys make a header.
class ListRows {
 public:
  explicit ListRows(const fs::path& file);

  // Both as CsvReader's.
  std::optional<CsvRow> next();
  std::vector<CsvRow> peek(size_t count) const;

 private:
  // `position` is that of the next line, from 1, or 0 for the header of JSON lines.
  std::optional<CsvRow> take_row(size_t& position) const;
  std::vector<std::string> json_cells(size_t line) const;

  std::string file_name_;
  std::optional<CsvReader> table_;  // If it is set, the other members are unused.
  std::vector<std::string> lines_;
  size_t position_ = 1;
  bool is_json_ = false;
  std::vector<std::string> keys_;
  bool has_columns_of_numbers_ = false;
};

}  // namespace tic
