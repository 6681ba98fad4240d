#include "inference/onnx/translate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "backends/reference/reference_device.h"
#include "backends/selftest/interpreter.h"
#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "graph/ops/image.h"
#include "graph/ops/normalization.h"
#include "graph/ops/pooling.h"
#include "graph/passes/fold_batch_norm.h"
#include "graph/passes/patterns.h"
#include "inference/onnx/builder.h"

namespace tic {
namespace {

constexpr const char* kInput = "images";

bool is_all(const Tensor& tensor, float value) {
  return std::ranges::all_of(tensor.values<float>(), [&](float x) { return x == value; });
}

// To [filters, channels, height, width], from values in the order [height, width, channels,
// filters].
Tensor filters_first(const Tensor& weights, Size kernel, int64_t filters) {
  const int64_t channels = weights.type().elements() / kernel.area() / filters;
  Tensor moved = Tensor::zeros(floats({filters, channels, kernel.height, kernel.width}));
  const float* from = weights.values<float>().data();
  const std::span<float> to = moved.values<float>();
  for (int64_t cell = 0; cell < kernel.area(); ++cell) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      for (int64_t filter = 0; filter < filters; ++filter) {
        to[(filter * channels + channel) * kernel.area() + cell] = *from++;
      }
    }
  }
  return moved;
}

int64_t padding_after(const formulas::Axis& axis) {
  const int64_t reach = (axis.output - 1) * axis.stride + axis.window - axis.padding;
  return std::max<int64_t>(reach - axis.input, 0);
}

// Pads are spelled out, since auto_pad has nothing like kCentred and not every runtime takes it.
OnnxAttributes attributes_of(const Window& window, const Shape& images) {
  const auto [batch, channels, rows, columns] = window.sweep(images);
  return {
      {"kernel_shape", Shape{rows.window, columns.window}},
      {"strides", Shape{rows.stride, columns.stride}},
      {"pads", Shape{rows.padding, columns.padding, padding_after(rows), padding_after(columns)}}};
}

// Every value stays [batch, channels, height, width] up to the outputs, so only tokens are
// transposed.
class Translator {
 public:
  Translator(const Graph& folded, NamedTensors variables)
      : graph_(folded), variables_(std::move(variables)) {}

  OnnxModel translate(const std::vector<OutputName>& outputs) && {
    for (int index = 0; index < graph_.nodes().size(); ++index) {
      const Node& node = graph_.nodes()[index];
      if (node.op.as<Input>() != nullptr) names_[{index, 0}] = kInput;
      const auto is_of_images = [&](Port operand) { return names_.contains(operand); };
      if (std::ranges::any_of(node.inputs, is_of_images)) names_[{index, 0}] = name_for(node);
    }
    for (const auto& [in_graph, in_onnx] : outputs) {
      const Port logits = graph_.outputs().at(in_graph);
      model_.nodes.push_back(
          {"Flatten", {names_.at(logits)}, in_onnx, {{"axis", kOnnxChannelAxis}}});
      model_.outputs.push_back({in_onnx, {graph_.type(logits).shape.back()}});
    }
    return std::move(model_);
  }

 private:
  // Adds what computes the node's result.
  OnnxName name_for(const Node& node) {
    const Op& op = node.op;
    if (op.as<ConvertPixels>() || op.as<Standardize>()) return images(node.outputs[0].shape);
    if (const auto* conv = op.as<Conv>()) return convolve(node, conv->window);
    if (const auto* depthwise = op.as<Depthwise>()) return convolve(node, depthwise->window);
    if (op.as<RepeatChannels>()) return input(node);  // The Depthwise after it has groups instead.
    if (op.as<Dense>()) return convolve(node, window_over(input_shape(node)));
    if (const auto* affine = op.as<Affine>()) {
      return onnx_.activate(affine->activation, scale_and_shift(node));
    }
    if (const auto* sum = op.as<Add>())
      return onnx_.activate(sum->activation, onnx_.add("Add", inputs(node)));
    if (const auto* scale = op.as<Scale>())
      return onnx_.add("Mul", {input(node), onnx_.number(scale->factor)});
    if (op.as<Gate>()) return onnx_.add("Mul", inputs(node));
    if (op.as<Concat>()) return onnx_.add("Concat", inputs(node), {{"axis", kOnnxChannelAxis}});
    if (const auto* pool = op.as<MaxPool>()) {
      return onnx_.add("MaxPool", inputs(node), attributes_of(pool->window, input_shape(node)));
    }
    if (const auto* pool = op.as<AvgPool>()) return average(node, pool->window);
    if (const auto* lrn = op.as<LocalResponseNorm>())
      return onnx_.response_norm(input(node), lrn->norm);
    if (op.as<LayerNorm>())
      return onnx_.layer_norm(input(node), values_of(node.inputs[1]).values<float>()[0]);
    if (const auto* attention = op.as<Attention>())
      return onnx_.attention(input(node), *attention, input_shape(node));
    if (const auto* slice = op.as<SliceChannels>())
      return onnx_.slice_channels(input(node), slice->first, slice->depth);
    if (const auto* pad = op.as<PadChannels>())
      return onnx_.pad_channels(input(node), pad->before, pad->after);
    if (const auto* reshape = op.as<Reshape>())
      return onnx_.reshape(input(node), input_shape(node), reshape->shape);
    fail("internal error: the op {} has no translation to ONNX", op.name());
  }

