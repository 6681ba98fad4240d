#include "tools/benchmark/synthetic_batch.h"

#include "base/random.h"

namespace tic {

Batch synthetic_batch(const Classifier& classifier, uint64_t key) {
  const int64_t size = classifier.batch_size;
  const Shape images = classifier.image_size.of_batch(size, classifier.pixel_channels);
  Batch batch{.images = Tensor::zeros({DType::kUint8, images}),
              .jitter = Tensor::zeros(jitter_type(size)),
              .labels = Tensor::zeros({DType::kInt32, {size}}),
              .keys = Tensor::zeros({DType::kInt64, {size}}),
              .examples = size};

  Random random(key);
  for (uint8_t& level : batch.images.values<uint8_t>()) level = random.below(256);
  for (int32_t& label : batch.labels.values<int32_t>()) label = random.below(classifier.classes);
  for (int64_t& example_key : batch.keys.values<int64_t>()) example_key = random.below(INT64_MAX);
  auto* jitter = reinterpret_cast<formulas::Jitter*>(batch.jitter.data());
  for (int64_t row = 0; row < size; ++row) {
    jitter[row] = classifier.preprocessing->training_jitter(random);
  }
  for (const int classes : classifier.other_classes) {
    const Tensor& labels = batch.other_labels.emplace_back(Tensor::zeros(batch.labels.type()));
    for (int32_t& label : labels.values<int32_t>()) label = random.below(classes);
  }
  return batch;
}

}  // namespace tic
