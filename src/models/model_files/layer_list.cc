#include "models/model_files/layer_list.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace tic {
namespace {

constexpr int kMaxLayers = 2000;  // ResNet-200 has 270, its blocks included.
constexpr int64_t kMaxValues = int64_t{1} << 30;

const std::vector<LayerKind>& all_kinds() {
  static const std::vector<LayerKind> kinds = [] {
    std::vector<LayerKind> all = single_layers();
    for (LayerKind& group : layer_groups()) all.push_back(std::move(group));
    return all;
  }();
  return kinds;
}

const LayerKind& kind_of(const Entry& options) {
  const std::string& name = options.title();
  const auto kind = std::ranges::find(all_kinds(), name, &LayerKind::name);
  if (kind != all_kinds().end()) return *kind;
  if (to_lower(name) == "flatten") {
    options.place().refuse("dense layers and the logits flatten their input. Remove {}", name);
  }
  options.place().refuse("{} is no kind of layer.{}", name,
                         choices_for(name, names_of(all_kinds())));
}

// A layer is `kind: {options}`, or its bare kind.
Entry options_of(const Entry& item, YamlNode& no_options) {
  no_options.line = item.place().line;
  if (item.is_text()) return {no_options, item.place().file, item.text()};
  const std::vector<Entry> entries = item.is_map() ? item.entries() : std::vector<Entry>();
  if (entries.empty()) item.should_be("a kind with its options, such as conv: {depth: 32}");
  if (entries.size() > 1) {
    entries[1].place().refuse(
        "{} stands beside {}. If it is an option, indent it further. If it is the next layer, put "
        "a dash before it",
        entries[1].title(), entries[0].title());
  }
  return entries[0];
}

std::string claim_name(const Entry& options, const LayerKind& kind, int repetition,
                       ScopeNames& names) {
  const std::optional<Entry> given = options.find("name");
  if (!given) return names.claim_numbered(std::string(kind.scope), options.place());
  const std::string suffix = options.find("repeat") ? fmt::format("_{}", repetition) : "";
  return names.claim(given->name() + suffix, given->place());
}

}  // namespace

ScopeNames::ScopeNames(const std::vector<std::string>& reserved) {
  for (const std::string& name : reserved) lines_[to_lower(name)] = 0;
}

std::string ScopeNames::claim(const std::string& name, const Place& place) {
  const auto [earlier, is_new] = lines_.emplace(to_lower(name), place.line);
  if (is_new) return name;
  if (earlier->second == 0) place.refuse("the name {} is reserved here. Choose another", name);
  place.refuse("the name {} is taken on line {}. Choose another", name, earlier->second);
}

std::string ScopeNames::claim_numbered(const std::string& stem, const Place& place) {
  std::string name = stem;
  for (int number = 1; lines_.contains(to_lower(name)); ++number) {
    name = fmt::format("{}_{}", stem, number);
  }
  return claim(name, place);
}

std::vector<NamedLayer> read_named_layers(const Entry& list, const LayerContext& context,
                                          ScopeNames names) {
  std::vector<NamedLayer> layers;
  const std::vector<Entry> items = list.items("a layer");
  for (const Entry& item : items) {
    YamlNode no_options;
    const Entry options = options_of(item, no_options);
    const LayerKind& kind = kind_of(options);
    Entry::Keys keys = kind.keys;
    keys.insert(keys.end(), {"name", "repeat"});
    options.allow_only(keys);

    const std::optional<Entry> repeat = options.find("repeat");
    const int times = repeat ? repeat->whole_number(1, kMaxLayers) : 1;
    for (int repetition = 1; repetition <= times; ++repetition) {
      if (++context.layers_in_file > kMaxLayers) {
        options.place().refuse(
            "with its repeats, the model has more than {} layers, which is the limit",
            with_commas(kMaxLayers));
      }
      LayerEntry entry{options, claim_name(options, kind, repetition, names), context};
      if (&item != &items.back() || repetition < times) entry.context.ends_linear = false;
      layers.push_back({entry.name, within_limits(kind.read(entry), options.place())});
    }
  }
  return layers;
}

Layer read_layers(const Entry& list, const LayerContext& context, ScopeNames names) {
  Layers layers;
  for (NamedLayer& named : read_named_layers(list, context, std::move(names))) {
    layers.push_back(std::move(named.layer));
  }
  return [layers = std::move(layers)](const Scope& s, Value x) { return chain(s, x, layers); };
}

Layer within_limits(const Layer& layer, const Place& place) {
  return [=](const Scope& s, Value x) {
    const std::vector<Node>& nodes = s.graph().nodes();
    const size_t first = nodes.size();
    const Value y = layer(s, x);
    if (y.type().elements() / y.shape()[0] > kMaxValues) {
      place.refuse(
          "this layer gives {} values for a picture, and the limit is {}. Lower its depth, or the "
          "image size",
          describe_size(y), with_commas(kMaxValues));
    }
    for (size_t k = first; k < nodes.size(); ++k) {
      const auto* variable = nodes[k].op.as<Variable>();
      if (variable == nullptr || variable->type.elements() <= kMaxValues) continue;
      place.refuse("on an input of {}, {} has {} values, and the limit is {}. Put a pool before it",
                   describe_size(x), variable->name, with_commas(variable->type.elements()),
                   with_commas(kMaxValues));
    }
    return y;
  };
}

std::string describe_size(Value x) {
  const Shape shape = x.shape();
  return fmt::format("{} x {} x {}", shape[1], shape[2], shape[3]);
}

}  // namespace tic
