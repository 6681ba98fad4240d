#include "models/model_files/layer_defaults.h"
#include "models/model_files/layer_list.h"

namespace tic {
namespace {

constexpr const char* kShortcut = "Shortcut";
constexpr size_t kMaxPaths = 64;

struct Join {
  std::string_view name;
  bool adds;
};

constexpr Join kJoins[] = {{"concat", false}, {"add", true}};

LayerContext inside_group(const LayerEntry& entry) {
  LayerContext inner = entry.context;
  inner.defaults = with_defaults_of(inner.defaults, entry.options);
  return inner;
}

bool have_one_grid(Value a, Value b) {
  return a.shape()[1] == b.shape()[1] && a.shape()[2] == b.shape()[2];
}

Layer read_block(const LayerEntry& entry) {
  return in_scope(entry.name, {read_layers(entry.options.at("layers"), inside_group(entry))});
}

struct Path {
  Layer layers;
  Place place;
};

Value joined(const Scope& s, Value x, const std::vector<Path>& paths, bool adds) {
  Values ends;
  for (const auto& [layers, place] : paths) {
    const Value end = ends.emplace_back(layers(s / fmt::format("Branch_{}", ends.size()), x));
    if (adds ? end.shape() == ends[0].shape() : have_one_grid(end, ends[0])) continue;
    place.refuse("this path gives {}, and the first {}. To be {}", describe_size(end),
                 describe_size(ends[0]),
                 adds ? "added, they need the same strides, padding and depth"
                      : "joined, they need the same strides and padding");
  }
  if (!adds) return emit(Concat{}, ends);
  Value sum;
  for (const Value end : ends) sum = sum ? sum + end : end;
  return sum;
}

Layer read_branches(const LayerEntry& entry) {
  const Entry list = entry.options.at("paths");
  const std::vector<Entry> items = list.items("a path");
  if (items.size() < 2 || items.size() > kMaxPaths) {
    list.place().refuse("branches need from 2 to {} paths, but have {}", kMaxPaths, items.size());
  }
  std::vector<Path> paths;
  for (const Entry& item : items) {
    if (!item.is_list()) item.should_be("a list of layers, even of one");
    paths.push_back({read_layers(item, inside_group(entry)), item.place()});
  }
  const std::optional<Entry> join = entry.options.find("join");
  return [name = entry.name, paths, adds = join && join->choice(kJoins).adds](
             const Scope& s, Value x) { return joined(s / name, x, paths, adds); };
}

// The input itself where it has the right shape, and else a 1x1 convolution, as in ResNets.
Value usual_shortcut(const Scope& s, Value x, Value residual) {
  if (x.shape() == residual.shape()) return x;
  // The shorter side may have run out of pixels to skip.
  const int axis = x.shape()[1] >= x.shape()[2] ? 1 : 2;
  const int64_t after = residual.shape()[axis];
  const auto stride = static_cast<int>((x.shape()[axis] + after - 1) / after);
  return chain(
      s, x, {conv(kShortcut, residual.depth(), {1, 1}, {.stride = stride, .activation = kLinear})});
}

// Add's own activation can only clamp, so any other needs an op of its own.
Value activated_sum(Value a, Value b, Activation activation) {
  if (is_clamp(activation)) return emit(Add{activation}, {a, b});
  return emit(Affine{activation},
              {a + b, fill(*a.graph, {a.depth()}, 1), fill(*a.graph, {a.depth()}, 0)});
}

Layer read_residual(const LayerEntry& entry) {
  const Entry& options = entry.options;
  LayerContext inner = inside_group(entry);
  LayerDefaults after = inner.defaults;
  if (inner.ends_linear) after.activation = kLinear;
  inner.ends_linear = true;

  const Layer layers = read_layers(options.at("layers"), inner, ScopeNames({kShortcut}));
  const std::optional<Entry> own_shortcut = options.find("shortcut");
  const Layer shortcut = own_shortcut ? read_layers(*own_shortcut, inner) : nullptr;
  const std::optional<Entry> scale = options.find("scale");
  const auto factor = static_cast<float>(scale ? scale->number(0, 1000) : 1);

  return [=, name = entry.name, place = options.place(), defaults = overridden(after, options)](
             const Scope& outer, Value x) {
    const Scope s = (outer / name).with(defaults);
    Value residual = layers(s, x);
    if (factor != 1) residual = chain(s, residual, {scale_by(factor)});
    const Value bypass = shortcut ? shortcut(s / kShortcut, x) : usual_shortcut(s, x, residual);
    if (bypass.shape() != residual.shape()) {
      place.refuse(
          "from an input of {}, this block's layers give {}, and its shortcut {}. Give them "
          "padding: same, or write a shortcut with the same strides and depth",
          describe_size(x), describe_size(residual), describe_size(bypass));
    }
    return activated_sum(drop_path(s, residual), bypass, defaults.activation);
  };
}

}  // namespace

std::vector<LayerKind> layer_groups() {
  return {{"block", "Block", {"layers", "defaults"}, read_block},
          {"branches", "Mixed", {"paths", "join", "defaults"}, read_branches},
          {"residual",
           "Residual",
           {"layers", "shortcut", "scale", "activation", "defaults"},
           read_residual}};
}

}  // namespace tic
