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
constexpr TarField kMagic{257, 6};
constexpr TarField kPrefix{345, 155};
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

int64_t in_whole_blocks(int64_t size) { return (size + kBlock - 1) / kBlock * kBlock; }

// GNU tar (type L) and pax (type x) put a long name in a member of its own, before the file. That
// of pax is a series of "<length> <key>=<value>\n".
std::string long_name_in(char type, std::string_view contents) {
  if (type == 'L') return std::string(before_null(contents));
  constexpr std::string_view kKey = " path=";
  while (!contents.empty()) {
    const size_t space = contents.find(' ');
    const auto length = parse_number<size_t>(contents.substr(0, space));
    if (!length || *length <= space || *length > contents.size()) break;
    const std::string_view field = contents.substr(space, *length - space - 1);
    if (field.starts_with(kKey)) return std::string(field.substr(kKey.size()));
    contents.remove_prefix(*length);
  }
  return "";
}

// POSIX headers keep the folders of a long path apart. GNU's have another magic, and times there.
std::string path_in(std::string_view header) {
  const std::string_view prefix =
      field_text(header, kMagic) == "ustar" ? field_text(header, kPrefix) : "";
  return fmt::format("{}{}{}", prefix, prefix.empty() ? "" : "/", field_text(header, kName));
}

// An archive within a file.
struct TarRange {
  const InputFile& file;
  int64_t start;
  int64_t end;
  const std::string& place;  // For messages.
};

std::optional<TarEntry> next_in_range(const TarRange& range, int64_t at) {
  const int64_t first_header = at;
  std::string long_name;
  while (at + kBlock <= range.end) {
    const std::string header = range.file.read(at, kBlock);
    if (std::ranges::count(header, '\0') == kBlock) return std::nullopt;
    const std::optional<int64_t> size = octal_in(header, kSize);
    if (!size || !is_intact(header)) {
      fail("{} is damaged at byte {}, or is no uncompressed tar archive. Download it again",
           range.place, with_commas(at - range.start));
    }
    at += kBlock;
    if (*size > range.end - at) break;

    const char type = header[kTypeAt];
    const bool is_link = type == '1' || type == '2';
    if (type == '0' || type == '\0' || is_link) {
      return TarEntry{long_name.empty() ? path_in(header) : long_name, first_header, at, *size,
                      is_link};
    }
    if (type == 'L' || type == 'x') {
      long_name = long_name_in(type, range.file.read(at, std::min(*size, kLongestExtension)));
    } else if (type != 'K') {  // That is a link's long target, which may follow its long name.
      long_name.clear();
    }
    at += in_whole_blocks(*size);
  }
  fail("{} is cut short, at {} bytes. Finish its download, or download it again", range.place,
       with_commas(range.end - range.start));
}

std::vector<TarMember> index_range(const InputFile& file, int64_t start, int64_t end,
                                   const std::string& place) {
  std::vector<TarMember> members;
  for (int64_t at = start; const auto entry = next_in_range({file, start, end, place}, at);) {
    at = entry->end();
    if (entry->is_link) continue;
    members.push_back({fs::path(entry->path).filename(), entry->offset, entry->size});
  }
  return members;
}

}  // namespace

int64_t TarEntry::end() const { return offset + in_whole_blocks(size); }

std::optional<TarEntry> next_tar_entry(const InputFile& file, int64_t at) {
  return next_in_range({file, 0, file.size(), file.path().native()}, at);
}

bool starts_as_tar(const InputFile& file) {
  return file.size() >= kBlock && is_intact(file.read(0, kBlock));
}

std::vector<TarMember> index_tar(const InputFile& file) {
  return index_range(file, 0, file.size(), file.path());
}

std::vector<TarMember> index_tar(const InputFile& file, const TarMember& inner_archive) {
  return index_range(file, inner_archive.offset, inner_archive.offset + inner_archive.size,
                     fmt::format("{} in {}", inner_archive.name, file.path().string()));
}

}  // namespace tic
