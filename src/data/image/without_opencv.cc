#include "base/error.h"
#include "data/image/captions.h"
#include "data/image/decoders.h"

namespace tic {
namespace {

[[noreturn]] void fail_without_opencv(std::string_view format) {
  fail("this is a {} picture, which only a build with -DTIC_WITH_OPENCV=ON can read", format);
}

}  // namespace

Image decode_with_opencv(std::string_view /*bytes*/, std::string_view format,
                         bool /*keeps_alpha*/) {
  fail_without_opencv(format);
}

PictureHeader tiff_header(std::string_view /*bytes*/) { fail_without_opencv("TIFF"); }

DeepImage decode_deep_tiff(std::string_view /*bytes*/) { fail_without_opencv("TIFF"); }

void draw_caption(const std::string& /*text*/, Rect /*box*/, int64_t /*line*/, Colour /*colour*/,
                  Image& /*image*/) {}

}  // namespace tic
