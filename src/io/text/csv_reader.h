#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace tic {

struct CsvRow {
  int64_t line = 0;                // Where it starts, from 1.
  std::vector<std::string> cells;  // With no quotes, and no spaces around them.

  // Empty beyond the last.
  std::string_view cell(size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : "";
  }
  int64_t filled_cells() const;
};

// The lines of a file that has a row on each, within the limits for a table.
std::vector<std::string> read_table_lines(const fs::path& path, bool is_our_output = false);

// Up to so many rows. They stop at the end, or before a row that fails.
std::vector<CsvRow> rows_before_a_flaw(size_t count,
                                       const std::function<std::optional<CsvRow>()>& take_row);

// Reads a table as spreadsheets save it: with any line ends, and with commas, semicolons, tabs or
// bars between its cells. Errors begin with the file's name.
class CsvReader {
 public:
  // A user's file must be text, as decode_text has it. Paths in our own output may be any bytes.
  explicit CsvReader(const fs::path& file, bool is_our_output = false);
  CsvReader(const fs::path& file, std::vector<std::string> lines);

  // Skips rows with nothing in them. Nothing at the end.
  std::optional<CsvRow> next();

  // The first rows that next() will give. They stop before a flaw, which next() reports.
  std::vector<CsvRow> peek(size_t count) const;

 private:
  void choose_separator();

  std::string file_name_;
  std::vector<std::string> lines_;
  size_t next_line_ = 0;
  char separator_ = ',';
};

}  // namespace tic
