#pragma once

#include <string_view>

namespace tic {

// Fails for a flag or a value that holds what web pages, word processors and Windows leave in a
// command. They look like ASCII, and would end up in a folder's name or hide a flag.
void refuse_pasted_marks(std::string_view word, std::string_view origin);

}  // namespace tic
