#include "inference/tflite/tflite_builder.h"

#include <algorithm>
#include <bit>
#include <span>

#include "base/version.h"

namespace tic {
namespace {

constexpr uint32_t kSchemaVersion = 3;
constexpr uint32_t kNoBuffer = 0;
constexpr size_t kBufferAlignment = 16;
constexpr size_t kRoomForTables = size_t{64} << 20;

// A runtime refuses a version that it does not know, so each is the first that took int8.
int version_for_int8(tflite::Builtin op) {
  using enum tflite::Builtin;
  if (op == CONV_2D || op == DEPTHWISE_CONV_2D) return 3;
  return op == RESHAPE || op == HARD_SWISH || op == QUANTIZE ? 1 : 2;
}

tflite::TensorType tensor_type_of(DType dtype) {
  if (dtype == DType::kInt8) return tflite::TensorType::INT8;
  return dtype == DType::kInt32 ? tflite::TensorType::INT32 : tflite::TensorType::FLOAT32;
}

}  // namespace

TfliteBuilder::TfliteBuilder() : buffers_{tflite::CreateBuffer(flatbuffer_)} {}

TensorId TfliteBuilder::input(const TfliteValue& value) {
  return inputs_.emplace_back(variable_tensor(value));
}

TensorId TfliteBuilder::add(tflite::Builtin op, const std::vector<TensorId>& inputs,
                            const TfliteValue& result, TfliteOptions options) {
  const std::vector<TensorId> outputs = {variable_tensor(result)};
  const uint32_t code = code_of(op, value(inputs[0]).levels ? version_for_int8(op) : 1);
  operators_.push_back(tflite::CreateOperatorDirect(flatbuffer_, code, &inputs, &outputs,
                                                    options.type, options.table));
  return outputs[0];
}

TensorId TfliteBuilder::constant(const Tensor& values, const std::string& name) {
  return tensor(values.type(), buffer(values.data(), values.type().bytes()), name, {});
}

TensorId TfliteBuilder::constant(const Tensor& levels, const Tensor& scales, int axis,
                                 const std::string& name) {
  const std::span<const float> each = scales.values<float>();
  auto& zero_points = zero_points_[each.size()];
  if (zero_points.IsNull())
    zero_points = flatbuffer_.CreateVector(std::vector<int64_t>(each.size()));
  const Quantization quantization = tflite::CreateQuantization(
      flatbuffer_, flatbuffer_.CreateVector(each.data(), each.size()), zero_points, axis);
  return tensor(levels.type(), buffer(levels.data(), levels.type().bytes()), name, quantization);
}

TensorId TfliteBuilder::whole_numbers(Shape shape, const std::vector<int32_t>& numbers) {
  return constant(Tensor::of(std::move(shape), numbers));
}

TensorId TfliteBuilder::variable_tensor(const TfliteValue& value) {
  Quantization quantization;
  if (value.levels) {
    const std::vector<float> scale = {value.levels->scale};
    const std::vector<int64_t> zero_point = {value.levels->zero_point};
    quantization = tflite::CreateQuantizationDirect(flatbuffer_, &scale, &zero_point);
  }
  const DType dtype = value.levels ? DType::kInt8 : DType::kFloat32;
  const TensorId id = tensor({dtype, value.shape}, kNoBuffer, value.name, quantization);
  values_[id] = value;
  return id;
}

TensorId TfliteBuilder::tensor(const TensorType& type, uint32_t buffer, const std::string& name,
                               Quantization quantization) {
  const std::vector<int32_t> shape(type.shape.begin(), type.shape.end());
  const auto id = static_cast<TensorId>(tensors_.size());
  // LiteRT's Python passes over tensors with no name.
  const std::string own_name = name.empty() ? std::to_string(id) : name;
  tensors_.push_back(tflite::CreateTensorDirect(flatbuffer_, &shape, tensor_type_of(type.dtype),
                                                buffer, own_name.c_str(), quantization));
  return id;
}

uint32_t TfliteBuilder::buffer(const void* data, size_t bytes) {
  static_assert(std::endian::native == std::endian::little, "as the file is");
  if (flatbuffer_.GetSize() + bytes + kRoomForTables > FLATBUFFERS_MAX_BUFFER_SIZE) {
    fail(
        "a .tflite file holds less than 2 GiB, and this model needs more. Train one with fewer "
        "weights");
  }
  flatbuffer_.ForceVectorAlignment(bytes, 1, kBufferAlignment);
  const auto stored = flatbuffer_.CreateVector(static_cast<const uint8_t*>(data), bytes);
  buffers_.push_back(tflite::CreateBuffer(flatbuffer_, stored));
  return buffers_.size() - 1;
}

uint32_t TfliteBuilder::code_of(tflite::Builtin op, int version) {
  const auto [entry, is_new] = code_indices_.try_emplace({op, version}, codes_.size());
  if (is_new) {
    const auto short_builtin = static_cast<int8_t>(std::min<int>(static_cast<int>(op), INT8_MAX));
    codes_.push_back(tflite::CreateOperatorCode(flatbuffer_, short_builtin, version, op));
  }
  return entry->second;
}

flatbuffers::Offset<tflite::Signature> TfliteBuilder::signature() {
  const auto named = [&](const std::vector<TensorId>& tensors) {
    std::vector<flatbuffers::Offset<tflite::NamedTensor>> entries;
    entries.reserve(tensors.size());
    for (const TensorId id : tensors) {
      entries.push_back(tflite::CreateNamedTensorDirect(flatbuffer_, value(id).name.c_str(), id));
    }
    return entries;
  };
  const auto inputs = named(inputs_);
  const auto outputs = named(outputs_);
  return tflite::CreateSignatureDirect(flatbuffer_, &inputs, &outputs, "serving_default");
}

std::string TfliteBuilder::finish(const std::string& name,
                                  const std::map<std::string, std::string>& metadata) && {
  std::vector<flatbuffers::Offset<tflite::NamedBuffer>> entries;
  entries.reserve(metadata.size());
  for (const auto& [key, bytes] : metadata) {
    entries.push_back(tflite::CreateNamedBufferDirect(flatbuffer_, key.c_str(),
                                                      buffer(bytes.data(), bytes.size())));
  }
  const auto subgraph = tflite::CreateSubgraphDirect(flatbuffer_, &tensors_, &inputs_, &outputs_,
                                                     &operators_, name.c_str());
  const auto subgraphs = flatbuffer_.CreateVector(std::vector{subgraph});
  const auto signatures = flatbuffer_.CreateVector(std::vector{signature()});
  const auto codes = flatbuffer_.CreateVector(codes_);
  const auto buffers = flatbuffer_.CreateVector(buffers_);
  const auto named_buffers = flatbuffer_.CreateVector(entries);
  // A FlatBuffer grows towards its start, which is where a later export looks for this.
  const auto producer = flatbuffer_.CreateString(kProgramName);
  FinishModelBuffer(flatbuffer_, CreateModel(flatbuffer_, kSchemaVersion, codes, subgraphs,
                                             producer, buffers, named_buffers, signatures));
  return {reinterpret_cast<const char*>(flatbuffer_.GetBufferPointer()), flatbuffer_.GetSize()};
}

}  // namespace tic
