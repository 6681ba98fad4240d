#pragma once

#include <string>
#include <vector>

#include "models/model_files/model_file.h"

namespace tic {

inline Model model_from(const std::string& yaml) { return parse_model_file(yaml, "f.yaml"); }

// A model in a graph of its own, whose input is "images".
struct BuiltModel {
  BuiltModel(const Model& model, const Shape& images, bool trains = false) {
    if (trains) {
      network.training = {.example_keys = graph.input("keys", {DType::kInt64, {images[0]}}),
                          .min_statistics_rate = graph.input("rate", floats({}))};
    }
    heads = model.build(Scope(network), graph.input("images", floats(images)), kClasses);
  }

  std::vector<std::string> variable_names() const {
    std::vector<std::string> names;
    names.reserve(network.variables.size());
    for (const ModelVariable& variable : network.variables) names.push_back(variable.name);
    return names;
  }

  static constexpr int kClasses = 5;
  Graph graph;
  Network network{graph};
  Values heads;
};

}  // namespace tic
