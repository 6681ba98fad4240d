#include "data/datasets/example_paths.h"

#include "base/files.h"
#include "base/paths.h"

namespace tic {

// Avoids fs::path where possible, which is too slow for millions of files.
std::string plain_path(const std::string& folder, std::string_view file) {
  std::string path = file.starts_with('/') ? std::string(file) : fmt::format("{}/{}", folder, file);
  const bool is_plain =
      path.find("/.") == std::string::npos && path.find("//") == std::string::npos;
  return is_plain ? path : fs::path(path).lexically_normal().string();
}

std::string absolute_file_of(const Dataset& dataset, int64_t index) {
  const std::string_view file = dataset.file(index);
  return file.empty() ? "" : plain_path(dataset.info().folder, file);
}

}  // namespace tic
