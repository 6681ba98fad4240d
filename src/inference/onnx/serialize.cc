#include "inference/onnx/serialize.h"

#include <onnx.pb.h>

#include <bit>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"

namespace tic {
namespace {

constexpr int kIrVersion = 7;
constexpr size_t kMaxMessageBytes = std::numeric_limits<int>::max();

void write_port(const OnnxPort& port, onnx::ValueInfoProto& message) {
  message.set_name(port.name);
  onnx::TypeProto::Tensor& type = *message.mutable_type()->mutable_tensor_type();
  type.set_elem_type(onnx::TensorProto::FLOAT);
  type.mutable_shape()->add_dim()->set_dim_param("batch");
  for (const int64_t size : port.example_shape) {
    type.mutable_shape()->add_dim()->set_dim_value(size);
  }
}

void write_attribute(const std::string& name, const OnnxAttribute& value,
                     onnx::AttributeProto& message) {
  message.set_name(name);
  if (const auto* whole = std::get_if<int64_t>(&value)) {
    message.set_type(onnx::AttributeProto::INT);
    message.set_i(*whole);
  } else if (const auto* real = std::get_if<float>(&value)) {
    message.set_type(onnx::AttributeProto::FLOAT);
    message.set_f(*real);
  } else {
    message.set_type(onnx::AttributeProto::INTS);
    for (const int64_t item : std::get<std::vector<int64_t>>(value)) message.add_ints(item);
  }
}

void write_node(const OnnxNode& node, onnx::NodeProto& message) {
  message.set_name(node.outputs.front());
  message.set_op_type(node.op);
  for (const std::string& input : node.inputs) message.add_input(input);
  for (const std::string& output : node.outputs) message.add_output(output);
  for (const auto& [name, value] : node.attributes) {
    write_attribute(name, value, *message.add_attribute());
  }
}

onnx::TensorProto::DataType data_type_of(DType dtype) {
  if (dtype == DType::kUint8) return onnx::TensorProto::UINT8;
  if (dtype == DType::kInt32) return onnx::TensorProto::INT32;
  return dtype == DType::kInt64 ? onnx::TensorProto::INT64 : onnx::TensorProto::FLOAT;
}

void write_constant(const std::string& name, const Tensor& tensor, onnx::TensorProto& message) {
  static_assert(std::endian::native == std::endian::little, "as raw_data is");
  message.set_name(name);
  message.set_data_type(data_type_of(tensor.type().dtype));
  for (const int64_t size : tensor.shape()) message.add_dims(size);
  message.set_raw_data(tensor.data(), tensor.type().bytes());
}

void write_graph(const OnnxModel& model, onnx::GraphProto& message) {
  message.set_name(model.name);
  write_port(model.input, *message.add_input());
  for (const OnnxPort& output : model.outputs) write_port(output, *message.add_output());
  for (const OnnxNode& node : model.nodes) write_node(node, *message.add_node());
  for (const auto& [name, tensor] : model.constants) {
    write_constant(name, tensor, *message.add_initializer());
  }
}

}  // namespace

void require_onnx() {}

std::string serialize(const OnnxModel& model) {
  onnx::ModelProto message;
  message.set_ir_version(kIrVersion);
  message.add_opset_import()->set_version(kOnnxOpset);
  message.set_producer_name(kProgramName);
  message.set_producer_version(std::string(kProgramVersion));
  write_graph(model, *message.mutable_graph());
  for (const auto& [key, value] : model.metadata) {
    onnx::StringStringEntryProto& entry = *message.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }

  if (const size_t bytes = message.ByteSizeLong(); bytes > kMaxMessageBytes) {
    fail("{} takes {}, and an ONNX file holds less than 2 GiB. Train a model with fewer weights",
         model.name, format_bytes(bytes));
  }
  return message.SerializeAsString();
}

// Fields are written in the order of their numbers, and only ir_version's two bytes come earlier.
bool is_exported_onnx(std::string_view start) {
  constexpr size_t kIrVersionBytes = 2;
  onnx::ModelProto producer;
  producer.set_producer_name(kProgramName);
  return start.find(producer.SerializeAsString()) == kIrVersionBytes;
}

}  // namespace tic
