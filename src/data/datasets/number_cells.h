#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Numbers in the cells of a list, as people, spreadsheets and pandas write them.
namespace tic {

// A whole number that is small enough to be a class's. Nothing for other text.
std::optional<int64_t> as_class_id(std::string_view value);
bool is_class_id(std::string_view value);

// 0 or 1, as numbers or as true and false. Nothing for other text.
std::optional<bool> zero_or_one(std::string_view cell);

}  // namespace tic
