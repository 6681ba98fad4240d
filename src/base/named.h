#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/text.h"

// Models, optimizers and their like are rows of a table, which a flag picks by name.
namespace tic {

template <typename Table>
std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(std::size(table));
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

// " Did you mean b? Choose from: a, b"
inline std::string choices_for(std::string_view word, const std::vector<std::string>& names) {
  const std::optional<std::string> guess = nearest(word, names);
  return fmt::format("{} Choose from: {}", guess ? fmt::format(" Did you mean {}?", *guess) : "",
                     join(names, ", "));
}

template <typename Table>
const auto& find_named(const Table& table, std::string_view name, std::string_view flag) {
  for (const auto& row : table) {
    if (row.name == name) return row;
  }
  fail_usage("--{}={} is not known.{}", flag, name, choices_for(name, names_of(table)));
}

}  // namespace tic