  OnnxName images(const Shape& shape) {
    model_.input = {kInput, {shape[3], shape[1], shape[2]}};
    return kInput;
  }

  static Window window_over(const Shape& images) {
    return {.size = {images[1], images[2]}, .padding = kValid};
  }

  OnnxName convolve(const Node& node, const Window& window) {
    const OnnxName& weights = graph_.nodes()[node.inputs[1].node].op.as<Variable>()->name;
    const Tensor stored = std::move(variables_.extract(weights).mapped());  // Freed as we go.
    model_.constants[weights] = filters_first(stored, window.size, node.outputs[0].shape[3]);
    OnnxAttributes attributes = attributes_of(window, input_shape(node));
    if (node.op.as<Depthwise>()) attributes["group"] = stored.shape()[2];
    return onnx_.add("Conv", {input(node), weights}, std::move(attributes));
  }

  OnnxName scale_and_shift(const Node& affine) {
    const Tensor scale = values_of(affine.inputs[1]);
    const Tensor shift = values_of(affine.inputs[2]);
    OnnxName x = input(affine);
    if (!is_all(scale, 1)) {
      x = onnx_.add("Mul", {x, for_each_channel(scale)});
    } else if (is_fresh_convolution(affine.inputs[0])) {
      std::vector<OnnxName>& operands = model_.nodes.back().inputs;
      operands.push_back(operands[1] + "/bias");
      model_.constants[operands.back()] = shift;
      return x;
    }
    return is_all(shift, 0) ? x : onnx_.add("Add", {x, for_each_channel(shift)});
  }

  // Whether the value is the last node added, a convolution with no bias yet and no other reader.
  bool is_fresh_convolution(Port value) const {
    const Op& op = graph_.nodes()[value.node].op;
    return (op.as<Conv>() || op.as<Depthwise>() || op.as<Dense>()) &&
           model_.nodes.back().output == names_.at(value) &&
           patterns::has_one_reader(graph_, value);
  }

  OnnxName average(const Node& node, const Window& window) {
    const Shape& shape = input_shape(node);
    if (window.padding == kValid && window.size == window_over(shape).size) {
      return onnx_.add("GlobalAveragePool", inputs(node));
    }
    OnnxAttributes attributes = attributes_of(window, shape);
    attributes["count_include_pad"] = int64_t{0};
    return onnx_.add("AveragePool", inputs(node), std::move(attributes));
  }

  OnnxName for_each_channel(const Tensor& values) {
    return onnx_.constant(values.view(0, floats({1, values.type().elements(), 1, 1})));
  }

  // Of what does not depend on the images.
  Tensor values_of(Port known) const {
    const Node& node = graph_.nodes()[known.node];
    if (const auto* variable = node.op.as<Variable>()) return variables_.at(variable->name);
    Tensors operands;
    for (const Port operand : node.inputs) operands.push_back(values_of(operand));
    ReferenceDevice host;
    return run_op(host, node.op, operands)[known.output];
  }

  const Shape& input_shape(const Node& node) const { return graph_.type(node.inputs[0]).shape; }
  const OnnxName& input(const Node& node) const { return names_.at(node.inputs[0]); }

  std::vector<OnnxName> inputs(const Node& node) const {
    std::vector<OnnxName> names;
    names.reserve(node.inputs.size());
    for (const Port value : node.inputs) names.push_back(names_.at(value));
    return names;
  }

  const Graph& graph_;
  NamedTensors variables_;
  std::map<Port, OnnxName> names_;
  OnnxModel model_;
  OnnxBuilder onnx_{model_};
};

}  // namespace

OnnxModel translate_to_onnx(const Graph& graph, NamedTensors variables,
                            const std::vector<OutputName>& outputs) {
  const Graph folded = fold_batch_norm(graph);
  variables = fold_variables(graph, std::move(variables));
  return Translator(folded, std::move(variables)).translate(outputs);
}

}  // namespace tic
