#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/layers/scope.h"

namespace tic {

struct Head {
  Value logits;  // [batch, 1, 1, classes].
  float loss_weight = 1;
};

// A built-in model's first head gives its answer, and the others only help it train. Each of a
// model file's gives an answer of its own.
using Heads = std::vector<Head>;

using BuildModel = std::function<Heads(const Scope& root, Value images, int classes)>;

struct ModelFile;

struct Model {
  std::string_view name;
  BuildModel build;
  std::string_view preprocessing;
  int default_image_size;
  int smallest_image_size = 1;
  std::shared_ptr<const ModelFile> file;  // Null for a built-in model.
};

// What a user's own network has besides. Its Model::build gives every head the same classes.
struct ModelFile {
  struct Answer {
    std::string name;
    std::string label;      // A TFRecord's key, or a list's column. Empty: the dataset's own.
    std::string last_bias;  // The variable that has a value for each class.
  };

  std::string path;
  std::string text;           // As it was read.
  std::string name;           // The scope of all variables but those of a built-in trunk.
  std::string preprocessing;  // Like the size, only if the file says.
  std::optional<int> image_size;
  const Model* built_in_trunk = nullptr;
  std::vector<Answer> heads;
  std::function<Heads(const Scope& root, Value images, std::span<const int> classes)> build;
};

}  // namespace tic
