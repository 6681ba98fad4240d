#include "data/datasets/repeated_rows.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace tic {
namespace {

constexpr size_t kRowsForEachMistake = 20;

// For each row, the first one of its split that has the same picture.
std::vector<size_t> first_rows_of_pictures(const FileList& list) {
  // The hash comes first only to make sorting quick.
  std::vector<std::pair<size_t, size_t>> hashed_rows(list.paths.size());
  for (size_t row = 0; row < hashed_rows.size(); ++row) {
    hashed_rows[row] = {std::hash<std::string_view>()(list.paths[row]), row};
  }
  const auto picture_of = [&](size_t row) {
    return std::pair(list.paths[row], list.split_of(row));
  };
  std::ranges::sort(hashed_rows, [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    return std::pair(picture_of(a.second), a.second) < std::pair(picture_of(b.second), b.second);
  });
  std::vector<size_t> first_rows(hashed_rows.size());
  size_t first = hashed_rows.front().second;
  for (const auto& [hash, row] : hashed_rows) {
    if (picture_of(row) != picture_of(first)) first = row;
    first_rows[row] = first;
  }
  return first_rows;
}

bool differ(const LabelColumn& column, size_t row, size_t other) {
  return !std::ranges::equal(column.of_row(row), column.of_row(other));
}

bool differ_only_in_tags(const FileList& list, size_t row, size_t other) {
  bool differs = false;
  for (const LabelColumn& column : list.labels) {
    if (!differ(column, row, other)) continue;
    if (!column.is_multi_label) return false;
    differs = true;
  }
  return differs;
}

void refuse_a_row_for_each_tag(const FileList& list, size_t head,
                               const std::vector<size_t>& first_rows) {
  std::vector<size_t> rows;
  for (size_t row = 0; row < first_rows.size(); ++row) {
    if (differ(list.labels[head], row, first_rows[row])) rows.push_back(row);
  }
  if (rows.size() < 2 || rows.size() * kRowsForEachMistake < first_rows.size()) return;
  fail(
      "{}: {} has another label under {} on line {}, and {} in all give a picture a second label. "
      "Give --multi_label=true if they are tags, or --multi_label=false if each row is an example",
      list.location(rows[0]), list.paths[rows[0]], list.labels[head].name,
      list.lines[first_rows[rows[0]]], count_of(rows.size(), "row"));
}

void merge_tags_of_rows(FileList& list, const std::vector<size_t>& first_rows) {
  std::multimap<size_t, size_t> later_rows;  // By the first.
  std::vector<bool> is_merged(first_rows.size());
  for (size_t row = 0; row < first_rows.size(); ++row) {
    is_merged[row] = differ_only_in_tags(list, row, first_rows[row]);
    if (is_merged[row]) later_rows.emplace(first_rows[row], row);
  }
  if (later_rows.empty()) return;

  FileList merged{
      .file = list.file, .split = list.split, .split_flag = list.split_flag, .labels = list.labels};
  for (LabelColumn& column : merged.labels) {
    column.entries.clear();
    column.row_ends.clear();
  }
  for (size_t row = 0; row < first_rows.size(); ++row) {
    // A repeat of the first row would lack the tags of the others.
    const bool is_a_repeat = first_rows[row] != row && later_rows.contains(first_rows[row]) &&
                             std::ranges::none_of(list.labels, [&](const auto& column) {
                               return differ(column, row, first_rows[row]);
                             });
    if (is_merged[row] || is_a_repeat) continue;
    merged.paths.add(list.paths[row]);
    merged.lines.push_back(list.lines[row]);
    if (!list.splits.empty()) merged.splits.push_back(list.splits[row]);
    for (size_t head = 0; head < list.labels.size(); ++head) {
      LabelColumn& column = merged.labels[head];
      std::ranges::copy(list.labels[head].of_row(row), std::back_inserter(column.entries));
      const auto [begin, end] = later_rows.equal_range(row);
      for (auto later = begin; column.is_multi_label && later != end; ++later) {
        std::ranges::copy(list.labels[head].of_row(later->second),
                          std::back_inserter(column.entries));
      }
      column.end_row();
    }
  }
  list = std::move(merged);
}

}  // namespace

void settle_repeated_rows(FileList& list, const std::vector<size_t>& undecided_heads) {
  const bool has_tags = std::ranges::any_of(list.labels, &LabelColumn::is_multi_label);
  if (!has_tags && undecided_heads.empty()) return;
  const std::vector<size_t> first_rows = first_rows_of_pictures(list);
  for (const size_t head : undecided_heads) refuse_a_row_for_each_tag(list, head, first_rows);
  if (has_tags) merge_tags_of_rows(list, first_rows);
}

}  // namespace tic
