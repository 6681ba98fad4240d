#pragma once

#include <filesystem>

namespace tic {

namespace fs = std::filesystem;

}  // namespace tic
