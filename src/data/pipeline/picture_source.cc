#include "data/pipeline/picture_source.h"

#include <utility>

#include "base/error.h"
#include "base/process/activity.h"
#include "base/stopwatch.h"

namespace tic {

PictureSource::PictureSource(const Dataset& dataset, JpegDct dct, PictureCache* cache)
    : dataset_(dataset), dct_(dct), cache_(cache) {}

PictureSource::Crop PictureSource::fetch(int64_t index, const Choose& choose_crop,
                                         InputTimes& times) {
  if (const DecodedExample* kept = cache_ != nullptr ? cache_->find(index) : nullptr) {
    return {view_of(kept->image, choose_crop(kept->image.size, kept->targets)), kept->targets};
  }
  try {
    return read_and_decode(index, choose_crop, times);
  } catch (const BadExample&) {
    if (cache_ != nullptr) cache_->skip(index);
    throw;
  }
}

PictureSource::Crop PictureSource::read_and_decode(int64_t index, const Choose& choose_crop,
                                                   InputTimes& times) {
  const Stopwatch reading;
  const EncodedExample example = dataset_.read(index);
  times.reading += reading.seconds();
  last_targets_ = example.target_bytes();

  const Activity activity("decoding");
  const Stopwatch decoding;
  try {
    const ImageView pixels = decode(index, example, choose_crop);
    times.decoding += decoding.seconds();
    return {pixels, last_targets_};
  } catch (const Error& error) {
    throw BadExample(fmt::format(
        "{}: {}", with_stored_name(dataset_.location(index), example.stored_name), error.what()));
  }
}

ImageView PictureSource::decode(int64_t index, const EncodedExample& example,
                                const Choose& choose_crop) {
  const int channels = dataset_.info().channels;
  Rect crop;
  bool is_to_be_kept = false;
  const auto whole_if_kept = [&](Size picture) {
    crop = choose_crop(picture, last_targets_);
    is_to_be_kept = cache_ != nullptr && cache_->reserve(index, picture, channels);
    return is_to_be_kept ? whole(picture) : crop;
  };

  try {
    Image image = decode_image(example, channels, whole_if_kept, dct_);
    if (is_to_be_kept) {
      DecodedExample decoded{std::move(image), last_targets_};
      return view_of(cache_->insert(index, std::move(decoded)).image, crop);
    }
    last_crop_ = std::move(image);
  } catch (const Error&) {
    if (!is_to_be_kept) throw;
    // The damage may lie below the crop, where a run with no cache would not meet it.
    last_crop_ = decode_image(example, channels, [&](Size /*picture*/) { return crop; }, dct_);
  }
  return last_crop_;
}

}  // namespace tic
