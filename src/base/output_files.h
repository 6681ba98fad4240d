#pragma once

#include <functional>
#include <string_view>

#include "base/files.h"

// A command replaces only what the same command wrote before.
namespace tic {

// Recognizes a command's own output from the file's first kilobyte.
using IsOwnOutput = std::function<bool(std::string_view start)>;

// Fails unless `path` is absent, an empty file, or an earlier output. A link is refused too: it
// would be replaced, and /dev/stdout is one. `cure` ends the message: "Choose another --flag".
void require_replaceable(const fs::path& path, const IsOwnOutput& is_own, std::string_view cure);

}  // namespace tic
