#include "data/image/levels.h"

#include <fmt/format.h>

#include "base/text.h"

namespace tic {

std::optional<LevelRange> parse_level_range(std::string_view text) {
  const size_t comma = text.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  const std::optional<int> low = parse_number<int>(trim(text.substr(0, comma)));
  const std::optional<int> high = parse_number<int>(trim(text.substr(comma + 1)));
  if (!low || !high || *low < 0 || *low >= *high || *high > UINT16_MAX) return std::nullopt;
  return LevelRange{*low, *high};
}

std::string to_string(LevelRange range) { return fmt::format("{},{}", range.low, range.high); }

}  // namespace tic
