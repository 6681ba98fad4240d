#pragma once

#include <string>
#include <string_view>

namespace tic {

// The same for names that differ only in case, or in whether an accent is part of its letter or
// follows it, as on macOS. Text that is not UTF-8 stays as it is.
std::string folded_name(std::string_view name);

}  // namespace tic
