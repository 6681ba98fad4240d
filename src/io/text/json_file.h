#pragma once

#include <nlohmann/json.hpp>

#include "base/files.h"

namespace tic {

// A file of settings that comes with weights, which people also edit: it may have comments, and be
// saved as on Windows. Fails unless it holds an object.
nlohmann::json read_json_object(const fs::path& file);

[[noreturn]] void fail_as_not_json(const std::string& file, const nlohmann::json::exception& error);

}  // namespace tic
