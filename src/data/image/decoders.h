#pragma once

#include <cstdint>
#include <string_view>

#include "data/image/deep_image.h"
#include "data/image/image.h"

// What decode_image chooses from. Each has a source file, which alone sees that format's library.
// Alpha comes as a second or a fourth channel, and is not multiplied into the colours.
namespace tic {

struct PictureHeader {
  Size size;
  bool is_deep = false;  // Whether the format's decode_deep function has more than 8 bits to give.
  bool has_alpha = false;
};

// These read the header alone.
Size jpeg_size(std::string_view bytes);
PictureHeader png_header(std::string_view bytes);
PictureHeader netpbm_header(std::string_view bytes);
PictureHeader tiff_header(std::string_view bytes);
PictureHeader heif_header(std::string_view bytes, std::string_view format);

// Skips most of the work outside the crop, and so does not notice damage below it.
Image decode_jpeg(std::string_view bytes, int channels, const ChooseCrop& choose_crop, JpegDct dct);

// `channels` does not count alpha.
Image decode_png(std::string_view bytes, int channels, bool keeps_alpha);

// The first frame in RGB, with the background's level where that is transparent.
Image decode_gif(std::string_view bytes, uint8_t background);

Image decode_netpbm(std::string_view bytes);

// Cropped, turned and mirrored as the container says. The standard has that override EXIF data,
// which describes the same turn.
Image decode_heif(std::string_view bytes, std::string_view format);

// BMP, WebP or TIFF, in RGB. A TIFF's alpha is always dropped.
Image decode_with_opencv(std::string_view bytes, std::string_view format, bool keeps_alpha);

// With the channels that the file has. The TIFF's header must say that it is deep or has alpha.
DeepImage decode_deep_png(std::string_view bytes);
DeepImage decode_deep_netpbm(std::string_view bytes);
DeepImage decode_deep_tiff(std::string_view bytes);

}  // namespace tic
