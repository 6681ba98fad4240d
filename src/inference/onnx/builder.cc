#include "inference/onnx/builder.h"

#include <algorithm>
#include <cmath>

namespace tic {
namespace {

Tensor as_unsigned(const Tensor& levels) {
  Tensor raised = Tensor::zeros({DType::kUint8, levels.shape()});
  std::ranges::transform(levels.values<int8_t>(), raised.values<uint8_t>().begin(),
                         [](int level) { return level - INT8_MIN; });
  return raised;
}

}  // namespace

OnnxName OnnxBuilder::add(const std::string& op, std::vector<OnnxName> operands,
                          OnnxAttributes attributes) {
  OnnxName output = fmt::format("{}_{}", op, model_.nodes.size());
  model_.nodes.push_back({op, std::move(operands), {output}, std::move(attributes)});
  return output;
}

OnnxName OnnxBuilder::constant(const Tensor& values, OnnxName name) {
  if (name.empty()) name = fmt::format("constant_{}", model_.constants.size());
  model_.constants[name] = values;
  return name;
}

OnnxName OnnxBuilder::whole_numbers(const std::vector<int64_t>& numbers) {
  return constant(Tensor::of({std::ssize(numbers)}, numbers));
}

OnnxName OnnxBuilder::with_example_shape(const OnnxName& x, Shape shape) {
  shape.insert(shape.begin(), 0);  // Keeps the batch, of whatever size.
  return add("Reshape", {x, whole_numbers(shape)});
}

OnnxName OnnxBuilder::transpose(const OnnxName& x, const std::vector<int64_t>& axes) {
  return add("Transpose", {x}, {{"perm", axes}});
}

OnnxName OnnxBuilder::activate(Activation activation, const OnnxName& x) {
  if (activation == kLinear) return x;
  if (activation == kRelu) return add("Relu", {x});
  if (is_clamp(activation))
    return add("Clip", {x, number(activation.low), number(activation.high)});
  if (activation == kSigmoid) return add("Sigmoid", {x});
  if (activation == kSilu) return add("Mul", {x, add("Sigmoid", {x})});
  if (activation == kHardSwish) {
    return add("Mul",
               {x, add("HardSigmoid", {x}, {{"alpha", formulas::kRampSlope}, {"beta", 0.5F}})});
  }
  // In the order in which runtimes recognise a GELU.
  const OnnxName erf = add("Erf", {add("Div", {x, number(1 / formulas::kRootOfAHalf)})});
  return add("Mul", {add("Mul", {x, add("Add", {erf, number(1)})}), number(0.5F)});
}

OnnxName OnnxBuilder::response_norm(const OnnxName& x, const formulas::ResponseNorm& norm) {
  // ONNX Runtime refuses either zero, with which the neighbours do not matter.
  if (norm.alpha == 0 || norm.beta == 0)
    return add("Mul", {x, number(std::pow(norm.bias, -norm.beta))});
  const int64_t size = 2 * norm.radius + 1;
  return add("LRN", {x},
             {{"size", size},
              {"bias", norm.bias},
              {"alpha", norm.alpha * size},  // ONNX divides it by the size.
              {"beta", norm.beta}});
}

// LayerNormalization came only with opset 17, and takes the last axes.
OnnxName OnnxBuilder::layer_norm(const OnnxName& x, float epsilon) {
  const OnnxAttributes over_channels = {{"axes", Shape{kOnnxChannelAxis}}};
  const OnnxName centred = add("Sub", {x, add("ReduceMean", {x}, over_channels)});
  const OnnxName variance = add("ReduceMean", {add("Mul", {centred, centred})}, over_channels);
  return add("Div", {centred, add("Sqrt", {add("Add", {variance, number(epsilon)})})});
}

OnnxName OnnxBuilder::slice(const OnnxName& x, int64_t axis, int64_t first, int64_t length) {
  return add("Slice",
             {x, whole_numbers({first}), whole_numbers({first + length}), whole_numbers({axis})});
}

std::pair<OnnxName, OnnxName> OnnxBuilder::top_k(const OnnxName& x, int64_t count) {
  const OnnxName values = add("TopK", {x, whole_numbers({count})});
  return {values, model_.nodes.back().outputs.emplace_back(values + "_places")};
}

void OnnxBuilder::output(const std::string& name, const OnnxName& x, Shape example_shape) {
  model_.nodes.push_back({"Identity", {x}, {name}});
  model_.outputs.push_back({name, std::move(example_shape)});
}

OnnxName OnnxBuilder::pad_channels(const OnnxName& x, int64_t before, int64_t after) {
  return add("Pad", {x, whole_numbers({0, before, 0, 0, 0, after, 0, 0})});
}

// An image of one pixel has its values in the same order in both layouts.
OnnxName OnnxBuilder::reshape(OnnxName x, const Shape& from, const Shape& to) {
  if (from[1] * from[2] > 1) x = transpose(x, {0, 2, 3, 1});
  if (to[1] * to[2] == 1) return with_example_shape(x, {to[3], 1, 1});
  return transpose(with_example_shape(x, {to[1], to[2], to[3]}), {0, 3, 1, 2});
}

// With the channels first, each head's matrices are the transposes of the usual ones.
OnnxName OnnxBuilder::attention(const OnnxName& qkv, const Attention& op, const Shape& shape) {
  using enum formulas::AttentionShape::Part;
  const formulas::AttentionShape heads = op.shape_for(shape);
  const auto matrices_of = [&](int part) {
    return with_example_shape(
        slice(qkv, kOnnxChannelAxis, heads.first_channel(part, /*head=*/0), heads.depth()),
        {heads.heads, heads.head_depth, heads.tokens});
  };
  const std::vector<int64_t> last_two_swapped = {0, 1, 3, 2};
  const OnnxName products =
      add("MatMul", {transpose(matrices_of(kQueries), last_two_swapped), matrices_of(kKeys)});
  const OnnxName weights =
      add("Softmax", {add("Mul", {products, number(heads.scale())})}, {{"axis", int64_t{3}}});
  const OnnxName result =
      add("MatMul", {matrices_of(kValues), transpose(weights, last_two_swapped)});
  return with_example_shape(result, {heads.depth(), shape[1], shape[2]});
}

OnnxName OnnxBuilder::round(const OnnxName& x, Int8Scale levels) {
  const OnnxName scale = number(levels.scale);
  const OnnxName zero_point =
      constant(as_unsigned(Tensor::scalar(static_cast<int8_t>(levels.zero_point))));
  return add("DequantizeLinear",
             {add("QuantizeLinear", {x, scale, zero_point}), scale, zero_point});
}

OnnxName OnnxBuilder::dequantized(const Tensor& levels, const Tensor& scales,
                                  const OnnxName& name) {
  const bool is_int8 = levels.type().dtype == DType::kInt8;
  std::vector<OnnxName> operands = {constant(is_int8 ? as_unsigned(levels) : levels, name),
                                    constant(scales)};
  if (is_int8)
    operands.push_back(constant(as_unsigned(Tensor::zeros({DType::kInt8, scales.shape()}))));
  return add("DequantizeLinear", operands, {{"axis", int64_t{0}}});
}

}  // namespace tic
