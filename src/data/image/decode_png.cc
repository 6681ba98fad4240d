#include <png.h>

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

Size read_png_header(PngReader& reader) {
  Size size;
  reader.run([&](png_structp png, png_infop info) {
    // Skips text, colour profiles and their like, which can inflate to gigabytes.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
    size = {png_get_image_height(png, info), png_get_image_width(png, info)};
  });
  check_picture_size(size);
  return size;
}

// As in TensorFlow: palettes expand, 16 bits keep the high byte, and alpha is dropped.
void request_8_bit_output(png_structp png, int channels) {
  png_set_expand(png);
  png_set_strip_16(png);
  png_set_strip_alpha(png);
  if (channels == 1) {
    png_set_rgb_to_gray_fixed(png, PNG_ERROR_ACTION_NONE, /*red=*/29900, /*green=*/58700);
  } else {
    png_set_gray_to_rgb(png);
  }
}

}  // namespace

Size png_size(std::string_view bytes) {
  PngReader reader(bytes);
  return read_png_header(reader);
}

Image decode_png(std::string_view bytes, int channels) {
  PngReader reader(bytes);
  Image image = black_image(read_png_header(reader), channels);
  reader.run([&](png_structp png, png_infop info) {
    request_8_bit_output(png, channels);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    ensure(png_get_rowbytes(png, info) == image.row_length(), "libpng gives a byte per level");
    for (int pass = 0; pass < passes; ++pass) {
      for (int64_t y = 0; y < image.size.height; ++y) png_read_row(png, image.row(y), nullptr);
    }
  });
  return image;
}

}  // namespace tic
