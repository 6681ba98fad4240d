#include <algorithm>
#include <cctype>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/error.h"
#include "data/image/decoders.h"

// PBM, PGM and PPM, as bytes or as text. OpenCV's reader ignores the maxval, and is optional.
namespace tic {
namespace {

class NetpbmReader {
 public:
  explicit NetpbmReader(std::string_view bytes) : kind_(bytes.at(1)), unread_(bytes.substr(2)) {
    size_.width = next_number();
    size_.height = next_number();
    check_picture_size(size_);
    if (!is_bitmap()) maxval_ = next_number();
    if (maxval_ < 1 || maxval_ > UINT16_MAX) {
      refuse(fmt::format("its maxval is {}, and must be from 1 to 65535", maxval_));
    }
  }

  Size size() const { return size_; }
  int channels() const { return kind_ == '3' || kind_ == '6' ? 3 : 1; }
  bool is_deep() const { return maxval_ > UINT8_MAX; }

  // Comes before the memory for the pixels is taken.
  void advance_to_pixels() {
    const int64_t levels = size_.area() * channels();
    const int64_t least_bytes =
        kind_ == '4' ? size_.height * bitmap_row_bytes() : levels * (is_deep() ? 2 : 1);
    if (!is_text()) {
      if (unread_.starts_with('#')) skip_comment();
      // One blank ends the header, but Windows' programs write their line ending.
      const bool has_crlf = unread_.starts_with("\r\n") && std::ssize(unread_) == least_bytes + 2;
      unread_.remove_prefix(std::min<size_t>(has_crlf ? 2 : 1, unread_.size()));
    }
    if (std::ssize(unread_) < (is_text() ? levels : least_bytes)) refuse("it is cut short");
  }

  // The maxval becomes `white`.
  template <typename Level>
  void read_pixels(std::span<Level> levels, uint32_t white) {
    const auto maxval = static_cast<uint32_t>(maxval_);
    for (size_t i = 0; i < levels.size(); ++i) {
      const auto level = static_cast<uint32_t>(std::min(level_at(i), maxval_));
      levels[i] =
          static_cast<Level>(maxval == white ? level : (level * white + maxval / 2) / maxval);
    }
  }

 private:
  [[noreturn]] static void refuse(std::string_view reason) {
    fail("cannot decode the Netpbm picture: {}", reason);
  }

  bool is_text() const { return kind_ <= '3'; }
  bool is_bitmap() const { return kind_ == '1' || kind_ == '4'; }
  int64_t bitmap_row_bytes() const { return (size_.width + 7) / 8; }
  uint8_t byte_at(size_t index) const { return unread_[index]; }

  void skip_comment() {
    unread_.remove_prefix(std::min(unread_.find_first_of("\r\n"), unread_.size()));
  }

  int64_t next_number(size_t most_digits = 10) {
    while (!unread_.empty() && std::isdigit(byte_at(0)) == 0) {
      if (unread_.front() == '#') {
        skip_comment();
      } else if (std::isspace(byte_at(0)) != 0) {
        unread_.remove_prefix(1);
      } else {
        refuse("it has something else where a number should be");
      }
    }
    if (unread_.empty()) refuse("it is cut short");
    int64_t number = 0;
    for (; most_digits > 0 && !unread_.empty() && std::isdigit(byte_at(0)) != 0; --most_digits) {
      number = 10 * number + (unread_.front() - '0');
      unread_.remove_prefix(1);
    }
    return number;
  }

  // Called with each index in turn. In a bitmap, one is black.
  int64_t level_at(int64_t index) {
    if (kind_ == '1') return next_number(/*most_digits=*/1) == 0 ? 1 : 0;
    if (is_text()) return next_number();
    if (kind_ == '4') {
      const int64_t x = index % size_.width;
      return 1 - (byte_at(index / size_.width * bitmap_row_bytes() + x / 8) >> (7 - x % 8) & 1);
    }
    return is_deep() ? byte_at(2 * index) << 8 | byte_at(2 * index + 1) : byte_at(index);
  }

  char kind_;  // The digit after the P.
  std::string_view unread_;
  Size size_;
  int64_t maxval_ = 1;
};

}  // namespace

PictureHeader netpbm_header(std::string_view bytes) {
  const NetpbmReader reader(bytes);
  return {.size = reader.size(), .is_deep = reader.is_deep()};
}

Image decode_netpbm(std::string_view bytes) {
  NetpbmReader reader(bytes);
  if (reader.is_deep()) return to_8_bits(decode_deep_netpbm(bytes), LevelRange());
  reader.advance_to_pixels();
  Image image = black_image(reader.size(), reader.channels());
  reader.read_pixels(std::span(image.levels), UINT8_MAX);
  return image;
}

DeepImage decode_deep_netpbm(std::string_view bytes) {
  NetpbmReader reader(bytes);
  reader.advance_to_pixels();
  DeepImage image = black_deep_image(reader.size(), reader.channels());
  reader.read_pixels(std::span(image.levels), UINT16_MAX);
  return image;
}

}  // namespace tic
