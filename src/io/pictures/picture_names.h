#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "base/text.h"

// Pictures of the formats that have no decoder here, known by their names.
namespace tic {

inline bool has_extension_among(std::string_view name,
                                std::span<const std::string_view> extensions) {
  const size_t dot = name.rfind('.');
  return dot != std::string_view::npos &&
         std::ranges::count(extensions, to_lower(name.substr(dot))) > 0;
}

inline bool is_named_as_undecodable_picture(std::string_view name) {
  static constexpr std::string_view kExtensions[] = {".heic", ".heif", ".avif", ".jxl",
                                                     ".jp2",  ".pgm",  ".ppm"};
  return has_extension_among(name, kExtensions);
}

inline bool is_named_as_camera_raw(std::string_view name) {
  static constexpr std::string_view kExtensions[] = {".arw", ".cr2", ".dng", ".nef", ".pef"};
  return has_extension_among(name, kExtensions);
}

}  // namespace tic
