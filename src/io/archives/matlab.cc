#include "io/archives/matlab.h"

#include <zlib.h>

#include <algorithm>
#include <cstdint>

#include "base/error.h"
#include "io/byte_fields.h"
#include "io/bytes.h"

namespace tic {
namespace {

constexpr size_t kHeaderBytes = 128;
constexpr std::string_view kHeaderEnd{"\0\1IM", 4};  // The version, and the little-endian mark.
constexpr size_t kMaxInflatedBytes = 64 << 20;       // meta.mat has about 1 MB.

// How an element's data is stored. An array of doubles may be stored as any type that fits them.
enum Storage : uint32_t {
  kInt8 = 1,
  kUint8 = 2,
  kInt16 = 3,
  kUint16 = 4,
  kInt32 = 5,
  kUint32 = 6,
  kDouble = 9,
  kInt64 = 12,
  kArray = 14,
  kCompressed = 15,
  kUtf16 = 17,
};

// What an array holds.
enum ArrayClass : uint32_t { kStructs = 2, kLetters = 4, kFirstOfNumbers = 6 };

struct Damaged {};

struct Element {
  uint32_t storage = 0;
  std::string_view data;
};

// An element is its type, its length and its data, padded to 8 bytes unless it is compressed. Up to
// 4 bytes of data may share those 8 with a shorter type and length.
Element take_element(std::string_view& bytes) {
  const bool is_small = little_endian_at(bytes, 2, 2) != 0;
  const size_t width = is_small ? 2 : 4;
  const size_t length = little_endian_at(bytes, width, width);
  const size_t end = 2 * width + length;
  if (end > bytes.size()) throw Damaged();
  const Element element{little_endian_at(bytes, 0, width), bytes.substr(2 * width, length)};
  bytes = bytes_at(bytes, element.storage == kCompressed ? end : (end + 7) / 8 * 8);
  return element;
}

struct Array {
  uint32_t holds = 0;
  std::string_view name;
  std::string_view contents;  // More elements.
};

Array open_array(Element element) {
  if (element.storage != kArray) throw Damaged();
  if (element.data.empty()) return {};
  const uint32_t holds = little_endian_at(take_element(element.data).data, 0, 1);
  take_element(element.data);  // Its shape.
  const std::string_view name = take_element(element.data).data;
  return {holds, name, element.data};
}

std::string inflated(std::string_view bytes) {
  for (size_t room = 1 << 20; room <= kMaxInflatedBytes; room *= 4) {
    std::string plain(room, '\0');
    uLongf length = room;
    const int status = uncompress(reinterpret_cast<Bytef*>(plain.data()), &length,
                                  reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    if (status == Z_OK) return plain.erase(length);
    if (status != Z_BUF_ERROR) break;
  }
  throw Damaged();
}

template <typename T>
std::string one_number(std::string_view data) {
  return data.size() == sizeof(T) ? fmt::format("{}", from_bytes<T>(data)) : "";
}

std::string number_in(Element element) {
  // clang-format off
  switch (element.storage) {
    case kInt8:   return one_number<int8_t>(element.data);
    case kUint8:  return one_number<uint8_t>(element.data);
    case kInt16:  return one_number<int16_t>(element.data);
    case kUint16: return one_number<uint16_t>(element.data);
    case kInt32:  return one_number<int32_t>(element.data);
    case kUint32: return one_number<uint32_t>(element.data);
    case kInt64:  return one_number<int64_t>(element.data);
    case kDouble: return one_number<double>(element.data);
    default:      return "";
  }
  // clang-format on
}

// WordNet's words are ASCII, so no other wide letter is kept.
std::string text_in(Element element) {
  if (element.storage != kUint16 && element.storage != kUtf16) return std::string(element.data);
  std::string text;
  for (size_t at = 0; at < element.data.size(); at += 2) {
    const uint32_t letter = little_endian_at(element.data, at, 2);
    text += letter < 0x80 ? static_cast<char>(letter) : '?';
  }
  return text;
}

std::string value_of(Array array) {
  if (array.holds == kLetters) return text_in(take_element(array.contents));
  return array.holds >= kFirstOfNumbers ? number_in(take_element(array.contents)) : "";
}

// The fields' names come first, padded to one width, and then an array for each field of each.
std::vector<MatlabStruct> structs_in(std::string_view contents) {
  const size_t width = little_endian_at(take_element(contents).data, 0, 4);
  const std::string_view names = take_element(contents).data;
  if (width == 0 || names.empty()) throw Damaged();
  std::vector<MatlabStruct> structs;
  while (!contents.empty()) {
    MatlabStruct& fields = structs.emplace_back();
    for (size_t at = 0; at < names.size(); at += width) {
      const std::string_view name = names.substr(at, std::min(width, names.find('\0', at) - at));
      fields[std::string(name)] = value_of(open_array(take_element(contents)));
    }
  }
  return structs;
}

}  // namespace

std::vector<MatlabStruct> read_matlab_structs(const fs::path& file, std::string_view variable) {
  const std::string bytes = read_file(file);
  try {
    if (bytes_at(bytes, kHeaderBytes - kHeaderEnd.size(), kHeaderEnd.size()) != kHeaderEnd) {
      throw Damaged();
    }
    for (std::string_view rest = bytes_at(bytes, kHeaderBytes); !rest.empty();) {
      const Element stored = take_element(rest);
      const std::string plain = stored.storage == kCompressed ? inflated(stored.data) : "";
      std::string_view inside = plain;
      const Array array = open_array(plain.empty() ? stored : take_element(inside));
      if (array.name == variable && array.holds == kStructs) return structs_in(array.contents);
    }
  } catch (const Damaged&) {
    fail("{} is damaged, or is no little-endian MATLAB file of level 5. Download it again",
         file.string());
  }
  fail("{} has no array of structs called {}. Check that it is the right file", file.string(),
       variable);
}

}  // namespace tic
