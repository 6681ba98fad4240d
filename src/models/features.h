#pragma once

#include <span>

#include "models/model.h"

// A model's features are what its trunk makes of a picture, pooled to one pixel as its heads pool
// that. Heads can then be trained on them without the trunk.
namespace tic {

// Fails unless every main head starts from the trunk's end, and from that one pixel.
Value build_features(const Model& model, const Scope& root, Value images);

// The outputs of the main heads.
Values build_on_features(const Model& model, const Scope& root, Value features,
                         std::span<const int> classes);

// What the last weights of a head multiply, to give these logits.
Value embedding_behind(Value logits);

}  // namespace tic
