#pragma once

#include <optional>

#include "data/image/deep_image.h"
#include "data/image/encoded_example.h"
#include "data/image/image.h"

namespace tic {

// Decodes to one or three channels, by content. A crop has the same pixels as that part of the
// whole. Where EXIF rotation applies, sizes and crops are those of the upright picture. A failure
// says what is wrong; the caller adds where.
Image decode_image(const EncodedExample& example, int channels,
                   const ChooseCrop& choose_crop = whole, JpegDct dct = JpegDct::kFast);

// The whole picture, with all its bits and its alpha. Nothing for one of 8 bits, which the header
// shows. Fails as decoding does.
std::optional<DeepImage> decode_deep_image(const EncodedExample& example);

// Whether compositing gives other pixels than dropping alpha does. Fails as decoding does.
bool is_transparent(const EncodedExample& example);

// From the header alone, except for GIF, BMP and WebP. Fails as decoding does.
Size picture_size(const EncodedExample& example);

}  // namespace tic
