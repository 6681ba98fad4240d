#include "io/archives/tar_index.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace tic {
namespace {

constexpr int64_t kBlock = 512;
constexpr int64_t kLongestExtension = 1 << 16;

struct TarField {
  size_t at;
  size_t width;
};

constexpr TarField kName{0, 100};
constexpr TarField kSize{124, 12};
constexpr TarField kChecksum{148, 8};
constexpr size_t kTypeAt = 156;

std::string_view before_null(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

std::string_view field_text(std::string_view header, TarField field) {
  return before_null(header.substr(field.at, field.width));
}

std::optional<int64_t> octal_in(std::string_view header, TarField field) {
  const std::string_view digits = trim(field_text(header, field));
  int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, 8);
  if (error != std::errc() || end != digits.end() || number < 0) return std::nullopt;
  return number;
}

// The checksum counts its own field as spaces.
bool is_intact(std::string header) {
  const std::optional<int64_t> stated = octal_in(header, kChecksum);
  header.replace(kChecksum.at, kChecksum.width, kChecksum.width, ' ');
  int64_t sum = 0;
  for (const uint8_t byte : header) sum += byte;
  return stated == sum;
}

// GNU tar (type L) and pax (type x) put a long name in a member of its own, before the file.
std::string long_name_in(char type, std::string_view contents) {
  if (type == 'L') return std::string(before_null(contents));
  constexpr std::string_view kKey = " path=";
  const size_t key = contents.find(kKey);
  if (key == std::string_view::npos) return "";
  contents.remove_prefix(key + kKey.size());
  return std::string(contents.substr(0, contents.find('\n')));
}

std::vector<TarMember> index_range(const InputFile& file, int64_t start, int64_t end,
                                   const std::string& place) {
  std::vector<TarMember> members;
  std::string long_name;
  for (int64_t at = start; at + kBlock <= end;) {
    const std::string header = file.read(at, kBlock);
    if (std::ranges::count(header, '\0') == kBlock) return members;
    const std::optional<int64_t> size = octal_in(header, kSize);
    if (!size || !is_intact(header)) {
      fail("{} is damaged at byte {}, or is no uncompressed tar archive. Download it again", place,
           with_commas(at - start));
    }
    at += kBlock;
    if (*size > end - at) break;

    const char type = header[kTypeAt];
    if (type == 'L' || type == 'x') {
      long_name = long_name_in(type, file.read(at, std::min(*size, kLongestExtension)));
    } else {
      const fs::path name = long_name.empty() ? field_text(header, kName) : long_name;
      if (type == '0' || type == '\0') members.push_back({name.filename(), at, *size});
      long_name.clear();
    }
    at += (*size + kBlock - 1) / kBlock * kBlock;
  }
  fail("{} is cut short, at {} bytes. Finish its download, or download it again", place,
       with_commas(end - start));
}

}  // namespace

std::vector<TarMember> index_tar(const InputFile& file) {
  return index_range(file, 0, file.size(), file.path());
}

std::vector<TarMember> index_tar(const InputFile& file, const TarMember& inner_archive) {
  return index_range(file, inner_archive.offset, inner_archive.offset + inner_archive.size,
                     fmt::format("{} in {}", inner_archive.name, file.path().string()));
}

}  // namespace tic
