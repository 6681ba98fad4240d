#include "base/printable.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace tic {
namespace {

constexpr uint8_t kDelete = 0x7F;

// Some terminals take these as bytes, and others as UTF-8, in which they follow kC1Lead.
constexpr uint8_t kC1Lead = 0xC2;
bool is_c1_control(uint8_t code) { return code >= 0x80 && code <= 0x9F; }

bool is_continuation(uint8_t byte) { return std::countl_one(byte) == 1; }

// One UTF-8 sequence, or else one byte.
std::string_view first_character(std::string_view text) {
  const size_t length = std::countl_one(static_cast<uint8_t>(text.front()));
  const bool is_sequence = length >= 2 && length <= 4 && length <= text.size() &&
                           std::ranges::all_of(text.substr(1, length - 1), is_continuation);
  return text.substr(0, is_sequence ? length : 1);
}

std::string escaped(std::string_view character) {
  const uint8_t first = character.front();
  const uint8_t last = character.back();
  if (first < ' ' || is_c1_control(first)) return fmt::format("\\{:03o}", first);
  if (first == kDelete || (first == kC1Lead && is_c1_control(last))) {
    return fmt::format("\\u{:04x}", last);
  }
  return std::string(character);
}

std::string escape_controls(std::string_view text, std::string_view kept) {
  std::string shown;
  while (!text.empty()) {
    const std::string_view character = first_character(text);
    const bool is_kept = kept.find(character) != std::string_view::npos;
    shown += is_kept ? std::string(character) : escaped(character);
    text.remove_prefix(character.size());
  }
  return shown;
}

}  // namespace

std::string printable(std::string_view text) { return escape_controls(text, "\n\t"); }

std::string printable_name(std::string_view name) { return escape_controls(name, ""); }

}  // namespace tic
