#include "inference/tflite/tflite_file.h"

#include <tflite_metadata_generated.h>

#include <utility>

#include "base/text.h"
#include "base/version.h"
#include "inference/tflite/tflite_ops.h"
#include "io/archives/stored_zip.h"

namespace tic {
namespace {

namespace task = tflite_metadata;

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

std::string labels_name(const FrozenNetwork& network, size_t output) {
  return network.outputs.size() == 1 ? "labels.txt"
                                     : fmt::format("labels.{}.txt", network.outputs[output].name);
}

// No process unit can standardize a picture, so such an input gets none.
Offset<task::Tensor> describe_input(FlatBufferBuilder& flatbuffer,
                                    const Preprocessing& preprocessing, int64_t channels) {
  const auto image =
      CreateImage(flatbuffer, channels == 1 ? task::ColourSpace::GRAY : task::ColourSpace::RGB);
  const auto content = CreateContent(flatbuffer, task::Properties::Image, image.Union());
  std::vector<Offset<task::ProcessUnit>> units;
  if (!preprocessing.standardize) {
    const std::vector<float> mean = for_each_channel(preprocessing.scaling.mean, channels);
    const std::vector<float> deviation =
        for_each_channel(preprocessing.scaling.deviation, channels);
    const auto scaling = task::CreateNormalizationDirect(flatbuffer, &mean, &deviation);
    units.push_back(CreateProcessUnit(flatbuffer, task::Process::Normalization, scaling.Union()));
  }
  return CreateTensorDirect(flatbuffer, "images",
                            "The entry `preprocessing` says how to frame them.", content, &units);
}

Offset<task::Tensor> describe_output(FlatBufferBuilder& flatbuffer, const std::string& name,
                                     std::string_view activation, const std::string& labels) {
  const auto content = CreateContent(flatbuffer, task::Properties::Features,
                                     task::CreateFeatures(flatbuffer).Union());
  const std::vector files = {
      CreateFileDirect(flatbuffer, labels.c_str(), task::FileType::AXIS_LABELS)};
  const std::string description = fmt::format("Their {} gives probabilities.", activation);
  return CreateTensorDirect(flatbuffer, name.c_str(), description.c_str(), content,
                            /*process_units=*/nullptr, &files);
}

// What Google's tools read.
std::string standard_metadata(const FrozenNetwork& network, const ModelMetadata& metadata) {
  FlatBufferBuilder flatbuffer;
  const std::vector inputs = {
      describe_input(flatbuffer, metadata.preprocessing, network.layers.front().shape[3])};
  std::vector<Offset<task::Tensor>> outputs;
  outputs.reserve(network.outputs.size());
  for (size_t k = 0; k < network.outputs.size(); ++k) {
    outputs.push_back(describe_output(flatbuffer, network.outputs[k].name,
                                      metadata.outputs.activations[k], labels_name(network, k)));
  }
  const std::vector subgraphs = {CreateSubgraphDirect(flatbuffer, &inputs, &outputs)};
  FinishModelBuffer(flatbuffer, CreateModelDirect(flatbuffer, metadata.model_name.c_str(),
                                                  &subgraphs, /*min_parser_version=*/"1.0.0"));
  return {reinterpret_cast<const char*>(flatbuffer.GetBufferPointer()), flatbuffer.GetSize()};
}

}  // namespace

void require_tflite() {}

std::string to_tflite(const FrozenNetwork& network, const ModelMetadata& metadata) {
  TfliteBuilder builder;
  add_tflite_ops(network, builder);
  std::map<std::string, std::string> entries = metadata_entries(metadata, network, "NHWC");
  entries["TFLITE_METADATA"] = standard_metadata(network, metadata);
  std::string file = std::move(builder).finish(metadata.model_name, entries);

  std::map<std::string, std::string> labels;
  for (size_t k = 0; k < network.outputs.size(); ++k) {
    labels[labels_name(network, k)] = join(metadata.outputs.class_names[k], "\n") + "\n";
  }
  append_stored_zip(labels, file);
  return file;
}

bool is_exported_tflite(std::string_view start) {
  constexpr size_t kRootOffsetBytes = 4;
  return start.find(tflite::ModelIdentifier()) == kRootOffsetBytes &&
         start.find(kProgramName) != std::string_view::npos;
}

}  // namespace tic
