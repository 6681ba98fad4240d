#include "models/model_files/model_file.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/text.h"
#include "data/image/preprocessing.h"
#include "models/model_files/built_in_trunk.h"
#include "models/model_files/layer_defaults.h"
#include "models/model_files/layer_list.h"

namespace tic {
namespace {

constexpr int kVersion = 1;
constexpr int kMaxImageSize = 8192;
constexpr size_t kMaxHeads = 1000;
constexpr const char* kLogits = "Logits";

// For a trunk of layers alone. Users' files rest on these, so they can never change.
constexpr int kUsualImageSize = 224;
constexpr std::string_view kUsualPreprocessing = "inception";

struct Trunk {
  std::optional<BuiltInTrunk> built_in;
  std::string name = "Trunk";
  std::vector<NamedLayer> layers;

  // Where a head may start.
  std::vector<std::string> end_points() const {
    std::vector<std::string> names = built_in ? built_in->end_points() : std::vector<std::string>();
    for (const NamedLayer& layer : layers) names.push_back(layer.name);
    return names;
  }

  // The images, and then the value at each of those.
  Values build(const Scope& root, const Scope& model, Value images) const {
    Values values = {images};
    if (built_in) {
      for (const EndPoint& end_point : built_in->build(root, images))
        values.push_back(end_point.value);
    }
    for (const NamedLayer& named : layers)
      values.push_back(named.layer(model / name, values.back()));
    return values;
  }
};

struct HeadPlan {
  std::string name;
  Place place;
  size_t start = 0;  // Among the trunk's values.
  Layer layers = global_avg_pool();
  float loss_weight = 1;

