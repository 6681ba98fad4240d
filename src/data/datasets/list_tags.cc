#include "data/datasets/list_tags.h"

#include <algorithm>
#include <functional>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "data/datasets/number_cells.h"
#include "data/datasets/tag_cells.h"

namespace tic {
namespace {

using Cells = std::vector<std::string_view>;
using Tags = std::vector<std::string>;
using SplitCell = std::function<Tags(std::string_view cell)>;

Cells different_cells(const std::vector<FileList>& lists, size_t head) {
  Cells cells;
  for (const FileList& list : lists) {
    const LabelColumn& column = list.labels[head];
    if (!column.has_class_columns)
      cells.insert(cells.end(), column.values.begin(), column.values.end());
  }
  std::ranges::sort(cells);
  cells.erase(std::ranges::unique(cells).begin(), cells.end());
  return cells;
}

bool has_several_in_a_row(const LabelColumn& column) {
  for (size_t row = 0; row < column.row_ends.size(); ++row) {
    if (column.of_row(row).size() > 1) return true;
  }
  return false;
}

// As "0,1,1,0", which has a place for each class.
bool are_vectors(const Cells& cells, const SplitCell& split) {
  const size_t length = cells.empty() ? 0 : split(cells.front()).size();
  const auto is_a_bit = [](const std::string& item) { return zero_or_one(item).has_value(); };
  return length > 1 && std::ranges::all_of(cells, [&](std::string_view cell) {
           const Tags items = split(cell);
           return items.size() == length && std::ranges::all_of(items, is_a_bit);
         });
}

Tags places_of_ones(const Tags& bits) {
  Tags places;
  for (size_t place = 0; place < bits.size(); ++place) {
    if (zero_or_one(bits[place]) == true) places.push_back(std::to_string(place));
  }
  return places;
}

void split_column(LabelColumn& column, const SplitCell& split) {
  LabelColumn tags{.name = column.name, .is_own = column.is_own};
  std::unordered_map<std::string, int32_t> index_of_tag;
  std::vector<std::vector<int32_t>> tags_of_cell;
  for (const std::string& cell : column.values) {
    std::vector<int32_t>& indexes = tags_of_cell.emplace_back();
    for (const std::string& tag : split(cell)) {
      const auto [known, is_new] = index_of_tag.emplace(tag, tags.values.size());
      if (is_new) tags.values.push_back(tag);
      indexes.push_back(known->second);
    }
  }
  for (size_t row = 0; row < column.row_ends.size(); ++row) {
    for (const int32_t cell : column.of_row(row)) {
      tags.entries.insert(tags.entries.end(), tags_of_cell[cell].begin(), tags_of_cell[cell].end());
    }
    tags.end_row();
  }
  column = std::move(tags);
}

[[noreturn]] void refuse_ambiguous_cells(const std::vector<FileList>& lists, size_t head,
                                         char separator) {
  for (const FileList& list : lists) {
    const LabelColumn& column = list.labels[head];
    for (size_t row = 0; row < list.lines.size(); ++row) {
      for (const int32_t entry : column.of_row(row)) {
        const size_t count = split_tags(column.values[entry], separator).size();
        if (count < 2) continue;
        fail(
            "{}: \"{}\" under {} may be {} tags, or the name of one class. Give "
            "--multi_label=true for tags, or --multi_label=false for names{}",
            list.location(row), column.values[entry], column.name, count,
            list.labels.size() > 1 ? ". With several labels, set `multi_label` on its head in the "
                                     "model file, or write its cells as ['a', 'b']"
                                   : "");
      }
    }
  }
  fail("the labels may be tags or names. Give --multi_label=true or --multi_label=false");
}

// Empty if each cell is one name.
SplitCell way_to_split(const std::vector<FileList>& lists, size_t head, bool must_split) {
  const Cells cells = different_cells(lists, head);
  if (std::ranges::all_of(cells, is_class_id) && !must_split) return nullptr;
  const auto has_brackets = [](std::string_view cell) {
    return items_in_brackets(cell).has_value();
  };
  // A lone tag may stand without brackets, as in JSON that is typed by hand.
  const bool are_lists = 2 * std::ranges::count_if(cells, has_brackets) > std::ssize(cells);
  const CellReading reading = are_lists ? CellReading{CellKind::kTags} : judge_cells(cells);
  SplitCell split = [=](std::string_view cell) {
    return are_lists ? items_in_brackets(cell).value_or(Tags{std::string(cell)})
                     : split_tags(cell, reading.separator);
  };
  // 1,0 is a number with a decimal comma.
  if (are_vectors(cells, split) && !std::ranges::all_of(cells, is_class_id)) {
    if (must_split && cells.size() == 1 && split(cells[0]) == Tags{"0", "1"}) {
      fail(
          "{}: every label is \"{}\", which may be the tags 0 and 1, or a 1 for tag 1 alone. Add a "
          "row with other tags",
          lists.front().file.string(), cells[0]);
    }
    return [=](std::string_view cell) { return places_of_ones(split(cell)); };
  }
  if (must_split || reading.kind == CellKind::kTags) return split;
  if (reading.kind == CellKind::kAmbiguous) refuse_ambiguous_cells(lists, head, reading.separator);
  return nullptr;
}

}  // namespace

bool read_as_tags(std::vector<FileList>& lists, size_t head, std::optional<bool> multi_label) {
  if (multi_label == false) return false;
  const SplitCell split = way_to_split(lists, head, multi_label.has_value());
  const auto has_several = [&](const FileList& list) {
    return has_several_in_a_row(list.labels[head]);
  };
  if (!multi_label && !split && std::ranges::none_of(lists, has_several)) return false;
  for (FileList& list : lists) {
    LabelColumn& column = list.labels[head];
    if (split && !column.has_class_columns) split_column(column, split);
    column.is_multi_label = true;
  }
  return true;
}

}  // namespace tic
