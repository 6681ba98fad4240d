#include "inference/onnx/translate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "graph/ops/image.h"
#include "graph/ops/normalization.h"
#include "graph/ops/pooling.h"
#include "graph/passes/fold_batch_norm.h"
#include "graph/passes/patterns.h"

namespace tic {
namespace {

using Name = std::string;  // Of a value in the ONNX graph.

constexpr const char* kInput = "images";
constexpr int64_t kChannelAxis = 1;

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

// Every value stays [batch, channels, height, width] up to the outputs, so nothing is transposed.
class Translator {
 public:
  Translator(const Graph& folded, NamedTensors variables)
      : graph_(folded), variables_(std::move(variables)) {}

  OnnxModel translate(const std::vector<OutputName>& outputs) && {
    for (int index = 0; index < graph_.nodes().size(); ++index) {
      const Node& node = graph_.nodes()[index];
      if (node.is_computed() && node.op.as<Fill>() == nullptr) names_[{index, 0}] = name_for(node);
    }
    for (const auto& [in_graph, in_onnx] : outputs) {
      const Port logits = graph_.outputs().at(in_graph);
      model_.nodes.push_back({"Flatten", {names_.at(logits)}, in_onnx, {{"axis", kChannelAxis}}});
      model_.outputs.push_back({in_onnx, {graph_.type(logits).shape.back()}});
    }
    return std::move(model_);
  }

 private:
  // Adds what computes the node's result.
  Name name_for(const Node& node) {
    const Op& op = node.op;
    if (op.as<ConvertPixels>() || op.as<Standardize>()) return images(node.outputs[0].shape);
    if (const auto* conv = op.as<Conv>()) return convolve(node, conv->window);
    if (const auto* depthwise = op.as<Depthwise>()) return convolve(node, depthwise->window);
    if (op.as<RepeatChannels>()) return input(node);  // The Depthwise after it has groups instead.
    if (op.as<Dense>()) return convolve(node, window_over(input_shape(node)));
    if (const auto* affine = op.as<Affine>()) {
      return activate(affine->activation, scale_and_shift(node));
    }
    if (const auto* sum = op.as<Add>()) return activate(sum->activation, add("Add", inputs(node)));
    if (const auto* scale = op.as<Scale>()) return add("Mul", {input(node), number(scale->factor)});
    if (op.as<Gate>()) return add("Mul", inputs(node));
    if (op.as<Concat>()) return add("Concat", inputs(node), {{"axis", kChannelAxis}});
    if (const auto* pool = op.as<MaxPool>()) {
      return add("MaxPool", inputs(node), attributes_of(pool->window, input_shape(node)));
    }
    if (const auto* pool = op.as<AvgPool>()) return average(node, pool->window);
    if (const auto* lrn = op.as<LocalResponseNorm>()) return normalize(input(node), lrn->norm);
    fail("internal error: the op {} has no translation to ONNX", op.name());
  }

  Name images(const Shape& shape) {
    model_.input = {kInput, {shape[3], shape[1], shape[2]}};
    return kInput;
  }

  static Window window_over(const Shape& images) {
    return {.size = {images[1], images[2]}, .padding = kValid};
  }

  Name convolve(const Node& node, const Window& window) {
    const Name& weights = graph_.nodes()[node.inputs[1].node].op.as<Variable>()->name;
    const Tensor stored = std::move(variables_.extract(weights).mapped());  // Freed as we go.
    model_.constants[weights] = filters_first(stored, window.size, node.outputs[0].shape[3]);
    OnnxAttributes attributes = attributes_of(window, input_shape(node));
    if (node.op.as<Depthwise>()) attributes["group"] = stored.shape()[2];
    return add("Conv", {input(node), weights}, std::move(attributes));
  }

  Name scale_and_shift(const Node& affine) {
    const Tensor scale = values_of(affine.inputs[1]);
    const Tensor shift = values_of(affine.inputs[2]);
    Name x = input(affine);
    if (!is_all(scale, 1)) {
      x = add("Mul", {x, for_each_channel(scale)});
    } else if (is_fresh_convolution(affine.inputs[0])) {
      std::vector<Name>& operands = model_.nodes.back().inputs;
      operands.push_back(operands[1] + "/bias");
      model_.constants[operands.back()] = shift;
      return x;
    }
    return is_all(shift, 0) ? x : add("Add", {x, for_each_channel(shift)});
  }

