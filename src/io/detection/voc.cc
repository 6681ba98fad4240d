#include "io/detection/voc.h"

#include <pugixml.hpp>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace tic {
namespace {

constexpr int64_t kMaxXmlBytes = 64 << 20;

class VocFile {
 public:
  explicit VocFile(const fs::path& file) : name_(file.string()) {
    const InputFile input(file);
    if (input.size() > kMaxXmlBytes) {
      fail("{} has {}, and one picture's annotation may have {}. Move it away", name_,
           format_bytes(input.size()), format_bytes(kMaxXmlBytes));
    }
    bytes_ = input.read(0, input.size());
    const pugi::xml_parse_result result = document_.load_buffer(bytes_.data(), bytes_.size());
    if (!result) refuse(result.offset, fmt::format("it is not XML: {}", result.description()));
  }

  std::optional<VocAnnotation> annotation() const {
    const pugi::xml_node top = document_.child("annotation");
    if (top.empty()) return std::nullopt;
    VocAnnotation annotation{.filename = text_of(top, "filename"), .size = size_in(top)};
    for (const pugi::xml_node object : top.children("object")) {
      annotation.objects.push_back(read_object(object));
    }
    return annotation;
  }

 private:
  static std::string text_of(pugi::xml_node parent, const char* tag) {
    return std::string(trim(parent.child_value(tag)));
  }

  static std::optional<Size> size_in(pugi::xml_node top) {
    constexpr double kLongest = 1e9;
    const double height = parse_number<double>(text_of(top.child("size"), "height")).value_or(0);
    const double width = parse_number<double>(text_of(top.child("size"), "width")).value_or(0);
    const bool is_stated = height >= 1 && width >= 1 && height < kLongest && width < kLongest;
    if (!is_stated) return std::nullopt;
    return Size{std::llround(height), std::llround(width)};
  }

  VocObject read_object(pugi::xml_node object) const {
    const pugi::xml_node corners = object.child("bndbox");
    if (corners.empty()) refuse(object.offset_debug(), "the object has no <bndbox>");
    const std::string name = text_of(object, "name");
    if (name.empty()) refuse(object.offset_debug(), "the object has no <name>");
    return {
        name,
        {number_in(corners, "ymin"), number_in(corners, "xmin"), number_in(corners, "ymax"),
         number_in(corners, "xmax"), parse_boolean(text_of(object, "difficult")).value_or(false)}};
  }

  double number_in(pugi::xml_node parent, const char* tag) const {
    const std::string text = text_of(parent, tag);
    if (const std::optional<double> number = parse_number<double>(text)) return *number;
    refuse(parent.offset_debug(), fmt::format("<{}> is \"{:.40}\", and not a number", tag, text));
  }

  [[noreturn]] void refuse(ptrdiff_t offset, const std::string& finding) const {
    const std::string_view before = std::string_view(bytes_).substr(0, offset);
    fail("{}, line {}: {}. Mend it", name_, 1 + std::ranges::count(before, '\n'), finding);
  }

  std::string name_;
  std::string bytes_;
  pugi::xml_document document_;
};

}  // namespace

std::optional<VocAnnotation> read_voc_annotation(const fs::path& file) {
  return VocFile(file).annotation();
}

}  // namespace tic
