#include "io/pictures/picture_names.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "base/text.h"

namespace tic {
namespace {

// From the most to the least wanted, where one picture comes in several.
enum class FormatRank : uint8_t { kCommon, kHeic, kAvif, kNetpbm, kUndecodable, kCameraRaw };

constexpr std::string_view kCommonExtensions[] = {".jpg", ".jpeg", ".jpe",  ".jfif", ".png",
                                                  ".gif", ".bmp",  ".webp", ".tif",  ".tiff"};
constexpr std::string_view kHeicExtensions[] = {".heic", ".heif", ".hif"};
constexpr std::string_view kAvifExtensions[] = {".avif"};
constexpr std::string_view kNetpbmExtensions[] = {".pbm", ".pgm", ".ppm", ".pnm"};
constexpr std::string_view kUndecodableExtensions[] = {
    ".jxl",  ".jp2", ".j2k", ".jpf", ".jpx", ".jxr", ".dcm", ".dds", ".exr",
    ".fits", ".pam", ".pcx", ".pfm", ".psd", ".qoi", ".svg", ".tga"};
constexpr std::string_view kCameraRawExtensions[] = {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng",
                                                     ".iiq", ".nef", ".nrw", ".orf", ".pef", ".raf",
                                                     ".rw2", ".sr2", ".srw", ".x3f"};

struct RankedExtensions {
  FormatRank rank;
  std::span<const std::string_view> extensions;
};

constexpr RankedExtensions kRankedFormats[] = {
    {FormatRank::kCommon, kCommonExtensions},
    {FormatRank::kHeic, kHeicExtensions},
    {FormatRank::kAvif, kAvifExtensions},
    {FormatRank::kNetpbm, kNetpbmExtensions},
    {FormatRank::kUndecodable, kUndecodableExtensions},
    {FormatRank::kCameraRaw, kCameraRawExtensions},
};

std::string_view stem_of_picture(std::string_view name) { return name.substr(0, name.rfind('.')); }

std::optional<FormatRank> rank_of(std::string_view name) {
  const std::string extension = to_lower(name.substr(stem_of_picture(name).size()));
  for (const auto& [rank, extensions] : kRankedFormats) {
    if (std::ranges::find(extensions, extension) != extensions.end()) return rank;
  }
  return std::nullopt;
}

bool may_be_an_original(std::string_view name) { return rank_of(name) > FormatRank::kCommon; }

}  // namespace

bool is_named_as_picture(std::string_view name) { return rank_of(name).has_value(); }

bool is_named_as_undecodable_picture(std::string_view name) {
  return rank_of(name) >= FormatRank::kUndecodable;
}

bool is_named_as_camera_raw(std::string_view name) {
  return rank_of(name) == FormatRank::kCameraRaw;
}

std::vector<bool> find_originals(std::span<const std::string_view> names) {
  std::vector<bool> originals(names.size());
  if (std::ranges::none_of(names, may_be_an_original)) return originals;

  std::unordered_map<std::string_view, FormatRank> best_of_stem;
  for (const std::string_view name : names) {
    const std::optional<FormatRank> rank = rank_of(name);
    if (!rank) continue;
    FormatRank& best = best_of_stem.try_emplace(stem_of_picture(name), *rank).first->second;
    best = std::min(best, *rank);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const auto has_better = [&](std::string_view stem) {
      const auto best = best_of_stem.find(stem);
      return best != best_of_stem.end() && rank_of(names[i]) > best->second;
    };
    originals[i] = has_better(stem_of_picture(names[i])) || has_better(names[i]);
  }
  return originals;
}

}  // namespace tic
