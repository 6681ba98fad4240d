#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

namespace tic {

// A file under tests/fixtures: numbers and files recorded from TF-Slim.
fs::path test_data(std::string_view relative_path);

// A file among other people's real ones, which are not in this repository. Nothing, unless
// `scripts/test.sh --public=FOLDER` names them; the test then skips itself with kNoPublicData.
std::optional<fs::path> public_data(std::string_view relative_path);
constexpr std::string_view kNoPublicData = "needs scripts/test.sh --public=FOLDER";

// With its first `old`, which it must have, replaced.
std::string replaced(std::string text, std::string_view old, std::string_view with);

// An empty folder, removed with its contents at the end of the scope.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(std::string_view name) const { return path_ / name; }

  // Also makes the folders in `name`.
  fs::path write(std::string_view name, std::string_view contents) const;

 private:
  fs::path path_;
};

}  // namespace tic
