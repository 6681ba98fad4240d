#include "io/pictures/encode_picture.h"

#include <png.h>
#include <turbojpeg.h>
#include <zlib.h>

#include <memory>

#include "base/error.h"
#include "base/version.h"

namespace tic {
namespace {

template <typename Level>
void check_layout(std::span<const Level> levels, Size size, int channels) {
  ensure(channels == 1 || channels == 3, "a picture to encode is gray or RGB");
  ensure(!levels.empty() && std::ssize(levels) == size.height * size.width * channels,
         "a picture to encode has as many levels as its size says");
}

constexpr size_t kPngHeaderBytes = 33;  // The signature, and the chunk that must come first.

std::string big_endian_bytes(uint32_t number) {
  std::string bytes(sizeof(number), '\0');
  png_save_uint_32(reinterpret_cast<png_bytep>(bytes.data()), number);
  return bytes;
}

// libpng's one-call writer takes no text.
std::string software_chunk() {
  const std::string type = "tEXt";
  const std::string text = std::string("Software") + '\0' + kProgramName;
  const std::string body = type + text;
  const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return big_endian_bytes(text.size()) + body + big_endian_bytes(checksum);
}

template <typename Level>
std::string png_of(std::span<const Level> levels, Size size, int channels) {
  check_layout(levels, size, channels);
  png_image picture{};
  picture.version = PNG_IMAGE_VERSION;
  picture.height = static_cast<png_uint_32>(size.height);
  picture.width = static_cast<png_uint_32>(size.width);
  picture.format = channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  if (sizeof(Level) == 2) picture.format |= PNG_FORMAT_FLAG_LINEAR;  // They are written unchanged.

  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(picture);
  std::string bytes(length, '\0');
  if (png_image_write_to_memory(&picture, bytes.data(), &length, 0, levels.data(), 0, nullptr) ==
      0) {
    fail("cannot encode {} x {} pixels as a PNG: {}", size.height, size.width, picture.message);
  }
  bytes.resize(length);
  return bytes;
}

}  // namespace

std::string encode_png(std::span<const uint8_t> levels, Size size, int channels) {
  return png_of(levels, size, channels);
}

std::string encode_16_bit_png(std::span<const uint16_t> levels, Size size, int channels) {
  return png_of(levels, size, channels);
}

std::string signed_png(std::string png) {
  png.insert(kPngHeaderBytes, software_chunk());
  return png;
}

bool is_signed_png(std::string_view start) {
  return start.find(software_chunk()) == kPngHeaderBytes;
}

std::string encode_jpeg(std::span<const uint8_t> levels, Size size, int channels, int quality) {
  check_layout(levels, size, channels);
  constexpr int kFullChromaQuality = 90;
  const int chroma = quality >= kFullChromaQuality ? TJSAMP_444 : TJSAMP_420;
  const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
  unsigned char* bytes = nullptr;
  unsigned long length = 0;
  const int status =
      tjCompress2(encoder.get(), levels.data(), static_cast<int>(size.width), /*pitch=*/0,
                  static_cast<int>(size.height), channels == 1 ? TJPF_GRAY : TJPF_RGB, &bytes,
                  &length, channels == 1 ? TJSAMP_GRAY : chroma, quality, TJFLAG_ACCURATEDCT);
  const std::unique_ptr<unsigned char, void (*)(unsigned char*)> owner(bytes, tjFree);
  if (status != 0) {
    fail("cannot encode {} x {} pixels as a JPEG: {}", size.height, size.width,
         tjGetErrorStr2(encoder.get()));
  }
  return {reinterpret_cast<const char*>(bytes), length};
}

}  // namespace tic
