#include <png.h>

#include <bit>
#include <csetjmp>
#include <string>

#include "base/error.h"
#include "data/image/decoders.h"

namespace tic {
namespace {

// Owns libpng's state, keeps it silent, and turns its errors into ours.
class PngReader {
 public:
  explicit PngReader(std::string_view bytes)
      : unread_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {
    ensure(info_ != nullptr, "libpng starts");
    png_set_read_fn(png_, this, on_read);
  }
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  // An error leaves `calls` by longjmp, so it must hold nothing that has a destructor.
  template <typename Calls>
  void run(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) fail("cannot decode the PNG picture: {}", reason_);
    calls(png_, info_);
  }

 private:
  static void on_error(png_structp png, const char* reason) {
    static_cast<PngReader*>(png_get_error_ptr(png))->reason_ = reason;
    png_longjmp(png, 1);
  }
  static void on_warning(png_structp /*png*/, const char* /*reason*/) {}
  static void on_read(png_structp png, png_bytep destination, size_t count) {
    std::string_view& unread = static_cast<PngReader*>(png_get_io_ptr(png))->unread_;
    if (count > unread.size()) png_error(png, "it is cut short");
    unread.remove_prefix(unread.copy(reinterpret_cast<char*>(destination), count));
  }

  std::string_view unread_;
  std::string reason_;
  png_structp png_;
  png_infop info_;
};

PictureHeader read_png_header(PngReader& reader) {
  PictureHeader header;
  reader.run([&](png_structp png, png_infop info) {
    // Skips text, colour profiles and their like, which can inflate to gigabytes.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
    header = {.size = {png_get_image_height(png, info), png_get_image_width(png, info)},
              .is_deep = png_get_bit_depth(png, info) == 16,
              .has_alpha = (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA) != 0 ||
                           png_get_valid(png, info, PNG_INFO_tRNS) != 0};
  });
  check_picture_size(header.size);
  return header;
}

// As in TensorFlow: palettes expand, and 16 bits keep the high byte.
void request_8_bit_output(png_structp png, int channels) {
  png_set_expand(png);
  png_set_strip_16(png);
  if (channels == 1) {
    png_set_rgb_to_gray_fixed(png, PNG_ERROR_ACTION_NONE, /*red=*/29900, /*green=*/58700);
  } else {
    png_set_gray_to_rgb(png);
  }
}

// Into an Image or a DeepImage, which has the layout that was requested.
template <typename Picture>
void read_png_rows(PngReader& reader, Picture& image) {
  reader.run([&](png_structp png, png_infop info) {
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    ensure(png_get_rowbytes(png, info) == image.row_length() * sizeof(image.levels[0]),
           "libpng gives the layout that was requested");
    for (int pass = 0; pass < passes; ++pass) {
      for (int64_t y = 0; y < image.size.height; ++y) {
        png_read_row(png, reinterpret_cast<png_bytep>(image.row(y)), nullptr);
      }
    }
  });
}

}  // namespace

PictureHeader png_header(std::string_view bytes) {
  PngReader reader(bytes);
  return read_png_header(reader);
}

Image decode_png(std::string_view bytes, int channels, bool keeps_alpha) {
  PngReader reader(bytes);
  const PictureHeader header = read_png_header(reader);
  keeps_alpha = keeps_alpha && header.has_alpha;
  Image image = black_image(header.size, channels + (keeps_alpha ? 1 : 0));
  reader.run([&](png_structp png, png_infop /*info*/) {
    request_8_bit_output(png, channels);
    if (!keeps_alpha) png_set_strip_alpha(png);
  });
  read_png_rows(reader, image);
  return image;
}

DeepImage decode_deep_png(std::string_view bytes) {
  PngReader reader(bytes);
  const PictureHeader header = read_png_header(reader);
  int colours = 0;
  reader.run([&](png_structp png, png_infop info) {
    colours = (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1;
    png_set_expand(png);
    if (std::endian::native == std::endian::little) png_set_swap(png);
  });
  DeepImage image = black_deep_image(header.size, colours + (header.has_alpha ? 1 : 0));
  read_png_rows(reader, image);
  return image;
}

}  // namespace tic
