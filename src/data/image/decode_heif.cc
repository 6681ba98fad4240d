#include <libheif/heif.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "data/image/alpha.h"
#include "data/image/decoders.h"

namespace tic {
namespace {

template <auto release>
struct ReleaseWith {
  void operator()(auto* object) const { release(object); }
};

template <typename Object, auto release>
using HeifPointer = std::unique_ptr<Object, ReleaseWith<release>>;

// The main picture of a HEIC or AVIF file, whose bytes must outlive this.
class HeifReader {
 public:
  HeifReader(std::string_view bytes, std::string_view format) : format_(format) {
#if LIBHEIF_HAVE_VERSION(1, 13, 0)
    static const heif_error started = heif_init(nullptr);  // It loads the codecs' plug-ins.
    check(started);
#endif
    context_.reset(heif_context_alloc());
#if LIBHEIF_HAVE_VERSION(1, 13, 0)
    heif_context_set_max_decoding_threads(context_.get(), 0);  // Each input thread has a picture.
#endif
    check(heif_context_read_from_memory_without_copy(context_.get(), bytes.data(), bytes.size(),
                                                     nullptr));
    heif_image_handle* handle = nullptr;
    check(heif_context_get_primary_image_handle(context_.get(), &handle));
    handle_.reset(handle);
    // All that is stored is decoded, even if the file then crops it.
    check_picture_size(
        {heif_image_handle_get_ispe_height(handle), heif_image_handle_get_ispe_width(handle)});
  }

  PictureHeader header() const {
    const heif_image_handle* handle = handle_.get();
    return {.size = {heif_image_handle_get_height(handle), heif_image_handle_get_width(handle)},
            .has_alpha = heif_image_handle_has_alpha_channel(handle) != 0};
  }

  Image decode() const {
    const bool keeps_alpha = header().has_alpha;
    const HeifPointer<heif_decoding_options, heif_decoding_options_free> options(
        heif_decoding_options_alloc());
    options->convert_hdr_to_8bit = 1;
    heif_image* decoded = nullptr;
    const heif_error status = heif_decode_image(
        handle_.get(), &decoded, heif_colorspace_RGB,
        keeps_alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB, options.get());
    const HeifPointer<heif_image, heif_image_release> owner(decoded);
    check(status);

    constexpr heif_channel kPlane = heif_channel_interleaved;
    Image image =
        black_image({heif_image_get_height(decoded, kPlane), heif_image_get_width(decoded, kPlane)},
                    keeps_alpha ? 4 : 3);
    int stride = 0;
    const uint8_t* plane = heif_image_get_plane_readonly(decoded, kPlane, &stride);
    ensure(plane != nullptr && stride >= image.row_length(), "libheif gives interleaved bytes");
    for (int64_t y = 0; y < image.size.height; ++y) {
      std::copy_n(plane + y * stride, image.row_length(), image.row(y));
    }
    if (keeps_alpha && heif_image_handle_is_premultiplied_alpha(handle_.get()) != 0) {
      unpremultiply(image.levels, image.channels);
    }
    return image;
  }

 private:
  void check(const heif_error& status) const {
    if (status.code == heif_error_Ok) return;
    fail("cannot decode the {} picture: {}", format_, trim(status.message));
  }

  std::string_view format_;
  HeifPointer<heif_context, heif_context_free> context_;
  HeifPointer<heif_image_handle, heif_image_handle_release> handle_;
};

}  // namespace

PictureHeader heif_header(std::string_view bytes, std::string_view format) {
  return HeifReader(bytes, format).header();
}

Image decode_heif(std::string_view bytes, std::string_view format) {
  return HeifReader(bytes, format).decode();
}

}  // namespace tic
