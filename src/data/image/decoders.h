#pragma once

#include <string_view>

#include "data/image/decode.h"

// What decode_image chooses from. Each has a source file, which alone sees that format's library.
namespace tic {

// Skips most of the work outside the crop, and so does not notice damage below it.
Image decode_jpeg(std::string_view bytes, int channels, const ChooseCrop& choose_crop, JpegDct dct);

Image decode_png(std::string_view bytes, int channels);

// These two read the header alone.
Size jpeg_size(std::string_view bytes);
Size png_size(std::string_view bytes);

// These two give RGB. A GIF gives its first frame, black where that is transparent.
Image decode_gif(std::string_view bytes);
Image decode_with_opencv(std::string_view bytes, std::string_view format);

}  // namespace tic
