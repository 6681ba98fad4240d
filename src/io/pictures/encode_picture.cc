#include "io/pictures/encode_picture.h"

// jpeglib.h needs FILE and size_t before it.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
// clang-format on
#include <png.h>
#include <zlib.h>

#include <csetjmp>

#include "base/error.h"

namespace tic {
namespace {

void check_layout(std::span<const uint8_t> levels, Size size, int channels) {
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
  const std::string text = std::string("Software") + '\0' + "train_image_classifier";
  const std::string body = type + text;
  const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return big_endian_bytes(text.size()) + body + big_endian_bytes(checksum);
}

class JpegWriter {
 public:
  JpegWriter() {
    codec_.err = jpeg_std_error(&errors_);
    codec_.client_data = this;
    errors_.error_exit = [](j_common_ptr codec) {
      std::longjmp(static_cast<JpegWriter*>(codec->client_data)->on_error_, 1);
    };
    // The bytes go straight into a string, which doubles whenever it is full.
    output_.init_destination = [](j_compress_ptr codec) { grow_output(codec); };
    output_.empty_output_buffer = grow_output;
    output_.term_destination = [](j_compress_ptr /*codec*/) {};
  }
  ~JpegWriter() { jpeg_destroy_compress(&codec_); }
  JpegWriter(const JpegWriter&) = delete;
  JpegWriter& operator=(const JpegWriter&) = delete;

  std::string write(const uint8_t* levels, Size size, int channels, int quality) {
    if (setjmp(on_error_) != 0) {
      char reason[JMSG_LENGTH_MAX];
      errors_.format_message(reinterpret_cast<j_common_ptr>(&codec_), reason);
      fail("cannot encode {} x {} pixels as a JPEG: {}", size.height, size.width, reason);
    }
    jpeg_create_compress(&codec_);
    configure(size, channels, quality);
    jpeg_start_compress(&codec_, TRUE);
    for (int64_t y = 0; y < size.height; ++y) {
      auto* row = const_cast<uint8_t*>(levels + y * size.width * channels);
      jpeg_write_scanlines(&codec_, &row, 1);
    }
    jpeg_finish_compress(&codec_);
    return bytes_.substr(0, bytes_.size() - output_.free_in_buffer);
  }

 private:
  static boolean grow_output(j_compress_ptr codec) {
    constexpr size_t kLeastGrowth = 1 << 16;
    JpegWriter& self = *static_cast<JpegWriter*>(codec->client_data);
    const size_t written = self.bytes_.size();
    self.bytes_.resize(2 * written + kLeastGrowth);
    self.output_.next_output_byte = reinterpret_cast<JOCTET*>(&self.bytes_[written]);
    self.output_.free_in_buffer = self.bytes_.size() - written;
    return TRUE;
  }

  void configure(Size size, int channels, int quality) {
    constexpr int kFullColourQuality = 90;
    codec_.dest = &output_;
    codec_.image_height = static_cast<JDIMENSION>(size.height);
    codec_.image_width = static_cast<JDIMENSION>(size.width);
    codec_.input_components = channels;
    codec_.in_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&codec_);
    jpeg_set_quality(&codec_, quality, TRUE);
    if (quality >= kFullColourQuality) {
      codec_.comp_info[0].h_samp_factor = 1;
      codec_.comp_info[0].v_samp_factor = 1;
    }
  }

  jpeg_compress_struct codec_{};
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr output_{};
  std::jmp_buf on_error_{};
  std::string bytes_;
};

}  // namespace

std::string encode_png(std::span<const uint8_t> levels, Size size, int channels) {
  check_layout(levels, size, channels);
  png_image picture{};
  picture.version = PNG_IMAGE_VERSION;
  picture.height = static_cast<png_uint_32>(size.height);
  picture.width = static_cast<png_uint_32>(size.width);
  picture.format = channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;

  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(picture);
  std::string bytes(length, '\0');
  if (png_image_write_to_memory(&picture, bytes.data(), &length, 0, levels.data(), 0, nullptr) ==
      0) {
    fail("cannot encode {} x {} pixels as a PNG: {}", size.height, size.width, picture.message);
  }
  bytes.resize(length);
  return bytes;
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
  return JpegWriter().write(levels.data(), size, channels, quality);
}

}  // namespace tic
