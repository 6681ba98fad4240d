#pragma once

#include <string>
#include <vector>

#include "graph/ops/attention.h"
#include "graph/ops/normalization.h"
#include "inference/frozen/int8_weights.h"
#include "inference/onnx/onnx_model.h"

namespace tic {

using OnnxName = std::string;  // Of a value in the ONNX graph.

constexpr int64_t kOnnxChannelAxis = 1;

// Adds nodes to a model. Images are [batch, channels, height, width] there, and shapes that are
// given here are ours, with the channels last.
class OnnxBuilder {
 public:
  explicit OnnxBuilder(OnnxModel& model) : model_(model) {}

  OnnxName add(const std::string& op, std::vector<OnnxName> operands,
               OnnxAttributes attributes = {});
  OnnxName constant(const Tensor& values, OnnxName name = "");
  OnnxName number(float value) { return constant(Tensor::scalar(value)); }

  OnnxName whole_numbers(const std::vector<int64_t>& numbers);
  OnnxName with_example_shape(const OnnxName& x, Shape shape);
  OnnxName transpose(const OnnxName& x, const std::vector<int64_t>& axes);
  OnnxName slice(const OnnxName& x, int64_t axis, int64_t first, int64_t length);
  std::pair<OnnxName, OnnxName> top_k(const OnnxName& x, int64_t count);  // And their places.
  void output(const std::string& name, const OnnxName& x, Shape example_shape);

  // Our ops that take several of ONNX's, or other attributes.
  OnnxName activate(Activation activation, const OnnxName& x);
  OnnxName response_norm(const OnnxName& x, const formulas::ResponseNorm& norm);
  OnnxName layer_norm(const OnnxName& x, float epsilon);
  OnnxName pad_channels(const OnnxName& x, int64_t before, int64_t after);
  OnnxName reshape(OnnxName x, const Shape& from, const Shape& to);
  OnnxName attention(const OnnxName& qkv, const Attention& op, const Shape& shape);

  // Levels are stored unsigned, 128 higher. With signed weights, ONNX Runtime's sums saturate on
  // processors without VNNI, which costs a small MobileNet ten points.
  OnnxName round(const OnnxName& x, Int8Scale levels);
  // Of int8 or int32 levels, with a scale for each index of their first axis.
  OnnxName dequantized(const Tensor& levels, const Tensor& scales, const OnnxName& name = "");

 private:
  OnnxModel& model_;
};

}  // namespace tic
