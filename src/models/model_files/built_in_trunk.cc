#include "models/model_files/built_in_trunk.h"

#include <algorithm>
#include <exception>

#include "models/zoo/catalogue.h"

namespace tic {
namespace {

// A model is one function, so this is the only way out of it. What lies beyond the end point must
// not be built, as it may need a larger image, and would add variables.
struct ReachedTheEnd : std::exception {};

// With an empty name, the whole model is built.
std::vector<EndPoint> build_until(const Model& model, const Scope& root, Value images,
                                  const std::string& last) {
  std::vector<EndPoint> end_points;
  const EndPointWatcher watcher = [&](std::string_view name, Value value) {
    end_points.push_back({std::string(name), value});
    if (name == last) throw ReachedTheEnd();
  };
  try {
    model.build(root.watched_by(watcher), images, /*classes=*/1);
  } catch (const ReachedTheEnd&) {
    return end_points;
  }
  return end_points;
}

}  // namespace

BuiltInTrunk::BuiltInTrunk(const Entry& trunk)
    : model_(&trunk.at("model").choice(all_models())), place_(trunk.at("model").place()) {
  Graph graph;
  Network network{graph};
  const int side = model_->default_image_size;
  const std::vector<EndPoint> all =
      build_until(*model_, Scope(network), graph.input("images", floats({1, side, side, 3})), "");
  const std::string& first_variable = network.variables.front().name;
  scope_ = first_variable.substr(0, first_variable.find('/'));

  const std::optional<Entry> named = trunk.find("end_point");
  const EndPoint& last = named ? named->choice(all) : all.back();
  end_points_ = names_of(all);
  end_points_.resize(&last - all.data() + 1);
}

std::vector<EndPoint> BuiltInTrunk::build(const Scope& root, Value images) const {
  const int64_t side = std::min(images.shape()[1], images.shape()[2]);
  try {
    return build_until(*model_, root, images, end_points_.back());
  } catch (const Error&) {
    if (side >= model_->smallest_image_size) throw;
    place_.refuse(
        "{} px are too few for {} up to {}, whose windows would not fit. Use larger pictures ({} "
        "px always fit), or an earlier end_point",
        side, model_->name, end_points_.back(), model_->smallest_image_size);
  }
}

}  // namespace tic
