#include "tests/data/image/pictures.h"

#include <gif_lib.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

// clang-format off: jpeglib.h needs FILE.
#include <jpeglib.h>
// clang-format on

#include "base/random.h"

namespace tic {

Image noise(Size size, int channels, uint64_t seed) {
  Image image = black_image(size, channels);
  Random random(seed);
  for (uint8_t& level : image.levels) level = random.below(256);
  return image;
}

std::string encode_jpeg(const Image& rgb,
                        const std::function<void(jpeg_compress_struct&)>& adjust) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  unsigned char* memory = nullptr;
  unsigned long length = 0;
  jpeg_mem_dest(&jpeg, &memory, &length);

  jpeg.image_height = rgb.size.height;
  jpeg.image_width = rgb.size.width;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_RGB;
  jpeg_set_defaults(&jpeg);
  adjust(jpeg);

  jpeg_start_compress(&jpeg, TRUE);
  for (int64_t y = 0; y < rgb.size.height; ++y) {
    auto* row = const_cast<uint8_t*>(rgb.row(y));
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string bytes(memory, memory + length);
  std::free(memory);
  return bytes;
}

std::string encode_jpeg(const Image& rgb, Size subsampling, bool progressive) {
  return encode_jpeg(rgb, [&](jpeg_compress_struct& jpeg) {
    jpeg.comp_info[0].v_samp_factor = subsampling.height;
    jpeg.comp_info[0].h_samp_factor = subsampling.width;
    if (progressive) jpeg_simple_progression(&jpeg);
  });
}

std::string encode_gif(Size canvas, Rect frame, std::vector<uint8_t> indices, bool interlaced) {
  constexpr int kPaletteBits = 4;
  std::vector<GifColorType> colours(1 << kPaletteBits);
  uint8_t level = 0;
  for (GifColorType& colour : colours) {
    colour = {level, static_cast<uint8_t>(level + 1), static_cast<uint8_t>(level + 2)};
    level += 10;
  }
  const ColorMapObject palette{1 << kPaletteBits, kPaletteBits, false, colours.data()};
  const uint8_t control[] = {/*has transparency*/ 1, /*delay*/ 0, 0, /*transparent index*/ 3};

  std::string bytes;
  const auto append = [](GifFileType* gif, const GifByteType* data, int count) {
    static_cast<std::string*>(gif->UserData)->append(data, data + count);
    return count;
  };
  GifFileType* gif = EGifOpen(&bytes, append, nullptr);
  EGifPutScreenDesc(gif, canvas.width, canvas.height, kPaletteBits, 0, &palette);
  EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, sizeof control, control);
  EGifPutImageDesc(gif, frame.left, frame.top, frame.size.width, frame.size.height, interlaced,
                   nullptr);
  EGifPutLine(gif, indices.data(), static_cast<int>(indices.size()));
  EGifCloseFile(gif, nullptr);
  return bytes;
}

}  // namespace tic
