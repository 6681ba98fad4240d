#include "data/pipeline/example_stream.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/process/activity.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "data/image/augmenter.h"
#include "data/image/resize.h"
#include "data/pipeline/picture_source.h"
#include "io/bytes.h"

namespace tic {
namespace {

// Even where half of a set is bad, no run will see so many in a row.
constexpr int kMaxTriesPerRow = 100;

template <typename T>
std::span<T> row_of(const Tensor& tensor, int64_t row) {
  const std::span<T> values = tensor.values<T>();
  const int64_t length = std::ssize(values) / tensor.shape()[0];
  return values.subspan(row * length, length);
}

Size image_size(const Batch& batch) { return {batch.images.shape()[1], batch.images.shape()[2]}; }

bool has_bytes(const Batch& batch) { return batch.images.type().dtype == DType::kUint8; }

void write_targets(const DatasetInfo& info, std::string_view bytes, const Batch& batch,
                   int64_t row) {
  for (const TargetInfo& target : info.targets) {
    const Tensor slot = row_view(batch.targets.at(target.name), row);
    const std::span room(reinterpret_cast<char*>(slot.data()), slot.type().bytes());
    const size_t copied = bytes.copy(room.data(), room.size());
    std::ranges::fill(room.subspan(copied), 0);  // Boxes seldom fill their rows.
    bytes.remove_prefix(copied);
  }
}

void write_features(const Dataset& dataset, const FeatureTable& features, int64_t index,
                    const Batch& batch, int64_t row) {
  if (features.bad_examples.contains(index)) {
    throw BadExample(dataset.location(index) + ": it has no features, as it could not be decoded");
  }
  std::ranges::copy(features.row(index), row_of<float>(batch.images, row).begin());
  write_targets(dataset.info(), features.targets[index], batch, row);
}

// Writes the picture as `frame` says, given its size and any boxes, which it may change. Then
// writes the targets.
template <typename Frame>
void write_example(PictureSource& source, int64_t index, Interpolation interpolation,
                   const Frame& frame, const Batch& batch, int64_t row, InputTimes& times) {
  const Activity activity("making example", index);
  Framing framing;
  LabelledBoxes boxes;
  const bool has_boxes = source.info().has_boxes();
  const auto choose_crop = [&](Size picture, std::string_view targets) {
    if (has_boxes) boxes = array_from_bytes<LabelledBox>(targets);
    std::erase_if(boxes, [](const LabelledBox& object) { return object.box.is_empty(); });
    std::ranges::copy(std::array{picture.height, picture.width},
                      row_of<int64_t>(batch.picture_sizes, row).begin());
    framing = frame(picture, boxes);
    return framing.crop;
  };
  const auto [pixels, targets] = source.fetch(index, choose_crop, times);

  const Stopwatch augmenting;
  if (has_bytes(batch)) {
    resample(pixels, framing.resampling, interpolation, row_of<uint8_t>(batch.images, row));
  } else {
    resample(pixels, framing.resampling, interpolation, row_of<float>(batch.images, row));
  }
  write_targets(source.info(), has_boxes ? array_to_bytes(boxes) : targets, batch, row);
  times.augmenting += augmenting.seconds();
  ++times.examples;
}

void write_draws(formulas::Jitter jitter, uint64_t key, const Batch& batch, int64_t row) {
  batch.keys.values<int64_t>()[row] = static_cast<int64_t>(key);
  std::memcpy(row_of<float>(batch.jitter, row).data(), &jitter, sizeof(jitter));
}

// Which example a position of a training stream gets.
class ExampleChooser {
 public:
  ExampleChooser(Order order, int64_t examples, uint64_t seed)
      : order_(std::move(order)),
        examples_(examples),
        replacement_key_(derive_key(seed, "replacement")) {}

  // Calls write(index) until it throws no BadExample.
  template <typename Write>
  void write_good_example(int64_t position, StreamStats& stats, const Write& write) {
    Random replacements(formulas::random_bits(replacement_key_, position));
    int64_t index = order_.index_at(position, examples_);
    for (int tries = 0; tries < kMaxTriesPerRow; ++tries) {
      try {
        return write(index);
      } catch (const BadExample& bad) {
        stats.bad_examples.push_back({position, index, bad.what()});
      }
      index = replacements.below(examples_);
    }
    fail(
        "{}. That makes {} bad draws in a row, so there is too little to train on. `inspect "
        "--dataset_dir` lists the bad examples",
        stats.bad_examples.back().message, kMaxTriesPerRow);
  }

 private:
  Order order_;
  int64_t examples_;
  uint64_t replacement_key_;
};

// Calls write(), or if that throws a BadExample, leaves padding.
template <typename Write>
void write_unless_bad(int64_t position, const Batch& batch, int64_t row, StreamStats& stats,
                      const Write& write) {
  write_draws({}, /*key=*/0, batch, row);
  try {
    write();
  } catch (const BadExample& bad) {
    stats.bad_examples.push_back({position, position, bad.what()});
    write_padding(batch, row);
  }
}

class TrainingStream {
 public:
  TrainingStream(const Dataset& dataset, Order order, const Preprocessing& preprocessing,
                 const Augmentation& augmentation, uint64_t seed, PictureCache* cache)
      : source_(dataset, preprocessing.jpeg_dct, cache),
        augmenter_(augmentation, preprocessing),
        chooser_(std::move(order), dataset.size(), seed),
        augmentation_key_(derive_key(seed, "augmentation")),
        retouching_key_(derive_key(seed, "retouching")) {}

