// clang-format off: jpeglib.h needs FILE and size_t, and jerror.h needs jpeglib.h.
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <algorithm>
#include <csetjmp>
#include <utility>
#include <vector>

#include "base/error.h"
#include "data/image/decoders.h"

namespace tic {
namespace {

// After these warnings libjpeg would make up pixels. Others, such as stray bytes, do no harm.
constexpr int kCorruptionWarnings[] = {JWRN_JPEG_EOF, JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE,
                                       JWRN_MUST_RESYNC};

// Progressive pictures have about ten. Each takes a pass over the picture, however short it is.
constexpr int kMaxScans = 500;

// Colour is interpolated from neighbouring columns, so those next to a crop are decoded too.
constexpr int64_t kCropMargin = 4;

// Owns libjpeg's state, keeps it silent, and turns its errors into ours.
class Decompressor {
 public:
  Decompressor() {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
    run([](jpeg_decompress_struct& jpeg) { jpeg_create_decompress(&jpeg); });
    state_.progress = &progress_;
  }
  ~Decompressor() { jpeg_destroy_decompress(&state_); }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;

  const jpeg_decompress_struct& state() const { return state_; }

  // An error leaves `calls` by longjmp, so it must hold nothing that has a destructor.
  template <typename Calls>
  void run(const Calls& calls) {
    if (setjmp(escape_) != 0) fail_with_reason();
    calls(state_);
  }

 private:
  static Decompressor& owner(j_common_ptr jpeg) {
    return *static_cast<Decompressor*>(jpeg->client_data);
  }
  static void on_error(j_common_ptr jpeg) { std::longjmp(owner(jpeg).escape_, 1); }
  static void on_message(j_common_ptr jpeg, int /*level*/) {
    if (std::ranges::count(kCorruptionWarnings, jpeg->err->msg_code) > 0) on_error(jpeg);
  }
  static void on_progress(j_common_ptr jpeg) {
    if (owner(jpeg).state_.input_scan_number > kMaxScans) on_error(jpeg);
  }

  [[noreturn]] void fail_with_reason() {
    if (state_.input_scan_number > kMaxScans) {
      fail("cannot decode the JPEG picture: it has more than {} scans", kMaxScans);
    }
    char reason[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), reason);
    fail("cannot decode the JPEG picture: {}", reason);
  }

  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{.progress_monitor = on_progress};
  std::jmp_buf escape_{};
};

bool lies_inside(Rect part, Size picture) {
  return part.top >= 0 && part.left >= 0 && part.bottom() <= picture.height &&
         part.right() <= picture.width;
}

Size read_jpeg_header(Decompressor& decompressor, std::string_view bytes) {
  decompressor.run([&](jpeg_decompress_struct& jpeg) {
    jpeg_mem_src(&jpeg, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    jpeg_read_header(&jpeg, /*require_image=*/TRUE);
  });
  const Size size{decompressor.state().image_height, decompressor.state().image_width};
  check_picture_size(size);
  return size;
}

void start_decoding(Decompressor& decompressor, int channels, JpegDct dct) {
  decompressor.run([&](jpeg_decompress_struct& jpeg) {
    // libjpeg cannot convert CMYK, so rgb_from_cmyk does that afterwards.
    if (jpeg.out_color_space != JCS_CMYK) {
      jpeg.out_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    }
    jpeg.dct_method = dct == JpegDct::kFast ? JDCT_IFAST : JDCT_ISLOW;
    jpeg_start_decompress(&jpeg);
  });
}

// Whether a part can be decoded alone, once decoding has started.
bool can_skip(const jpeg_decompress_struct& jpeg, std::string_view bytes) {
  // A file with no end marker may be truncated, which must be an error for every crop.
  if (!jpeg.progressive_mode) return bytes.ends_with("\xff\xd9");
  // A progressive one has been read to its end by now. If its scans leave coefficients inexact, it
  // is smoothed across blocks.
  return std::all_of(jpeg.coef_bits, jpeg.coef_bits + jpeg.num_components, [](const auto& missing) {
    return std::ranges::count(missing, 0) == DCTSIZE2;
  });
}

// Skips rows and columns. Returns the region to read: `wanted`, widened to a block's left edge.
Rect skip_to(Decompressor& decompressor, std::string_view bytes, Rect wanted) {
  const int64_t picture_width = decompressor.state().image_width;
  if (!can_skip(decompressor.state(), bytes)) {
    return whole({decompressor.state().image_height, picture_width});
  }
  JDIMENSION left = std::max<int64_t>(wanted.left - kCropMargin, 0);
  JDIMENSION width = std::min(wanted.right() + kCropMargin, picture_width) - left;
  decompressor.run([&](jpeg_decompress_struct& jpeg) {
    jpeg_crop_scanline(&jpeg, &left, &width);
    jpeg_skip_scanlines(&jpeg, wanted.top);
  });
  return {wanted.top, left, {wanted.size.height, width}};
}

// Reads all of `decoded` through one row, and keeps the crop of it.
Image read_crop(Decompressor& decompressor, Rect decoded, Rect crop) {
  Image image{.size = crop.size, .channels = decompressor.state().output_components};
  image.levels.reserve(crop.size.area() * image.channels);
  // At an odd address, since libjpeg-turbo writes an aligned row past the processor's cache.
  std::vector<uint8_t> memory(1 + decoded.size.width * image.channels);
  JSAMPROW row = memory.data() + 1;
  const uint8_t* wanted = row + (crop.left - decoded.left) * image.channels;
  decompressor.run([&](jpeg_decompress_struct& jpeg) {
    for (int64_t y = decoded.top; y < decoded.bottom(); ++y) {
      jpeg_read_scanlines(&jpeg, &row, 1);
      if (y < crop.top || y >= crop.bottom()) continue;
      image.levels.insert(image.levels.end(), wanted, wanted + image.row_length());
    }
  });
  return image;
}

// Adobe's programs store CMYK inverted.
Image rgb_from_cmyk(const Image& cmyk, bool from_adobe) {
  const auto light = [&](int64_t i) { return from_adobe ? cmyk.levels[i] : 255 - cmyk.levels[i]; };
  Image rgb = black_image(cmyk.size, 3);
  for (int64_t pixel = 0; pixel < cmyk.size.area(); ++pixel) {
    for (int channel = 0; channel < 3; ++channel) {
      rgb.levels[3 * pixel + channel] = light(4 * pixel + channel) * light(4 * pixel + 3) / 255;
    }
  }
  return rgb;
}

}  // namespace

Size jpeg_size(std::string_view bytes) {
  Decompressor decompressor;
  return read_jpeg_header(decompressor, bytes);
}

Image decode_jpeg(std::string_view bytes, int channels, const ChooseCrop& choose_crop,
                  JpegDct dct) {
  Decompressor decompressor;
  const Size size = read_jpeg_header(decompressor, bytes);
  const Rect crop = choose_crop(size);
  ensure(lies_inside(crop, size), "a crop lies inside its picture");

  start_decoding(decompressor, channels, dct);
  Image image = read_crop(decompressor, skip_to(decompressor, bytes, crop), crop);
  if (image.channels == 4) image = rgb_from_cmyk(image, decompressor.state().saw_Adobe_marker);
  return with_channels(std::move(image), channels);
}

}  // namespace tic
