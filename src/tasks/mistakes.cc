#include "tasks/mistakes.h"

#include <algorithm>

#include "data/image/antialiased_resize.h"
#include "data/image/decode.h"
#include "io/pictures/encode_picture.h"

namespace tic {
namespace {

constexpr int64_t kMaxThumbnailSide = 192;
constexpr int kThumbnailQuality = 80;

// The page enlarges pictures up to this size, such as CIFAR's, which would show JPEG's blocks.
constexpr int64_t kMaxLosslessSide = 64;

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view group = bytes.substr(first, 3);
    uint32_t bits = 0;
    for (size_t k = 0; k < group.size(); ++k) {
      bits |= uint32_t{static_cast<uint8_t>(group[k])} << (16 - 8 * k);
    }
    for (size_t k = 0; k < 4; ++k) {
      text += k <= group.size() ? kDigits[(bits >> (18 - 6 * k)) & 63] : '=';
    }
  }
  return text;
}

int64_t longest_side(const Image& image) { return std::max(image.size.height, image.size.width); }

Image shrunk(const Image& image) {
  const auto scaled = [&](int64_t side) {
    return std::max<int64_t>(side * kMaxThumbnailSide / longest_side(image), 1);
  };
  const Size size{scaled(image.size.height), scaled(image.size.width)};
  return resample_antialiased(image, {size, whole(size)}, Interpolation::kBilinear);
}

// A small copy of the whole picture, as a data: URL. Fails as decoding does.
std::string thumbnail_url(const EncodedExample& example, int channels) {
  Image image = decode_image(example, channels);
  if (longest_side(image) <= kMaxLosslessSide) {
    return "data:image/png;base64," + base64(encode_png(image.levels, image.size, channels));
  }
  if (longest_side(image) > kMaxThumbnailSide) image = shrunk(image);
  return "data:image/jpeg;base64," +
         base64(encode_jpeg(image.levels, image.size, channels, kThumbnailQuality));
}

}  // namespace

ReportJson describe_mistake(const Dataset& split, int64_t index, const ReportJson& details) {
  const std::string location = split.location(index);
  ReportJson entry = {{"index", index}, {"location", location}};
  entry.update(details);
  try {
    const EncodedExample example = split.read(index);
    entry["location"] = with_stored_name(location, example.stored_name);
    entry["thumbnail"] = thumbnail_url(example, split.info().channels);
  } catch (const Error& error) {
    entry["problem"] = error.what();  // It was read a moment ago. The scores still hold.
  }
  return entry;
}

ReportJson describe_suspects(const std::vector<Suspect>& suspects, const Dataset& split,
                             size_t thumbnails) {
  ReportJson all = ReportJson::array();
  for (const Suspect& suspect : suspects) {
    const ReportJson entry = {{"file", split.location(suspect.index)},
                              {"label", suspect.label},
                              {"predicted", suspect.predicted},
                              {"probability", suspect.probability},
                              {"label_probability", suspect.label_probability}};
    all.push_back(all.size() < thumbnails ? describe_mistake(split, suspect.index, entry) : entry);
  }
  return all;
}

}  // namespace tic
