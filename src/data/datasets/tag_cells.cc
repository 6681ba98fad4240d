#include "data/datasets/tag_cells.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/random.h"
#include "base/text.h"
#include "data/datasets/number_cells.h"

namespace tic {
namespace {

// Fewer could be names by chance, as apple, pie and apple pie are.
constexpr int64_t kFewestCombinations = 5;

// Python and JSON escape alike, but for the quotes. Nothing if the quote is never closed.
std::optional<std::string> take_quoted_item(std::string_view& text) {
  std::string as_json = "\"";
  for (size_t k = 1; k < text.size(); ++k) {
    if (text[k] == text.front()) {
      text.remove_prefix(k + 1);
      const auto item = nlohmann::json::parse(as_json + '"', nullptr, /*allow_exceptions=*/false);
      return item.is_string() ? item.get<std::string>() : as_json.substr(1);
    }
    if (text[k] == '\\' && k + 1 < text.size()) {
      if (text[++k] != '\'') as_json += '\\';
    } else if (text[k] == '"') {
      as_json += '\\';
    }
    as_json += text[k];
  }
  return std::nullopt;
}

// NumPy 2 prints an item as np.int64(3). Returns whether the text began so.
bool skip_numpy_type(std::string_view& text) {
  const size_t end = text.find_first_of("(, ");
  if (!text.starts_with("np.") || end == std::string_view::npos || text[end] != '(') return false;
  text.remove_prefix(end + 1);
  return true;
}

// How the parts of a column's different cells recombine.
struct Recombination {
  int64_t cells = 0;
  int64_t parts = 0;         // Different ones.
  int64_t mobile_parts = 0;  // Those that start one combination and end another.
  int64_t uses = 0;          // Of parts in combinations.
  int64_t shared_uses = 0;   // Of those, the ones whose part is in another cell too.
  int64_t combinations = 0;  // Cells of several parts. The next three count some of them.
  int64_t of_shared_parts = 0;
  int64_t of_whole_cells = 0;  // Each part is also a cell by itself.
  int64_t extensions = 0;      // They add one part to another cell.
  std::set<size_t> lengths;
  bool has_only_ids = true;
};

Recombination measure_recombination(const std::vector<std::string_view>& cells, char separator) {
  struct Part {
    int64_t cells = 0;
    bool is_alone = false;
    bool is_first = false;
    bool is_last = false;
  };
  const auto parts_of = [&](std::string_view cell) {
    const std::vector<std::string> parts = split_tags(cell, separator);
    return std::set(parts.begin(), parts.end());
  };
  // A sum, so that order does not matter and one part can be taken out.
  const auto hash_of = [](const std::set<std::string>& parts) {
    uint64_t sum = 0;
    for (const std::string& part : parts) sum += derive_key(0, part);
    return sum;
  };
  std::unordered_map<std::string, Part> known;
  std::unordered_set<uint64_t> hashes;
  for (const std::string_view cell : cells) {
    const std::vector<std::string> ordered = split_tags(cell, separator);
    const std::set<std::string> parts(ordered.begin(), ordered.end());
    hashes.insert(hash_of(parts));
    for (const std::string& part : parts) ++known[part].cells;
    if (parts.size() == 1) known[ordered.front()].is_alone = true;
    if (parts.size() > 1) known[ordered.front()].is_first = known[ordered.back()].is_last = true;
  }

  Recombination found{.cells = std::ssize(cells), .parts = std::ssize(known)};
  for (const auto& [text, part] : known) {
    found.mobile_parts += part.is_first && part.is_last ? 1 : 0;
    found.has_only_ids = found.has_only_ids && is_class_id(text);
  }
  for (const std::string_view cell : cells) {
    const std::set<std::string> parts = parts_of(cell);
    found.lengths.insert(parts.size());
    if (parts.size() < 2) continue;
    const uint64_t hash = hash_of(parts);
    const auto is_shared = [&](const std::string& part) { return known[part].cells > 1; };
    const auto is_alone = [&](const std::string& part) { return known[part].is_alone; };
    const auto is_added = [&](const auto& part) {
      return hashes.contains(hash - derive_key(0, part));
    };
    ++found.combinations;
    found.uses += std::ssize(parts);
    found.shared_uses += std::ranges::count_if(parts, is_shared);
    found.of_shared_parts += std::ranges::all_of(parts, is_shared) ? 1 : 0;
    found.of_whole_cells += std::ranges::all_of(parts, is_alone) ? 1 : 0;
    found.extensions += std::ranges::any_of(parts, is_added) ? 1 : 0;
  }
  return found;
}

CellKind judge_with(const std::vector<std::string_view>& cells, char separator) {
  const Recombination found = measure_recombination(cells, separator);
  if (found.combinations == 0) return CellKind::kNames;
  const auto are_most = [&](int64_t count) { return 2 * count >= found.combinations; };
  const bool varies_in_length = found.lengths.size() > 1;
  const bool has_long_cells = *found.lengths.rbegin() > 2;

  // Numbers make no names, but 3,5 may be one number.
  if (found.has_only_ids && (separator != ',' || has_long_cells)) {
    return varies_in_length ? CellKind::kTags : CellKind::kAmbiguous;
  }
  // Names seldom have these.
  if (separator == '|' || separator == ';') {
    if (are_most(found.of_shared_parts)) return CellKind::kTags;
    return found.shared_uses > 0 ? CellKind::kAmbiguous : CellKind::kNames;
  }
  // "red dress" and "ace of spades" recombine too, but each word keeps its place.
  const bool is_free = are_most(found.of_whole_cells) || 2 * found.mobile_parts >= found.parts ||
                       (has_long_cells && are_most(found.extensions));
  if (is_free && found.cells >= 2 * found.parts && found.combinations >= kFewestCombinations) {
    return CellKind::kTags;
  }
  const bool recombines = 4 * found.of_shared_parts >= 3 * found.combinations ||
                          (are_most(found.of_shared_parts) && found.cells >= found.parts);
  const bool has_common_items =
      separator == ',' && varies_in_length && 2 * found.shared_uses > found.uses;
  return recombines || has_common_items || are_most(found.of_whole_cells) ? CellKind::kAmbiguous
                                                                          : CellKind::kNames;
}

}  // namespace

std::optional<std::vector<std::string>> items_in_brackets(std::string_view cell) {
  if (cell == "set()") return std::vector<std::string>();
  if (cell.size() < 2) return std::nullopt;
  const std::string brackets{cell.front(), cell.back()};
  std::string_view rest = cell.substr(1, cell.size() - 2);
  // NumPy prints no commas, and Python prints one in every tuple but the empty one.
  const char separator = rest.find(',') == std::string_view::npos ? ' ' : ',';
  const bool is_tuple = brackets == "()" && (rest.empty() || separator == ',');
  if (brackets != "[]" && brackets != "{}" && !is_tuple) return std::nullopt;
  const bool may_have_bare_words = brackets == "[]" && separator == ',';

  std::vector<std::string> items;
  while (!(rest = trim(rest)).empty()) {
    const bool has_type = skip_numpy_type(rest);
    std::optional<std::string> item;
    if (rest.starts_with('\'') || rest.starts_with('"')) {
      item = take_quoted_item(rest);
    } else {
      item = rest.substr(0, rest.find(has_type ? ')' : separator));
      rest.remove_prefix(item->size());
      if (*item == "np.True_" || *item == "np.False_") item = *item == "np.True_" ? "1" : "0";
      // Not [unknown], nor a range such as [0-10].
      if (!may_have_bare_words && !is_class_id(*item) && !zero_or_one(*item)) return std::nullopt;
    }
    if (!item) return std::nullopt;
    if (!trim(*item).empty()) items.emplace_back(trim(*item));
    if (has_type && rest.starts_with(')')) rest.remove_prefix(1);
    rest = trim(rest);
    if (rest.starts_with(',')) rest.remove_prefix(1);
  }
  return items;
}

std::vector<std::string> split_tags(std::string_view cell, char separator) {
  std::vector<std::string> tags;
  while (!cell.empty()) {
    const std::string_view part = cell.substr(0, cell.find(separator));
    if (!trim(part).empty()) tags.emplace_back(trim(part));
    cell.remove_prefix(std::min(part.size() + 1, cell.size()));
  }
  return tags;
}

CellReading judge_cells(const std::vector<std::string_view>& cells) {
  const auto cells_with = [&](char letter) {
    return std::ranges::count_if(
        cells, [&](std::string_view cell) { return cell.find(letter) != std::string_view::npos; });
  };
  const char mark = std::ranges::max(std::string_view("|;,"), {}, cells_with);
  if (cells_with(mark) == 0) {
    return {cells_with(' ') == 0 ? CellKind::kNames : judge_with(cells, ' '), ' '};
  }
  const CellKind by_mark = judge_with(cells, mark);
  if (by_mark != CellKind::kNames) return {by_mark, mark};
  // The mark may be a stray one among tags with spaces between them.
  const bool is_stray = 2 * cells_with(mark) < cells_with(' ');
  const CellKind by_spaces = is_stray ? judge_with(cells, ' ') : CellKind::kNames;
  return {by_spaces, by_spaces == CellKind::kNames ? mark : ' '};
}

}  // namespace tic
