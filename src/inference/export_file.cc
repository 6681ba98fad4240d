#include "inference/export_file.h"

#include "base/folders.h"
#include "base/log.h"
#include "base/output_files.h"
#include "base/text.h"
#include "inference/c_array.h"
#include "inference/onnx/serialize.h"
#include "inference/onnx/translate.h"
#include "inference/tflite/tflite_file.h"
#include "inference/timm_export.h"

namespace tic {
namespace {

ExportFormat format_by_ending(const fs::path& file) {
  const std::string ending = to_lower(file.extension().string());
  if (ending == ".onnx") return ExportFormat::kOnnx;
  if (ending == ".tflite") return ExportFormat::kTflite;
  if (ending == ".cc" || ending == ".cpp") return ExportFormat::kCArray;
  if (ending == ".safetensors") return ExportFormat::kTimm;
  const auto ending_in = [&](const char* other) {
    return shell_quoted(fs::path(file).replace_extension(other).string());
  };
  fail_usage(
      "--output_file={} does not end in .onnx, .tflite, .cc or .safetensors, the formats that "
      "export writes. Use --output_file={} or {}",
      file.string(), ending_in(".onnx"), ending_in(".tflite"));
}

// "images [batch, 3, 24, 24] to logits [batch, 2]"
std::string describe_ports(const FrozenNetwork& network, const ModelMetadata& metadata,
                           ExportFormat format) {
  const bool is_onnx = format == ExportFormat::kOnnx;
  const auto port = [&](const std::string& name, const Shape& example) {
    return fmt::format("{}{} [{}, {}", name, network.is_int8() && !is_onnx ? " int8" : "",
                       is_onnx ? "batch" : "1", to_string(example).substr(1));
  };
  std::vector<std::string> outputs;
  outputs.reserve(network.outputs.size());
  for (const auto& [name, layer] : network.outputs)
    outputs.push_back(port(name, {network.layers[layer].shape.back()}));
  const Shape& x = network.layers.front().shape;
  return fmt::format("{} to {}",
                     port("images", is_onnx ? Shape{x[3], x[1], x[2]} : Shape{x[1], x[2], x[3]}),
                     metadata.outputs.decoding ? "detections" : join(outputs, " and "));
}

}  // namespace

ExportFormat check_export_file(const fs::path& file) {
  if (file.empty())
    fail_usage("--output_file is missing. Give it a name, such as model.onnx or model.tflite");
  if (!file.has_filename() || is_folder(file)) {
    fail("--output_file={} is a folder. Name a file, such as {}", file.string(),
         shell_quoted((file / "model.onnx").string()));
  }
  const ExportFormat format = format_by_ending(file);
  constexpr std::string_view kCure = "Choose another --output_file";
  if (format == ExportFormat::kTimm) {
    check_timm_output(file);
  } else if (format == ExportFormat::kOnnx) {
    require_onnx();
    require_replaceable(file, is_exported_onnx, kCure);
  } else {
    require_tflite();
    require_replaceable(
        file, format == ExportFormat::kTflite ? is_exported_tflite : is_exported_c_array, kCure);
  }
  return format;
}

size_t write_network(const FrozenNetwork& network, const ModelMetadata& metadata,
                     ExportFormat format, const fs::path& file) {
  std::string bytes = format == ExportFormat::kOnnx
                          ? serialize(translate_to_onnx(network, metadata))
                          : to_tflite(network, metadata);
  const size_t size = bytes.size();
  if (format == ExportFormat::kCArray) bytes = as_c_array(bytes, file.stem().string());
  if (file.has_parent_path()) make_folders(file.parent_path());
  write_file(file, bytes);
  log_info("Wrote {}, {}: from {}", file.string(), format_bytes(size),
           describe_ports(network, metadata, format));
  return size;
}

}  // namespace tic
