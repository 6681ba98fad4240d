#pragma once

#include <cstdint>
#include <vector>

#include "data/datasets/dataset.h"
#include "data/image/decode.h"
#include "data/pipeline/input_times.h"
#include "data/pipeline/picture_cache.h"

namespace tic {

// The decoded parts of a dataset's pictures. The pixels, and the errors, are the same whether they
// come from the cache or from the dataset. Each thread needs its own copy.
class PictureSource {
 public:
  // Picks the part that is wanted, given the picture's size and its targets' bytes. Called once.
  using Choose = std::function<Rect(Size picture, std::string_view targets)>;

  // Valid until the next call.
  struct Crop {
    ImageView pixels;
    std::string_view targets;  // The bytes of each, end to end.
  };

  // The dataset and the cache, which may be null, must outlive the source.
  PictureSource(const Dataset& dataset, JpegDct dct, PictureCache* cache);

  // Adds to the times of reading and decoding. An error begins with the example's location, and is
  // a BadExample if the example is at fault.
  Crop fetch(int64_t index, const Choose& choose_crop, InputTimes& times);

  const DatasetInfo& info() const { return dataset_.info(); }

 private:
  Crop read_and_decode(int64_t index, const Choose& choose_crop, InputTimes& times);
  ImageView decode(int64_t index, const EncodedExample& example, const Choose& choose_crop);

  const Dataset& dataset_;
  JpegDct dct_;
  PictureCache* cache_;
  Image last_crop_;
  std::string last_targets_;
};

}  // namespace tic