  Head build(const Scope& model, const Values& trunk, int classes) const {
    const Scope s = (model / name).with({.activation = kLinear, .weights = kXavier});
    return {chain(s, trunk[start], {layers, within_limits(dense(kLogits, classes), place)}),
            loss_weight};
  }
};

Surroundings inside(const Entry& map, Surroundings surroundings) {
  surroundings.defaults = with_defaults_of(surroundings.defaults, map);
  return surroundings;
}

Trunk read_trunk(const Entry& entry, const Surroundings& surroundings, ScopeNames& names) {
  if (entry.is_list())
    entry.place().refuse("the trunk's list belongs under a key `layers:` of its own. Add that");
  entry.allow_only({"name", "model", "end_point", "defaults", "layers"});
  Trunk trunk;
  if (entry.find("model") || entry.find("end_point")) trunk.built_in.emplace(entry);
  const std::optional<Entry> name = entry.find("name");
  trunk.name = names.claim(name ? name->name() : trunk.name, entry.place());
  const Surroundings inner = inside(entry, surroundings);
  if (const auto layers = entry.find("layers")) {
    trunk.layers = read_named_layers(*layers, inner, ScopeNames(trunk.end_points()));
  }
  return trunk;
}

size_t read_start(const Entry& head, const Trunk& trunk) {
  const std::vector<std::string> names = trunk.end_points();
  const std::optional<Entry> from = head.find("from");
  if (!from) return names.size();
  const auto found = std::ranges::find(names, from->text());
  if (found != names.end()) return found - names.begin() + 1;
  from->place().refuse("the trunk has no layer or end point {}.{}", from->text(),
                       names.empty() ? " Remove `from`" : choices_for(from->text(), names));
}

HeadPlan read_head(const Entry& entry, const Trunk& trunk, const Surroundings& surroundings,
                   ScopeNames& names) {
  entry.allow_only({"name", "label", "loss_weight", "from", "defaults", "layers"});
  const Entry name = entry.at("name");
  HeadPlan head{names.claim(name.name(), name.place()), entry.place(), read_start(entry, trunk)};
  if (const auto weight = entry.find("loss_weight"))
    head.loss_weight = static_cast<float>(weight->number(0, 1e6));
  const Surroundings inner = inside(entry, surroundings);
  if (const auto layers = entry.find("layers"))
    head.layers = read_layers(*layers, inner, ScopeNames({kLogits}));
  return head;
}

// Before the keys are looked at, since a later version may have others.
void check_version(const Entry& top) {
  const std::optional<Entry> version = top.find("version");
  if (!version || version->whole_number(1, 1000) <= kVersion) return;
  version->place().refuse("this program reads model files up to version {}. Use a newer one",
                          kVersion);
}

void read_network(const Entry& top, ModelFile& file) {
  int layers_in_file = 0;
  const Surroundings surroundings = inside(top, {kFileDefaults, layers_in_file});
  ScopeNames names;
  const std::optional<Entry> trunk_entry = top.find("trunk");
  const Trunk trunk = trunk_entry ? read_trunk(*trunk_entry, surroundings, names) : Trunk();
  if (trunk.built_in) {
    file.built_in_trunk = &trunk.built_in->model();
    if (file.name == trunk.built_in->scope()) {
      top.at("name").place().refuse("{} is the scope of the trunk's model. Choose another name",
                                    file.name);
    }
  }

  const Entry list = top.at("heads");
  const std::vector<Entry> entries = list.items("a head");
  if (entries.empty() || entries.size() > kMaxHeads) {
    list.place().refuse("a model needs from 1 to {} heads, but has {}", with_commas(kMaxHeads),
                        entries.size());
  }
  std::vector<HeadPlan> plans;
  for (const Entry& entry : entries) {
    const HeadPlan& plan = plans.emplace_back(read_head(entry, trunk, surroundings, names));
    const std::optional<Entry> label = entry.find("label");
    file.heads.push_back(
        {.name = plan.name,
         .label = label ? label->text() : "",
         .last_bias = fmt::format("{}/{}/{}/biases", file.name, plan.name, kLogits)});
  }

  file.build = [name = file.name, trunk, plans](const Scope& root, Value images,
                                                std::span<const int> classes) {
    ensure(classes.size() == plans.size(), "each head has a number of classes");
    const Values values = trunk.build(root, root / name, images);
    Heads heads;
    for (size_t k = 0; k < plans.size(); ++k)
      heads.push_back(plans[k].build(root / name, values, classes[k]));
    return heads;
  };
}

Model model_of(const std::shared_ptr<const ModelFile>& file) {
  const Model* trunk = file->built_in_trunk;
  const std::string_view usual_preprocessing =
      trunk != nullptr ? trunk->preprocessing : kUsualPreprocessing;
  return {.name = file->name,
          .build =
              [file](const Scope& root, Value images, int classes) {
                return file->build(root, images, std::vector(file->heads.size(), classes));
              },
          .preprocessing = file->preprocessing.empty() ? usual_preprocessing : file->preprocessing,
          .default_image_size = file->image_size.value_or(
              trunk != nullptr ? trunk->default_image_size : kUsualImageSize),
          .file = file};
}

}  // namespace

Model parse_model_file(const std::string& contents, const std::string& file_name) {
  const YamlNode document = parse_yaml(contents, file_name);
  const Entry top(document, file_name, "a model file");
  check_version(top);
  top.allow_only({"version", "name", "image_size", "preprocessing", "defaults", "trunk", "heads"});

  const auto file = std::make_shared<ModelFile>(
      ModelFile{.path = file_name, .text = contents, .name = top.at("name").name()});
  if (const auto size = top.find("image_size"))
    file->image_size = size->whole_number(1, kMaxImageSize);
  if (const auto preprocessing = top.find("preprocessing")) {
    file->preprocessing = preprocessing->choice(all_preprocessings()).name;
  }
  read_network(top, *file);
  return model_of(file);
}

Model read_model_file(const fs::path& file) {
  const InputFile input(file);
  return parse_model_file(input.read(0, std::min(input.size(), kMaxYamlBytes + 1)), file);
}

}  // namespace tic
