#pragma once

#include <optional>
#include <string>
#include <string_view>

// Strings as Protocol Buffers' text format writes them: in quotes, with C's escapes.
namespace tic {

// Always one line. Bytes beyond ASCII stay as they are, so that any script stays readable.
std::string quote(std::string_view text);

// Nothing, unless the whole text is one well-formed quoted string.
std::optional<std::string> unquote(std::string_view text);

}  // namespace tic
