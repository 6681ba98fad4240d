#pragma once

#include <cmath>
#include <string>

#include "tests/io/made_files.h"
#include "tests/models/zoo/golden.h"
#include "tests/support/recorded.h"

// The state dicts from which scripts/recorders/record_imports.py recorded timm's and transformers'
// logits.
namespace tic {

inline Json recorded_import(const std::string& name) {
  return recorded("imports/" + name + ".json");
}

inline NamedTensors golden_state_dict(const Json& record) {
  NamedTensors tensors;
  for (const Json& row : record["modules"]) {
    const std::string path = row[0];
    const Shape shape = row[1];
    const std::string kind = row[2];
    const auto add = [&](const char* leaf, const Shape& leaf_shape, double offset, double scale) {
      tensors[path + leaf] = golden_variable(path + leaf, leaf_shape, offset, scale);
    };
    if (kind != "plain" && kind != "parameter") add(".bias", {shape[0]}, 0, 0.1);
    if (kind == "parameter") {
      add("", shape, 0, 0.5);
    } else if (kind == "layer_norm") {
      add(".weight", shape, 1, 0.2);
    } else if (kind.ends_with("norm")) {
      add(".weight", shape, 1, kind == "norm" ? 0.2 : 0);
      add(".running_mean", shape, 0, 0.1);
      add(".running_var", shape, 1, 0.3);
      add(".num_batches_tracked", {}, 0, 0);
    } else {
      add(".weight", shape, 0,
          std::sqrt(record.value("gain", 7.0) * shape[0] / element_count(shape)));
    }
  }
  return tensors;
}

// Of float tensors.
inline std::string safetensors_of(const NamedTensors& tensors) {
  Json header;
  std::string values;
  for (const auto& [name, tensor] : tensors) {
    const size_t start = values.size();
    values.append(reinterpret_cast<const char*>(tensor.data()), tensor.type().bytes());
    header[name] = {
        {"dtype", "F32"}, {"shape", tensor.shape()}, {"data_offsets", {start, values.size()}}};
  }
  return safetensors_bytes(header.dump(), values);
}

// As the library saves a model. Returns the folder.
inline fs::path save_pretrained(const TempFolder& folder, const Json& record,
                                const NamedTensors& state_dict) {
  for (const auto& file : record["files"].items()) {
    folder.write("saved/" + file.key(), file.value().dump());
  }
  return folder.write("saved/model.safetensors", safetensors_of(state_dict)).parent_path();
}

}  // namespace tic
