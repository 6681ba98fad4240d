#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "data/pipeline/pipeline.h"

// A dataset made to order, and what a pipeline makes of it.
namespace tic {

// An example's label is its index.
struct FakeDataset : Dataset {
  DatasetInfo facts{.targets = {{label_target_name(0), {DType::kInt32}}}};
  std::vector<EncodedExample> examples;
  std::function<void(int64_t index)> on_read = [](int64_t /*index*/) {};

  const DatasetInfo& info() const override { return facts; }
  int64_t size() const override { return std::ssize(examples); }
  std::string location(int64_t index) const override { return fmt::format("example {}", index); }
  EncodedExample read(int64_t index) const override {
    on_read(index);
    return examples.at(index);
  }

  void add(const Image& image) {
    facts.channels = image.channels;
    const RawImageShape shape{static_cast<int>(image.size.height),
                              static_cast<int>(image.size.width), image.channels};
    examples.push_back({{image.levels.begin(), image.levels.end()}, shape, {label_target(size())}});
  }
};

// The bytes of each of the next `count` rows, from all four tensors.
inline std::vector<std::string> take_rows(InputPipeline pipeline, size_t count) {
  std::vector<std::string> rows;
  while (rows.size() < count) {
    const Batch batch = pipeline.next().value();
    for (int64_t row = 0; row < batch.examples; ++row) {
      std::string& bytes = rows.emplace_back();
      for (const Tensor& tensor :
           {batch.images, batch.jitter, batch.targets.at(label_target_name(0)), batch.keys}) {
        const size_t length = tensor.type().bytes() / batch.examples;
        bytes.append(reinterpret_cast<const char*>(tensor.data()) + row * length, length);
      }
    }
  }
  rows.resize(count);
  return rows;
}

}  // namespace tic
