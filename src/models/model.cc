#include "models/model.h"

#include <algorithm>

namespace tic {

Stage::Stage(std::string name, const Layers& layers)
    : end_point(std::move(name)),
      body([layers](const Scope& scope, std::span<const Value> earlier) {
        return chain(scope, earlier.back(), layers);
      }) {}

EndPoints Trunk::build(const Scope& scope, Value images) const {
  EndPoints end_points{.last = images};
  Values outputs = {images};
  for (const Stage& stage : stages) {
    end_points.last = outputs.emplace_back(stage.body(scope, outputs));
    scope.end_level();
    if (!stage.end_point.empty()) end_points.by_name[stage.end_point] = end_points.last;
  }
  return end_points;
}

std::vector<std::string> Trunk::end_point_names() const {
  std::vector<std::string> names;
  for (const Stage& stage : stages) {
    if (!stage.end_point.empty()) names.push_back(stage.end_point);
  }
  return names;
}

std::span<const Head> Architecture::main_heads() const {
  return {heads.begin(), std::ranges::find_if(heads, &Head::is_auxiliary)};
}

Values Architecture::build(const Scope& root, Value images, std::span<const int> classes) const {
  return build_heads(root, trunk.build(scope_in(root), images), classes);
}

Values Architecture::build_heads(const Scope& root, const EndPoints& end_points,
                                 std::span<const int> classes) const {
  ensure(classes.size() == main_heads().size(), "each main head has a number of classes");
  const Scope s = scope_in(root);

  Values outputs(heads.size());
  const auto build_head = [&](size_t k, int head_classes) {
    const Head& head = heads[k];
    const Value input = head.from.empty() ? end_points.last : end_points.by_name.at(head.from);
    outputs[k] = head.on_end_points ? head.on_end_points(root, end_points, head_classes)
                                    : chain(s, input, head.layers(head_classes));
  };
  // Auxiliary heads first, which gives the variables Slim's order.
  for (size_t k = classes.size(); k < heads.size(); ++k) build_head(k, classes.front());
  for (size_t k = 0; k < classes.size(); ++k) build_head(k, classes[k]);
  s.end_level();
  return outputs;
}

ImageSize Model::usual_input() const {
  return file != nullptr && file->image_size ? *file->image_size : default_image_size;
}

bool Model::scores_averages() const { return file == nullptr || file->scores_averages; }

Values Model::build(const Scope& root, Value images, int classes) const {
  return architecture.build(root, images, std::vector(heads().size(), classes));
}

}  // namespace tic
