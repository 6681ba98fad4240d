#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/datasets/list_rows.h"

namespace tic {

struct SplitFlag;

// What the columns of a list of files are for.
class ListColumns {
 public:
  using AreFiles = std::function<bool(const std::vector<std::string>& cells)>;

  // Takes the title rows and the header, if there are any, from the reader. `image_key` may be
  // empty. A column that one of `label_keys` names gives no splits. `are_files` finds a column of
  // ids that no title gives away. Fails if no column names pictures.
  ListColumns(ListRows& reader, std::string file_name, const std::string& image_key,
              const std::vector<std::string>& label_keys, const AreFiles& are_files);

  size_t file() const { return file_; }
  // One that says of each row whether it is in train, validation or test.
  std::optional<size_t> split() const { return split_; }
  // For a cell of that column. Empty if it means no split.
  std::string_view split_meant_by(std::string_view cell) const;
  bool has_split_flag() const { return split_flag_ != nullptr; }  // Whether it has 0 and 1.
  // How many cells a row may fill.
  size_t width() const { return width_; }
  // Whether the first pictures end in .jpg or the like, as a row of totals does not.
  bool files_have_extensions() const { return files_have_extensions_; }

  // A head's column of labels, or its several columns of 0 and 1. A key names columns in any case,
  // or by number from 1. An empty one means those that no other head's key names, and fails unless
  // they are clear.
  std::vector<size_t> labels(const std::string& key, const std::vector<std::string>& all_keys,
                             bool wants_tags) const;
  // The column that --label_key names or would likeliest mean. Past the last if there is none.
  size_t likeliest_label(const std::string& key) const;
  // For columns of 0 and 1: their titles, or numbers from 0.
  std::vector<std::string> class_names(const std::vector<size_t>& columns) const;

  // For messages: its name, or else its number.
  std::string name_of(size_t column) const;

 private:
  // Returns the column of ids, if that is how the table was found.
  std::optional<size_t> take_header(ListRows& reader, const std::string& image_key,
                                    const AreFiles& are_files);
  void choose_files(const std::string& image_key);
  void choose_splits(const std::vector<std::string>& label_keys);
  std::optional<size_t> find(const std::string& key) const;
  std::optional<size_t> named_as_a_label() const;
  std::vector<size_t> possible_labels() const;
  std::vector<size_t> named_by(const std::string& key) const;
  std::vector<size_t> clear_among(const std::vector<size_t>& candidates, bool wants_tags) const;
  bool holds_only(size_t column, const std::function<bool(std::string_view)>& is_of_kind) const;
  [[noreturn]] void refuse(const std::string& problem, const std::string& cure) const;

  std::string file_name_;
  CsvRow header_;  // With no header it has no cells, and the line of the first row.
  std::vector<CsvRow> first_rows_;
  size_t width_ = 0;
  size_t file_ = 0;
  std::optional<size_t> split_;
  const SplitFlag* split_flag_ = nullptr;  // If that column has 0 and 1.
  bool files_have_extensions_ = false;
};

}  // namespace tic