  // Whether the value is the last node added, a convolution with no bias yet and no other reader.
  bool is_fresh_convolution(Port value) const {
    const Op& op = graph_.nodes()[value.node].op;
    return (op.as<Conv>() || op.as<Depthwise>() || op.as<Dense>()) &&
           model_.nodes.back().output == names_.at(value) &&
           patterns::has_one_reader(graph_, value);
  }

  Name activate(Activation activation, const Name& x) {
    if (activation == kLinear) return x;
    if (activation == kRelu) return add("Relu", {x});
    if (!is_swish(activation)) {
      return add("Clip", {x, number(activation.low), number(activation.high)});
    }
    const float slope = activation.ramp_slope;
    const Name ramp =
        add("HardSigmoid", {x}, {{"alpha", slope}, {"beta", -activation.low * slope}});
    return add("Mul", {x, ramp});
  }

  Name average(const Node& node, const Window& window) {
    const Shape& shape = input_shape(node);
    if (window.padding == kValid && window.size == window_over(shape).size) {
      return add("GlobalAveragePool", inputs(node));
    }
    OnnxAttributes attributes = attributes_of(window, shape);
    attributes["count_include_pad"] = int64_t{0};
    return add("AveragePool", inputs(node), std::move(attributes));
  }

  Name normalize(const Name& x, const formulas::ResponseNorm& norm) {
    // ONNX Runtime refuses either zero, with which the neighbours do not matter.
    if (norm.alpha == 0 || norm.beta == 0) {
      return add("Mul", {x, number(std::pow(norm.bias, -norm.beta))});
    }
    const int64_t size = 2 * norm.radius + 1;
    return add("LRN", {x},
               {{"size", size},
                {"bias", norm.bias},
                {"alpha", norm.alpha * size},  // ONNX divides it by the size.
                {"beta", norm.beta}});
  }

  Name add(const std::string& op, std::vector<Name> operands, OnnxAttributes attributes = {}) {
    Name output = fmt::format("{}_{}", op, model_.nodes.size());
    model_.nodes.push_back({op, std::move(operands), output, std::move(attributes)});
    return output;
  }

  Name constant(const Tensor& values) {
    Name name = fmt::format("constant_{}", model_.constants.size());
    model_.constants[name] = values;
    return name;
  }

  Name number(float value) { return constant(Tensor::scalar(value)); }

  Name for_each_channel(const Tensor& values) {
    return constant(values.view(0, floats({1, values.type().elements(), 1, 1})));
  }

  Tensor values_of(Port known) const {
    const Op& op = graph_.nodes()[known.node].op;
    if (const auto* variable = op.as<Variable>()) return variables_.at(variable->name);
    const auto* filled = op.as<Fill>();
    ensure(filled != nullptr, "an inference graph's scales and shifts are constants");
    return Tensor::of(filled->shape, std::vector(element_count(filled->shape), filled->value));
  }

  const Shape& input_shape(const Node& node) const { return graph_.type(node.inputs[0]).shape; }
  const Name& input(const Node& node) const { return names_.at(node.inputs[0]); }

  std::vector<Name> inputs(const Node& node) const {
    std::vector<Name> names;
    names.reserve(node.inputs.size());
    for (const Port value : node.inputs) names.push_back(names_.at(value));
    return names;
  }

  const Graph& graph_;
  NamedTensors variables_;
  std::map<Port, Name> names_;
  OnnxModel model_;
};

}  // namespace

OnnxModel translate_to_onnx(const Graph& graph, NamedTensors variables,
                            const std::vector<OutputName>& outputs) {
  const Graph folded = fold_batch_norm(graph);
  variables = fold_variables(graph, std::move(variables));
  return Translator(folded, std::move(variables)).translate(outputs);
}

}  // namespace tic
