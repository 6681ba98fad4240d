#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tic {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// The trimmed items of "a, b,,c", without the empty ones.
std::vector<std::string> split_list(std::string_view text);

// Splits at LF, CRLF or CR. Blank lines are kept, so that line numbers hold. A file's bytes go
// through io/text/unicode.h first.
std::vector<std::string> split_lines(std::string_view text);

// The whole text as a decimal number, or nothing.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

// Slim's spellings, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

// The candidate that `word` most likely misspells, if any is close.
std::optional<std::string> nearest(std::string_view word,
                                   const std::vector<std::string>& candidates);

// For commands that a message suggests: pasted into a shell, it is this one word. Plain words stay
// as they are.
std::string shell_quoted(std::string_view word);

std::string with_commas(int64_t number);                     // 1,281,167
std::string count_of(int64_t count, std::string_view noun);  // 1 clone; 1,001 classes
std::string format_bytes(size_t bytes);                      // 512 B; 3.5 MiB; 79.2 GiB
std::string format_duration(double seconds);                 // 42s; 3m 05s; 2h 10m; 4d 03h

// Breaks between words. A word that is wider has a line to itself.
std::vector<std::string> wrap_lines(const std::string& text, size_t width);

}  // namespace tic
