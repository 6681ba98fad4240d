#include "io/pictures/tiff_tags.h"

#include "io/byte_fields.h"

namespace tic {
namespace {

// Where a tag's value lies.
struct Field {
  size_t offset = 0;
  size_t width = 0;
};

bool is_big_endian(std::string_view tiff) { return tiff.starts_with("MM"); }

uint32_t number_at(std::string_view tiff, size_t offset, size_t width) {
  return (is_big_endian(tiff) ? big_endian_at : little_endian_at)(tiff, offset, width);
}

std::optional<Field> find_field(std::string_view tiff, TiffTag tag) {
  // An entry is a tag, a type, a count and then the value, of 2, 2, 4 and 4 bytes.
  constexpr size_t kEntryBytes = 12;
  constexpr uint32_t kShort = 3;
  constexpr uint32_t kLong = 4;

  if (!tiff.starts_with("II") && !is_big_endian(tiff)) return std::nullopt;
  const size_t directory = number_at(tiff, 4, 4);
  const size_t entries = number_at(tiff, directory, 2);
  for (size_t i = 0; i < entries; ++i) {
    const size_t entry = directory + 2 + i * kEntryBytes;
    if (entry + kEntryBytes > tiff.size()) break;
    if (number_at(tiff, entry, 2) != static_cast<uint32_t>(tag)) continue;
    const uint32_t type = number_at(tiff, entry + 2, 2);
    if (type == kShort) return Field{entry + 8, 2};
    if (type == kLong) return Field{entry + 8, 4};
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint32_t> tiff_tag(std::string_view tiff, TiffTag tag) {
  const std::optional<Field> field = find_field(tiff, tag);
  if (!field) return std::nullopt;
  return number_at(tiff, field->offset, field->width);
}

std::string with_tiff_tag(std::string_view tiff, TiffTag tag, uint8_t value) {
  std::string changed(tiff);
  if (const std::optional<Field> field = find_field(tiff, tag)) {
    changed.replace(field->offset, field->width, field->width, '\0');
    changed[field->offset + (is_big_endian(tiff) ? field->width - 1 : 0)] =
        static_cast<char>(value);
  }
  return changed;
}

}  // namespace tic
