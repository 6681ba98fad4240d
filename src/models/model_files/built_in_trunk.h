#pragma once

#include <string>
#include <vector>

#include "models/model.h"
#include "models/model_files/entry.h"

namespace tic {

struct EndPoint {
  std::string name;
  Value value;
};

// A built-in model up to an end point. Its variables keep their names, so its checkpoints fit.
class BuiltInTrunk {
 public:
  // From the trunk's keys model and end_point.
  explicit BuiltInTrunk(const Entry& trunk);

  const Model& model() const { return *model_; }
  const std::string& scope() const { return scope_; }
  const std::vector<std::string>& end_points() const { return end_points_; }  // Up to its own.

  // Returns the end points in order.
  std::vector<EndPoint> build(const Scope& root, Value images) const;

 private:
  const Model* model_;
  Place place_;
  std::string scope_;
  std::vector<std::string> end_points_;
};

}  // namespace tic
