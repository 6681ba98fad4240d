#include "base/error.h"
#include "data/image/decoders.h"

namespace tic {
namespace {

[[noreturn]] void fail_without_heif(std::string_view format) {
  fail("this picture is {}, which only a build with -DTIC_WITH_HEIF=ON can read", format);
}

}  // namespace

PictureHeader heif_header(std::string_view /*bytes*/, std::string_view format) {
  fail_without_heif(format);
}

Image decode_heif(std::string_view /*bytes*/, std::string_view format) {
  fail_without_heif(format);
}

}  // namespace tic
