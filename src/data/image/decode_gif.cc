#include <gif_lib.h>

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "base/error.h"
#include "data/image/decoders.h"

namespace tic {
namespace {

[[noreturn]] void fail_to_decode(const char* reason) {
  fail("cannot decode the GIF picture: {}", reason != nullptr ? reason : "it is damaged");
}

void check(const GifFileType& gif, int status) {
  if (status == GIF_ERROR) fail_to_decode(GifErrorString(gif.Error));
}

struct CloseGif {
  void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
};

int on_read(GifFileType* gif, GifByteType* destination, int count) {
  std::string_view& unread = *static_cast<std::string_view*>(gif->UserData);
  const size_t copied = unread.copy(reinterpret_cast<char*>(destination), count);
  unread.remove_prefix(copied);
  return static_cast<int>(copied);
}

// Reads one extension. If it controls the next frame, it updates `control`.
void read_extension(GifFileType& gif, GraphicsControlBlock& control) {
  int code = 0;
  GifByteType* block = nullptr;  // A length, then that many bytes.
  check(gif, DGifGetExtension(&gif, &code, &block));
  if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) {
    check(gif, DGifExtensionToGCB(block[0], block + 1, &control));
  }
  while (block != nullptr) check(gif, DGifGetExtensionNext(&gif, &block));
}

// Reads up to the first frame's pixels. Returns the palette index that is transparent in it.
int advance_to_first_frame(GifFileType& gif) {
  GraphicsControlBlock control{.TransparentColor = NO_TRANSPARENT_COLOR};
  while (true) {
    GifRecordType record = UNDEFINED_RECORD_TYPE;
    check(gif, DGifGetRecordType(&gif, &record));
    if (record == IMAGE_DESC_RECORD_TYPE) break;
    if (record != EXTENSION_RECORD_TYPE) fail_to_decode("it has no frame");
    read_extension(gif, control);
  }
  check(gif, DGifGetImageDesc(&gif));
  return control.TransparentColor;
}

struct Pass {
  int first_row;
  int step;
};

std::span<const Pass> passes_of(const GifImageDesc& frame) {
  static constexpr Pass kInterlaced[] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}};
  static constexpr Pass kPlain[] = {{0, 1}};
  if (frame.Interlace) return kInterlaced;
  return kPlain;
}

void paint_row(std::span<const GifPixelType> indices, const ColorMapObject& palette,
               int transparent_index, uint8_t* rgb) {
  for (const int index : indices) {
    if (index != transparent_index) {
      if (index >= palette.ColorCount) fail_to_decode("a pixel is not in its palette");
      rgb[0] = palette.Colors[index].Red;
      rgb[1] = palette.Colors[index].Green;
      rgb[2] = palette.Colors[index].Blue;
    }
    rgb += 3;
  }
}

}  // namespace

Image decode_gif(std::string_view bytes, uint8_t background) {
  int error = 0;
  const std::unique_ptr<GifFileType, CloseGif> gif(DGifOpen(&bytes, on_read, &error));
  if (gif == nullptr) fail_to_decode(GifErrorString(error));

  const int transparent_index = advance_to_first_frame(*gif);
  const GifImageDesc& frame = gif->Image;
  check_picture_size({frame.Height, frame.Width});
  const ColorMapObject* palette = frame.ColorMap != nullptr ? frame.ColorMap : gif->SColorMap;
  if (palette == nullptr) fail_to_decode("it has no palette");

  // Some programs write a canvas too small for the frame.
  const Size canvas{std::max(gif->SHeight, frame.Top + frame.Height),
                    std::max(gif->SWidth, frame.Left + frame.Width)};
  Image image = black_image(canvas, 3);
  std::ranges::fill(image.levels, background);
  std::vector<GifPixelType> indices(frame.Width);
  for (const auto& [first_row, step] : passes_of(frame)) {
    for (int y = first_row; y < frame.Height; y += step) {
      check(*gif, DGifGetLine(gif.get(), indices.data(), frame.Width));
      paint_row(indices, *palette, transparent_index, image.row(frame.Top + y) + 3 * frame.Left);
    }
  }
  return image;
}

}  // namespace tic
