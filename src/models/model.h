#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/image_size.h"
#include "data/image/augmentation.h"
#include "models/layers/layers.h"

// Every model, built in or from a user's file, is a trunk and a list of heads.
namespace tic {

// A part of a trunk. If it has a name, its output is an end point: a head may start there, and a
// model file may cut the trunk there. Users' files hold these names, so they can never change.
struct Stage {
  // It gets the images and the output of each stage so far. Most take only the last of these.
  using Body = std::function<Value(const Scope&, std::span<const Value> earlier)>;

  Stage(const Layer& layer) : Stage("", {layer}) {}
  Stage(std::string name, const Layers& layers);
  Stage(Body body, std::string name) : end_point(std::move(name)), body(std::move(body)) {}

  std::string end_point;
  Body body;
};

// Names the output of the stages before it.
inline Stage end_point(std::string name) { return {std::move(name), Layers{}}; }

struct EndPoints {
  std::map<std::string, Value> by_name;
  Value last;  // The trunk's output.
};

struct Trunk {
  std::vector<Stage> stages;

  EndPoints build(const Scope& scope, Value images) const;
  std::vector<std::string> end_point_names() const;  // In order.
};

// The variable from which a checkpoint's number of classes is read.
struct LogitsBias {
  std::string name;
  int64_t sets = 1;  // Of logits. A detector has one for each anchor of a cell.
  bool has_background = false;

  int64_t classes_in(int64_t values) const { return values / sets - (has_background ? 1 : 0); }
};

struct Head {
  std::function<Layers(int classes)> layers;  // To logits, [batch, 1, 1, classes].
  std::string from;                           // An end point. Empty: the trunk's output.
  float loss_weight = 1;
  // It learns the first head's target, only to help training, and inference leaves it out.
  bool is_auxiliary = false;
  std::string name;        // Empty in a built-in model.
  std::string target_key;  // A TFRecord's key, or a list's column. Empty: the dataset's own.
  std::optional<bool> is_multi_label;  // Unset: as the data or the checkpoint shows.

  // In place of `layers`, for a head that reads several end points and has scopes of its own.
  std::function<Value(const Scope& root, const EndPoints&, int classes)> on_end_points;
  LogitsBias logits_bias;  // Only in a model file. A built-in model's is its last variable.
};

struct Architecture {
  std::string scope;  // Of all its variables. The NASNets have none.
  LayerDefaults defaults;
  Trunk trunk;
  std::vector<Head> heads;  // The auxiliary ones come last.

  // The heads that give answers. Each has a target, and a number of classes, of its own.
  std::span<const Head> main_heads() const;

  // Returns the output of each head. `classes` has a number for each main head.
  Values build(const Scope& root, Value images, std::span<const int> classes) const;

  // Likewise, from what the trunk has given.
  Values build_heads(const Scope& root, const EndPoints& end_points,
                     std::span<const int> classes) const;

  Scope scope_in(const Scope& root) const { return (root / scope).with(defaults); }
};

struct ModelFile;
struct Detector;

struct Model {
  std::string_view name;
  Architecture architecture;
  std::string_view preprocessing;
  int default_image_size;
  int min_image_size = 1;
  std::shared_ptr<const ModelFile> file;     // Null for a built-in model.
  std::string_view built_in_trunk;           // The model that a file's trunk starts with, if any.
  std::shared_ptr<const Detector> detector;  // Null for a classifier.

  std::string_view name_of_trunk() const { return file != nullptr ? built_in_trunk : name; }
  std::span<const Head> heads() const { return architecture.main_heads(); }

  // Unless flags or a checkpoint say otherwise.
  ImageSize usual_input() const;
  bool scores_averages() const;  // Rather than the plain weights, where it has both.

  // With the same number of classes in every head.
  Values build(const Scope& root, Value images, int classes) const;
};

struct ModelFileKind {
  std::string_view flag;
  std::string_view copy_name;  // Of the copy that a run keeps.
};
inline constexpr ModelFileKind kYamlModel{"model_file", "model_file.yaml"};
inline constexpr ModelFileKind kPipelineConfig{"pipeline_config_path", "pipeline.config"};

// What is known of a user's own model besides.
struct ModelFile {
  const ModelFileKind* kind = &kYamlModel;
  std::string path;
  std::string text;  // As it was read.
  // One line, by which a run tells what it trained. Comments and layout do not change it.
  std::string identity;
  std::string name;
  std::string preprocessing;  // Like the size, only if the file says.
  std::optional<ImageSize> image_size;
  std::vector<std::string>
      own_scopes;  // How the names of all but a built-in trunk's variables start.

  // Only a pipeline config says these.
  std::string trunk_prefix;    // What its trunk's names have before those of a classifier.
  std::optional<int> classes;  // At least so many, if the dataset has fewer.
  std::string label_map_path;
  BoxAugmentation augmentation;
  bool scores_averages = true;
};

// For each main head, the name of each class.
using ClassNames = std::vector<std::vector<std::string>>;

}  // namespace tic
