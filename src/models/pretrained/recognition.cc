#include "models/pretrained/recognition.h"

#include <algorithm>
#include <utility>

#include "io/text/labels.h"
#include "models/variable_specs.h"
#include "models/zoo/catalogue.h"

namespace tic {
namespace {

// Only the NASNets have no scope of their own, and they take long to build.
bool has_scope(const StoredTypes& types, std::string scope) {
  if (scope.empty()) scope = "cell_0";
  const auto first = types.lower_bound(scope + "/");
  return first != types.end() && first->first.starts_with(scope + "/");
}

// How many of the model's variables the checkpoint has, in their shapes.
int64_t fitting_with(int channels, const Model& model, ImageSize size, const StoredTypes& types) {
  try {
    return std::ranges::count_if(
        variables_for(model, size, channels, 1), [&](const auto& variable) {
          return types.contains(variable.name) && types.at(variable.name).shape == variable.shape;
        });
  } catch (const Error&) {
    return 0;  // The error is reported when the model is built.
  }
}

// Any kind of layer may come first in a model file, so both numbers of channels are tried.
StoredSizes sizes_of_model_file(const Model& model, const StoredTypes& types,
                                std::optional<ImageSize> image_size) {
  std::vector<int> classes;
  for (const Head& head : model.heads()) {
    const auto bias = types.find(head.logits_bias.name);
    const bool is_stored = bias != types.end() && bias->second.shape.size() == 1;
    const int64_t count = is_stored ? head.logits_bias.classes_in(bias->second.shape[0]) : 0;
    classes.push_back(static_cast<int>(std::clamp<int64_t>(count, 0, kMaxClasses)));
  }
  StoredSizes sizes{.classes = classes};
  if (!image_size) return sizes;
  const int64_t gray = fitting_with(1, model, *image_size, types);
  const int64_t colour = fitting_with(3, model, *image_size, types);
  if (gray != colour) sizes.channels = gray > colour ? 1 : 3;
  return sizes;
}

}  // namespace

Recognition recognise_model(const StoredTypes& types) {
  Recognition best;
  std::pair<double, int> best_score;
  for (const Model& model : all_models()) {
    if (!has_scope(types, model.architecture.scope)) continue;
    const std::vector<VariableSpec> specs = variable_specs_of(model);
    int named = 0;
    int fitting = 0;
    for (const VariableSpec& variable : specs) {
      const auto stored = types.find(variable.name);
      if (stored == types.end()) continue;
      ++named;
      if (variable.fits(stored->second.shape)) ++fitting;
    }
    // Where one model is a part of another, the whole wins.
    const std::pair score{static_cast<double>(fitting) / specs.size(), named};
    if (score <= best_score) continue;
    best_score = score;
    best = {&model, fitting == specs.size()};
  }
  return best;
}

// A built-in model's first variable is its first kernel, and its last is the bias of its logits.
StoredSizes stored_sizes(const Model& model, const StoredTypes& types,
                         std::optional<ImageSize> image_size) {
  if (model.file != nullptr) return sizes_of_model_file(model, types, image_size);
  const auto size_on = [&](const VariableSpec& variable, size_t axis) {
    const auto stored = types.find(variable.name);
    if (stored == types.end() || stored->second.shape.size() != variable.shape.size()) return 0;
    return static_cast<int>(std::min<int64_t>(stored->second.shape[axis], kMaxClasses));
  };
  const std::vector<VariableSpec> specs = variable_specs_of(model);
  return {.channels = size_on(specs.front(), 2), .classes = {size_on(specs.back(), 0)}};
}

}  // namespace tic
