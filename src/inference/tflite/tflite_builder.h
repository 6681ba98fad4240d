#pragma once

#include <tflite_model_generated.h>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/tensor.h"
#include "inference/frozen/int8_weights.h"

namespace tic {

using TensorId = int32_t;

// An op's result. It is in float32 unless it has levels.
struct TfliteValue {
  Shape shape;
  std::optional<Int8Scale> levels;
  std::string name{};
};

// The type and the table of an op's options.
struct TfliteOptions {
  TfliteOptions() = default;
  template <typename Table>
  TfliteOptions(flatbuffers::Offset<Table> offset)
      : type(tflite::OptionsTraits<Table>::enum_value), table(offset.Union()) {}

  tflite::Options type = tflite::Options::NONE;
  flatbuffers::Offset<void> table;
};

// Writes a model of one subgraph, op by op.
class TfliteBuilder {
 public:
  TfliteBuilder();

  flatbuffers::FlatBufferBuilder& flatbuffer() { return flatbuffer_; }  // For the options' tables.

  TensorId input(const TfliteValue& value);
  TensorId add(tflite::Builtin op, const std::vector<TensorId>& inputs, const TfliteValue& result,
               TfliteOptions options = {});
  void mark_output(TensorId tensor) { outputs_.push_back(tensor); }

  TensorId constant(const Tensor& values, const std::string& name = "");
  // Levels with a scale for each index of the axis.
  TensorId constant(const Tensor& levels, const Tensor& scales, int axis,
                    const std::string& name = "");
  TensorId whole_numbers(Shape shape, const std::vector<int32_t>& numbers);

  TfliteValue value(TensorId tensor) const { return values_.at(tensor); }  // Not of a constant.

  std::string finish(const std::string& name,
                     const std::map<std::string, std::string>& metadata) &&;

 private:
  using Quantization = flatbuffers::Offset<tflite::Quantization>;

  TensorId variable_tensor(const TfliteValue& value);
  TensorId tensor(const TensorType& type, uint32_t buffer, const std::string& name,
                  Quantization quantization);
  uint32_t buffer(const void* data, size_t bytes);
  uint32_t code_of(tflite::Builtin op, int version);
  flatbuffers::Offset<tflite::Signature> signature();

  flatbuffers::FlatBufferBuilder flatbuffer_;
  std::vector<flatbuffers::Offset<tflite::Buffer>> buffers_;
  std::vector<flatbuffers::Offset<tflite::Tensor>> tensors_;
  std::vector<flatbuffers::Offset<tflite::Operator>> operators_;
  std::vector<flatbuffers::Offset<tflite::OperatorCode>> codes_;
  std::map<std::pair<tflite::Builtin, int>, uint32_t> code_indices_;
  // By their length. Stored for each tensor, they would be a seventh of a small model's file.
  std::map<size_t, flatbuffers::Offset<flatbuffers::Vector<int64_t>>> zero_points_;
  std::map<TensorId, TfliteValue> values_;
  std::vector<TensorId> inputs_;
  std::vector<TensorId> outputs_;
};

}  // namespace tic
