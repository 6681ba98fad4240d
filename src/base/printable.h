#pragma once

#include <string>
#include <string_view>

// Names come from other people's datasets, archives and checkpoints, and a terminal obeys the
// control characters in them.
namespace tic {

// With each control character as an escape, such as \033, except for line feeds and tabs. JSON
// keeps its meaning, since those that it may hold raw are written as JSON's own escapes.
std::string printable(std::string_view text);

// For one name, in which line feeds and tabs are escaped too.
std::string printable_name(std::string_view name);

}  // namespace tic