  void operator()(int64_t position, const Batch& batch, int64_t row, StreamStats& stats) {
    Random random(formulas::random_bits(augmentation_key_, position));
    const uint64_t key = random.bits();
    write_draws(augmenter_.jitter(random), key, batch, row);
    const Interpolation interpolation = augmenter_.interpolation(random);
    // Each try starts from the same draws, however far the one before it got.
    const auto frame = [&](Size picture, LabelledBoxes& boxes) {
      Random draws = random;
      return source_.info().has_boxes() ? augmenter_.frame(picture, image_size(batch), boxes, draws)
                                        : augmenter_.frame(picture, image_size(batch), draws);
    };

    chooser_.write_good_example(position, stats, [&](int64_t index) {
      write_example(source_, index, interpolation, frame, batch, row, stats.times);
    });
    retouch(position, batch, row, stats.times);
  }

 private:
  void retouch(int64_t position, const Batch& batch, int64_t row, InputTimes& times) const {
    const Stopwatch augmenting;
    Random random(formulas::random_bits(retouching_key_, position));
    const auto channels = static_cast<int>(batch.images.shape()[3]);
    const std::span<LabelledBox> boxes =
        source_.info().has_boxes() ? boxes_in(batch, row) : std::span<LabelledBox>();
    if (has_bytes(batch)) {
      augmenter_.retouch({image_size(batch), channels, row_of<uint8_t>(batch.images, row)}, random,
                         boxes);
    } else if (augmenter_.retouches()) {  // Otherwise the levels stay unrounded.
      const std::span<float> levels = row_of<float>(batch.images, row);
      Image rounded = black_image(image_size(batch), channels);
      std::ranges::transform(levels, rounded.levels.begin(),
                             [](float level) { return std::lrint(formulas::clip_level(level)); });
      augmenter_.retouch(canvas_of(rounded), random, boxes);
      std::ranges::copy(rounded.levels, levels.begin());
    }
    times.augmenting += augmenting.seconds();
  }

  PictureSource source_;
  Augmenter augmenter_;
  ExampleChooser chooser_;
  uint64_t augmentation_key_;
  uint64_t retouching_key_;
};

}  // namespace

ExampleStream training_stream(const Dataset& dataset, const Order& order,
                              const Preprocessing& preprocessing, const Augmentation& augmentation,
                              uint64_t seed, PictureCache* cache) {
  return TrainingStream(dataset, order, preprocessing, augmentation, seed, cache);
}

ExampleStream evaluation_stream(const Dataset& dataset, const Preprocessing& preprocessing) {
  return [source = PictureSource(dataset, preprocessing.jpeg_dct, /*cache=*/nullptr),
          preprocessing](int64_t position, const Batch& batch, int64_t row,
                         StreamStats& stats) mutable {
    Framing framing;
    const auto frame = [&](Size picture, const LabelledBoxes& /*boxes*/) {
      framing =
          preprocessing.evaluation_framing(picture, image_size(batch), preprocessing.crop_fraction);
      return framing;
    };
    write_unless_bad(position, batch, row, stats, [&] {
      write_example(source, position, preprocessing.interpolation, frame, batch, row, stats.times);
      paint_padding(preprocessing, framing.resampling, row_of<float>(batch.images, row));
    });
  };
}

ExampleStream training_stream(const Dataset& dataset, const Order& order,
                              const FeatureTable& features, uint64_t seed) {
  return [&dataset, &features, chooser = ExampleChooser(order, dataset.size(), seed),
          dropout_key = derive_key(seed, "augmentation")](int64_t position, const Batch& batch,
                                                          int64_t row, StreamStats& stats) mutable {
    write_draws({}, formulas::random_bits(dropout_key, position), batch, row);
    chooser.write_good_example(position, stats, [&](int64_t index) {
      write_features(dataset, features, index, batch, row);
    });
  };
}

ExampleStream evaluation_stream(const Dataset& dataset, const FeatureTable& features) {
  return
      [&dataset, &features](int64_t position, const Batch& batch, int64_t row, StreamStats& stats) {
        write_unless_bad(position, batch, row, stats,
                         [&] { write_features(dataset, features, position, batch, row); });
      };
}

void write_padding(const Batch& batch, int64_t row) {
  write_draws({}, /*key=*/0, batch, row);
  std::ranges::fill(row_of<float>(batch.images, row), 0.0F);
  for (const auto& [name, target] : batch.targets) {
    const Tensor slot = row_view(target, row);
    std::memset(slot.data(), 0, slot.type().bytes());
  }
}

}  // namespace tic
