#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Whether the cells of a column hold one name each, or several tags.
namespace tic {

// The items of "['a', 'b']", of "[1 2]", of a tuple, a set or a JSON array. Nothing for other text.
std::optional<std::vector<std::string>> items_in_brackets(std::string_view cell);

// The parts of a cell, trimmed, and without the empty ones.
std::vector<std::string> split_tags(std::string_view cell, char separator);

enum class CellKind { kNames, kAmbiguous, kTags };

struct CellReading {
  CellKind kind = CellKind::kNames;
  char separator = ' ';  // If they are tags, or are said to be.
};

// Tags recombine: few of them make many different cells, and each turns up with several others. The
// words of names do not: "golden retriever" has one that no other class has. Each cell is given
// once.
CellReading judge_cells(const std::vector<std::string_view>& cells);

}  // namespace tic
