#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "data/datasets/dataset.h"
#include "data/image/augmentation.h"
#include "data/image/preprocessing.h"
#include "data/pipeline/bad_examples.h"
#include "data/pipeline/batch.h"
#include "data/pipeline/example_order.h"
#include "data/pipeline/feature_table.h"
#include "data/pipeline/input_times.h"
#include "data/pipeline/picture_cache.h"

namespace tic {

// What a stream accumulates as it writes rows.
struct StreamStats {
  InputTimes times;
  std::vector<ExampleError> bad_examples;
};

// Reads, decodes and frames the example at a position of a stream, into one row of a batch. The
// row depends on the position alone. Each thread needs its own copy of a stream, and the dataset
// must outlive them all. An error begins with the example's location.
using ExampleStream =
    std::function<void(int64_t position, const Batch& batch, int64_t row, StreamStats& stats)>;

// Endless, shuffled and augmented. Writes uint8 images. The cache may be null. In place of a bad
// example comes one that the seed and the position choose, so that later positions stay put.
ExampleStream training_stream(const Dataset& dataset, const Order& order,
                              const Preprocessing& preprocessing, const Augmentation& augmentation,
                              uint64_t seed, PictureCache* cache);

// A position is an example's index. Writes float32 images, and padding for a bad example.
ExampleStream evaluation_stream(const Dataset& dataset, const Preprocessing& preprocessing);

// The same two, with the table's features in place of pictures. It must outlive them.
ExampleStream training_stream(const Dataset& dataset, const Order& order,
                              const FeatureTable& features, uint64_t seed);
ExampleStream evaluation_stream(const Dataset& dataset, const FeatureTable& features);

// Zeros and neutral jitter, for the rows that fill up the last batch of an evaluation.
void write_padding(const Batch& batch, int64_t row);

}  // namespace tic
