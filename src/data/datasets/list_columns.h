#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/text/csv_reader.h"

namespace tic {

// What the columns of a CSV list of files are for.
class ListColumns {
 public:
  // Takes the title rows and the header, if there are any, from the reader. `image_key` may be
  // empty. Fails if no column names pictures.
  ListColumns(CsvReader& reader, std::string file_name, const std::string& image_key);

  size_t file() const { return file_; }
  // One that says of each row whether it is in train, validation or test.
  std::optional<size_t> split() const { return split_; }
  // How many cells a row may fill.
  size_t width() const { return width_; }
  // Whether the first pictures end in .jpg or the like, as a row of totals does not.
  bool files_have_extensions() const { return files_have_extensions_; }

  // By its name in any case, or by its number from 1. An empty key means the usual column.
  size_t label(const std::string& key) const;
  // Fails if one of the heads' keys is empty, and several columns could be the usual one.
  void require_clear_label(const std::vector<std::string>& keys) const;

  // For messages: its name, or else its number.
  std::string name_of(size_t column) const;

 private:
  void take_header(CsvReader& reader, const std::string& image_key);
  void choose_files(const std::string& image_key);
  std::optional<size_t> find(const std::string& key) const;
  std::optional<size_t> named_as_a_label() const;
  std::vector<size_t> possible_labels() const;
  [[noreturn]] void refuse(const std::string& problem, const std::string& cure) const;

  std::string file_name_;
  CsvRow header_;  // With no header it has no cells, and the line of the first row.
  std::vector<CsvRow> first_rows_;
  size_t width_ = 0;
  size_t file_ = 0;
  std::optional<size_t> split_;
  bool files_have_extensions_ = false;
};

}  // namespace tic
