#include "tests/support/test_files.h"

#include <cstdlib>
#include <fstream>
#include <string>

#include "base/error.h"

namespace tic {

fs::path test_data(std::string_view relative_path) {
  return fs::path(TIC_TEST_DATA) / relative_path;
}

std::optional<fs::path> public_data(std::string_view relative_path) {
  const char* folder = std::getenv("TIC_PUBLIC_DATA");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return fs::path(folder) / relative_path;
}

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  const size_t at = text.find(old);
  if (at == std::string::npos) fail("the text has no \"{}\" to replace", old);
  return text.replace(at, old.size(), with);
}

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "tic-test-XXXXXX";
  ensure(mkdtemp(pattern.data()) != nullptr, "a temporary folder can be made");
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempFolder::write(std::string_view name, std::string_view contents) const {
  fs::path file = path_ / name;
  make_folders(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

}  // namespace tic
