#include "io/text/quoting.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdint>

namespace tic {
namespace {

constexpr std::string_view kEscapeLetters = "abfnrtv\\\"'?";
constexpr std::string_view kEscapedBytes = "\a\b\f\n\r\t\v\\\"'?";

std::optional<char> take_number(std::string_view& text, size_t max_digits, int base) {
  const std::string_view digits = text.substr(0, max_digits);
  uint8_t byte = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), byte, base);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - digits.begin());
  return static_cast<char>(byte);
}

// Removes what follows a backslash from `text`, and returns the byte that it stands for.
std::optional<char> take_escape(std::string_view& text) {
  if (text.empty()) return std::nullopt;
  if (const size_t known = kEscapeLetters.find(text.front()); known != std::string_view::npos) {
    text.remove_prefix(1);
    return kEscapedBytes[known];
  }
  if (text.front() != 'x') return take_number(text, 3, 8);
  text.remove_prefix(1);
  return take_number(text, 2, 16);
}

}  // namespace

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const uint8_t byte : text) {
    if (byte == '"' || byte == '\\') quoted += '\\';
    quoted += byte < ' ' ? fmt::format("\\{:03o}", byte) : std::string(1, byte);
  }
  return quoted + '"';
}

std::optional<std::string> unquote(std::string_view text) {
  if (text.size() < 2 || text.front() != '"' || text.back() != '"') return std::nullopt;
  std::string_view rest = text.substr(1, text.size() - 2);
  std::string plain;
  while (!rest.empty()) {
    const char next = rest.front();
    rest.remove_prefix(1);
    if (next == '"') return std::nullopt;
    const std::optional<char> byte = next == '\\' ? take_escape(rest) : next;
    if (!byte) return std::nullopt;
    plain += *byte;
  }
  return plain;
}

}  // namespace tic
