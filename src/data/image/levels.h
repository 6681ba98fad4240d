#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// How a picture of 16 bits, or with transparency, becomes the opaque bytes that a network takes.
namespace tic {

// The 16-bit levels, both included, that are spread evenly over 0 to 255. The whole range keeps the
// high byte.
struct LevelRange {
  int low = 0;
  int high = UINT16_MAX;

  bool operator==(const LevelRange&) const = default;
};

// As --level_range spells it: "7690,7893".
std::optional<LevelRange> parse_level_range(std::string_view text);
std::string to_string(LevelRange range);

// What shows through a transparent picture. Black and white ink both stand out from it.
constexpr uint8_t kBackgroundLevel = 128;

// The defaults are TensorFlow's.
struct LevelMapping {
  LevelRange range;               // Pictures of 8 bits ignore it.
  bool composites_alpha = false;  // Otherwise alpha is dropped.
};

// --level_range and --composite_alpha.
struct LevelOptions {
  std::optional<LevelRange> range;
  std::optional<bool> composite_alpha;

  LevelMapping mapping() const {
    return {range.value_or(LevelRange()), composite_alpha.value_or(true)};
  }
};

}  // namespace tic
