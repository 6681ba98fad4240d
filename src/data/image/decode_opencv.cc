#include <dlfcn.h>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include <limits>
#include <optional>
#include <string>

#include "base/error.h"
#include "data/image/decoders.h"
#include "io/pictures/picture_headers.h"
#include "io/pictures/tiff_tags.h"

namespace tic {
namespace {

using Imdecode = cv::Mat (*)(cv::InputArray encoded, int mode);

// OpenCV's codecs bring GDAL and a hundred other libraries. Linked, they would take two thirds of
// every command's start.
Imdecode load_imdecode() {
  void* codecs = dlopen(TIC_OPENCV_CODECS, RTLD_LAZY);
  void* function =
      codecs != nullptr ? dlsym(codecs, "_ZN2cv8imdecodeERKNS_11_InputArrayEi") : nullptr;
  if (function == nullptr) fail("OpenCV's codecs do not load: {}. Install them again", dlerror());
  return reinterpret_cast<Imdecode>(function);
}

cv::Mat decode_to_bgr(std::string_view bytes, std::string_view format, int mode) {
  if (bytes.size() > std::numeric_limits<int>::max()) {
    fail("cannot decode the {} picture: it is larger than 2 GiB", format);
  }
  const cv::_InputArray encoded(reinterpret_cast<const uint8_t*>(bytes.data()),
                                static_cast<int>(bytes.size()));
  static const Imdecode imdecode = load_imdecode();
  try {
    cv::Mat bgr = imdecode(encoded, mode);
    if (bgr.empty()) fail("cannot decode the {} picture: it is damaged, or of a rare kind", format);
    return bgr;
  } catch (const cv::Exception& error) {
    fail("cannot decode the {} picture: OpenCV refuses it ({})", format, error.err);
  }
}

// Whatever it is asked, OpenCV turns a TIFF upright, and darkens it where it is transparent. Alpha
// that is tagged as premultiplied is just dropped, as a PNG's is.
std::string as_stored(std::string_view tiff) {
  constexpr uint8_t kMultipliedAlpha = 1;
  constexpr uint8_t kSeparateAlpha = 2;
  std::string unturned = with_tiff_tag(tiff, TiffTag::kOrientation, 1);
  if (tiff_tag(tiff, TiffTag::kExtraSamples) != kSeparateAlpha) return unturned;
  return with_tiff_tag(unturned, TiffTag::kExtraSamples, kMultipliedAlpha);
}

}  // namespace

Image decode_with_opencv(std::string_view bytes, std::string_view format, bool keeps_alpha) {
  constexpr int kOpaque = cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION;
  if (const std::optional<Size> size = stated_size(bytes)) check_picture_size(*size);
  const cv::Mat bgr =
      format == "TIFF" ? decode_to_bgr(as_stored(bytes), format, kOpaque)
                       : decode_to_bgr(bytes, format, keeps_alpha ? cv::IMREAD_UNCHANGED : kOpaque);
  ensure(bgr.type() == CV_8UC3 || bgr.type() == CV_8UC4, "OpenCV gives a byte per channel");
  Image image = black_image({bgr.rows, bgr.cols}, bgr.channels());
  cv::Mat rgb(bgr.size(), bgr.type(), image.levels.data());
  constexpr int kFromTo[] = {0, 2, 1, 1, 2, 0, 3, 3};
  cv::mixChannels(&bgr, 1, &rgb, 1, kFromTo, image.channels);
  return image;
}

}  // namespace tic
