#pragma once

#include <csetjmp>
#include <cstdio>
#include <string>

// clang-format off: jpeglib.h needs FILE.
#include <jpeglib.h>
// clang-format on

#include "data/image/image.h"

// The independent answer for our cropping and our handling of damage.
namespace tic {

struct PlainDecoding {
  Image image;  // Of no size, after an error.
  bool is_flawless = false;
};

inline PlainDecoding decode_with_libjpeg_alone(const std::string& bytes) {
  static std::jmp_buf escape;
  static Image image;  // Not a local, which longjmp may spoil.
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors)};
  errors.error_exit = [](j_common_ptr /*jpeg*/) { std::longjmp(escape, 1); };
  errors.output_message = [](j_common_ptr /*jpeg*/) {};
  jpeg_create_decompress(&jpeg);
  if (setjmp(escape) == 0) {
    jpeg_mem_src(&jpeg, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    jpeg_read_header(&jpeg, TRUE);
    jpeg.out_color_space = JCS_RGB;
    jpeg.dct_method = JDCT_IFAST;
    jpeg_start_decompress(&jpeg);
    image = black_image({jpeg.output_height, jpeg.output_width}, 3);
    for (int64_t y = 0; y < image.size.height; ++y) {
      JSAMPROW row = image.row(y);
      jpeg_read_scanlines(&jpeg, &row, 1);
    }
  } else {
    image = {};
  }
  jpeg_destroy_decompress(&jpeg);
  return {image, !image.levels.empty() && errors.num_warnings == 0};
}

}  // namespace tic
