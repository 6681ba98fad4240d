#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

// Resolves a --checkpoint_path to local files.
namespace tic {

// Each fetches what it needs when it is called, and only the first time.
struct CheckpointLocation {
  // For CheckpointReader.
  std::function<fs::path()> prefix;
  // A file that describes safetensors, such as config.json. Nothing for other formats.
  std::function<std::optional<fs::path>(std::string_view name)> description;
  std::string hub_commit;  // hf://owner/name@commit, where the Hub has named the commit.
  // The README.md beside safetensors, if it is at hand once `prefix` has been called. May be null.
  std::function<std::optional<fs::path>()> model_card{};
};

// Takes what find_checkpoint does, an archive, a URL, or hf://owner/name.
CheckpointLocation locate_checkpoint(const std::string& checkpoint_path);

bool is_url(std::string_view checkpoint_path);  // hf:// is one too.

}  // namespace tic
