#include <tiffio.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>
#include <vector>

#include "base/error.h"
#include "data/image/alpha.h"
#include "data/image/decoders.h"

// The gray and RGB TIFFs whose samples matter as they are stored. OpenCV would drop a gray
// picture's alpha, and mix up 16-bit planes.
namespace tic {
namespace {

// Gives libtiff a file in memory.
struct TiffSource {
  std::string_view bytes;
  toff_t position = 0;

  static TiffSource& of(thandle_t handle) { return *static_cast<TiffSource*>(handle); }

  static tmsize_t read(thandle_t handle, void* destination, tmsize_t count) {
    TiffSource& source = of(handle);
    if (source.position >= source.bytes.size()) return 0;
    const size_t copied =
        source.bytes.copy(static_cast<char*>(destination), count, source.position);
    source.position += copied;
    return static_cast<tmsize_t>(copied);
  }
  static toff_t seek(thandle_t handle, toff_t offset, int origin) {
    TiffSource& source = of(handle);
    if (origin == SEEK_CUR) offset += source.position;
    if (origin == SEEK_END) offset += source.bytes.size();
    return source.position = offset;
  }
  static toff_t size(thandle_t handle) { return of(handle).bytes.size(); }
  static tmsize_t write(thandle_t /*handle*/, void* /*bytes*/, tmsize_t /*count*/) { return 0; }
  static int close(thandle_t /*handle*/) { return 0; }
};

class TiffReader {
 public:
  explicit TiffReader(std::string_view bytes) : source_{bytes} {
    static std::once_flag silenced;
    std::call_once(silenced, [] {
      TIFFSetErrorHandler(nullptr);
      TIFFSetWarningHandler(nullptr);
    });
    tiff_.reset(TIFFClientOpen("", "rm", &source_, TiffSource::read, TiffSource::write,
                               TiffSource::seek, TiffSource::close, TiffSource::size, nullptr,
                               nullptr));
    if (tiff_ == nullptr) refuse();
    size_ = {field<uint32_t>(TIFFTAG_IMAGELENGTH), field<uint32_t>(TIFFTAG_IMAGEWIDTH)};
    check_picture_size(size_);
    bits_ = field<uint16_t>(TIFFTAG_BITSPERSAMPLE);
    samples_ = field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    photometric_ = field<uint16_t>(TIFFTAG_PHOTOMETRIC);
    sample_format_ = field<uint16_t>(TIFFTAG_SAMPLEFORMAT);
    uint16_t count = 0;
    const uint16_t* kinds = nullptr;
    TIFFGetField(tiff_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    if (count > 0 && samples_ > colours()) extra_sample_ = kinds[0];
  }
  TiffReader(const TiffReader&) = delete;
  TiffReader& operator=(const TiffReader&) = delete;

  PictureHeader header() const {
    const bool is_plain =
        photometric_ <= PHOTOMETRIC_RGB && samples_ >= colours() && (bits_ == 8 || bits_ == 16) &&
        (sample_format_ == SAMPLEFORMAT_UINT || sample_format_ == SAMPLEFORMAT_INT);
    const bool is_alpha =
        extra_sample_ == EXTRASAMPLE_ASSOCALPHA || extra_sample_ == EXTRASAMPLE_UNASSALPHA;
    return {.size = size_, .is_deep = is_plain && bits_ == 16, .has_alpha = is_plain && is_alpha};
  }

  DeepImage decode() {
    DeepImage image = black_deep_image(size_, colours() + (header().has_alpha ? 1 : 0));
    if (field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
      for (int plane = 0; plane < image.channels; ++plane) read_plane(plane, /*samples=*/1, image);
    } else {
      read_plane(/*plane=*/0, samples_, image);
    }
    if (extra_sample_ == EXTRASAMPLE_ASSOCALPHA) unpremultiply(image.levels, image.channels);
    if (photometric_ == PHOTOMETRIC_MINISWHITE) {
      for (size_t i = 0; i < image.levels.size(); i += image.channels)
        image.levels[i] ^= UINT16_MAX;
    }
    return image;
  }

 private:
  struct Close {
    void operator()(TIFF* tiff) const { TIFFClose(tiff); }
  };

  [[noreturn]] static void refuse() {
    fail("cannot decode the TIFF picture: it is damaged, or of a rare kind");
  }

  template <typename Number>
  Number field(uint32_t tag) const {
    Number value = 0;
    TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
    return value;
  }

  int colours() const { return photometric_ == PHOTOMETRIC_RGB ? 3 : 1; }

  // The size of a tile or a strip.
  Size block_size() const {
    if (TIFFIsTiled(tiff_.get()) != 0) {
      return {field<uint32_t>(TIFFTAG_TILELENGTH), field<uint32_t>(TIFFTAG_TILEWIDTH)};
    }
    return {std::min<int64_t>(field<uint32_t>(TIFFTAG_ROWSPERSTRIP), size_.height), size_.width};
  }

  void read_block(int64_t top, int64_t left, int plane, tmsize_t bytes) {
    TIFF* tiff = tiff_.get();
    const tmsize_t read =
        TIFFIsTiled(tiff) != 0
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), block_.data(),
                                  std::ssize(block_))
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block_.data(), bytes);
    if (read < bytes) refuse();
  }

  // Signed levels are raised by half of the range, which keeps their order.
  uint16_t level_in_block(int64_t index) const {
    uint16_t level = 0;
    if (bits_ == 16) {
      std::memcpy(&level, &block_[2 * index], sizeof(level));
    } else {
      level = block_[index] * 257;
    }
    return sample_format_ == SAMPLEFORMAT_INT ? level ^ 0x8000 : level;
  }

  // Each of the plane's pixels has so many samples, for the channels from `plane` onwards.
  void read_plane(int plane, int samples, DeepImage& image) {
    const Size block = block_size();
    check_picture_size(block);
    if (block.area() * samples > 4 * kMaxPixels) refuse();
    const int64_t row_bytes = block.width * samples * bits_ / 8;
    block_.resize(block.height * row_bytes);
    const int wanted = std::min(samples, image.channels);
    for (int64_t top = 0; top < size_.height; top += block.height) {
      const int64_t rows = std::min(block.height, size_.height - top);
      for (int64_t left = 0; left < size_.width; left += block.width) {
        const int64_t columns = std::min(block.width, size_.width - left);
        read_block(top, left, plane, rows * row_bytes);
        for (int64_t y = 0; y < rows; ++y) {
          uint16_t* to = image.row(top + y) + left * image.channels + plane;
          for (int64_t x = 0; x < columns; ++x) {
            const int64_t first = (y * block.width + x) * samples;
            for (int k = 0; k < wanted; ++k) to[x * image.channels + k] = level_in_block(first + k);
          }
        }
      }
    }
  }

  TiffSource source_;
  std::unique_ptr<TIFF, Close> tiff_;
  Size size_;
  int bits_ = 0;
  int samples_ = 0;
  int photometric_ = 0;
  int sample_format_ = 0;
  int extra_sample_ = EXTRASAMPLE_UNSPECIFIED;
  std::vector<uint8_t> block_;
};

}  // namespace

PictureHeader tiff_header(std::string_view bytes) { return TiffReader(bytes).header(); }

DeepImage decode_deep_tiff(std::string_view bytes) { return TiffReader(bytes).decode(); }

}  // namespace tic
