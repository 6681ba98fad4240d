#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

#include "base/files.h"
#include "data/image/preprocessing.h"

namespace tic {

// A JSON file of timm's or transformers', whose values are named by JSON pointers. A value that is
// absent or null is nothing, and one of another type fails.
class ConfigFile {
 public:
  explicit ConfigFile(fs::path path);

  const fs::path& path() const { return path_; }

  // The same file, with pointers that start from this one.
  ConfigFile under(const std::string& pointer) const;

  nlohmann::json at(const std::string& pointer) const;  // Null, where it is absent.
  bool has(const std::string& pointer) const { return !at(pointer).is_null(); }

  template <typename T>
  std::optional<T> get(const std::string& pointer) const {
    if (!has(pointer)) return std::nullopt;
    try {
      return at(pointer).get<T>();
    } catch (const nlohmann::json::exception&) {
      refuse(pointer);
    }
  }

  std::optional<double> get_number(const std::string& pointer, double low, double high) const;
  std::optional<int64_t> get_side(const std::string& pointer) const;  // Of a picture.
  // One number, or one for each of three channels.
  std::optional<ChannelValues> get_for_channels(const std::string& pointer, double low) const;

  [[noreturn]] void refuse(const std::string& pointer) const;

 private:
  fs::path path_;
  nlohmann::json json_;
  std::string root_;
};

}  // namespace tic
