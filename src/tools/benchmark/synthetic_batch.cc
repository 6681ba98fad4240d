#include "tools/benchmark/synthetic_batch.h"

#include <algorithm>

#include "base/random.h"

namespace tic {

Batch synthetic_batch(const StepSettings& step, uint64_t key) {
  const ModelSpec& spec = step.spec;
  const int64_t size = spec.batch_size;
  const Shape images = spec.image_size.of_batch(size, spec.pixel_channels);
  Batch batch{.images = Tensor::zeros({spec.pixel_type, images}),
              .jitter = Tensor::zeros(jitter_type(size)),
              .keys = Tensor::zeros({DType::kInt64, {size}}),
              .examples = size};

  Random random(key);
  const auto draw_level = [&] { return random.below(256); };
  if (spec.pixel_type == DType::kUint8) {
    std::ranges::generate(batch.images.values<uint8_t>(), draw_level);
  } else {
    std::ranges::generate(batch.images.values<float>(), draw_level);
  }
  batch.targets = step.task->random_targets(spec, random);
  for (int64_t& example_key : batch.keys.values<int64_t>()) example_key = random.below(INT64_MAX);
  auto* jitter = reinterpret_cast<formulas::Jitter*>(batch.jitter.data());
  for (int64_t row = 0; row < size; ++row) {
    jitter[row] = spec.preprocessing->training_jitter(random);
  }
  return batch;
}

}  // namespace tic
