#include "models/model_files/model_file.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/text.h"
#include "data/image/preprocessing.h"
#include "models/model_files/layer_defaults.h"
#include "models/model_files/layer_list.h"
#include "models/zoo/catalogue.h"

namespace tic {
namespace {

constexpr const char* kLogitsScope = "Logits";
constexpr int kVersion = 1;
constexpr size_t kMaxHeads = 1000;

// For a trunk of layers alone. Users' files rest on these, so they can never change.
constexpr int kUsualImageSize = 224;
constexpr std::string_view kUsualPreprocessing = "inception";

LayerContext inside(const Entry& map, LayerContext context) {
  context.defaults = with_defaults_of(context.defaults, map);
  return context;
}

// Changes nothing, but says what to do about pictures that are too small for the trunk.
Layer size_check(const Model& model, const Trunk& trunk, const Place& place) {
  return [=, &model](const Scope& /*scope*/, Value images) {
    const int64_t side = std::min(images.shape()[1], images.shape()[2]);
    if (side >= model.min_image_size) return images;
    try {
      Graph trial;
      Network network{trial};
      trunk.build(Scope(network), trial.input("images", images.type()));
    } catch (const Error&) {
      place.refuse(
          "{} px are too few for {} up to {}, whose windows would not fit. Use larger pictures ({} "
          "px always fit), or an earlier end_point",
          side, model.name, trunk.stages.back().end_point, model.min_image_size);
    }
    return images;
  };
}

// Up to the entry's end point. Its variables keep their names, so the model's checkpoints fit.
Trunk built_in_trunk(const Model& model, const Entry& entry) {
  const Architecture& whole = model.architecture;
  struct Named {
    std::string name;
  };
  std::vector<Named> end_points;
  for (const std::string& name : whole.trunk.end_point_names()) end_points.push_back({name});
  const std::optional<Entry> cut = entry.find("end_point");
  const std::string& last = (cut ? cut->choice(end_points) : end_points.back()).name;

  Trunk trunk;
  for (const Stage& stage : whole.trunk.stages) {
    const auto in_own_scope = [&whole, &stage](const Scope& root, std::span<const Value> earlier) {
      return stage.body(whole.scope_in(root), earlier);
    };
    trunk.stages.emplace_back(in_own_scope, stage.end_point);
    if (stage.end_point == last) break;
  }
  trunk.stages.insert(trunk.stages.begin(), size_check(model, trunk, entry.at("model").place()));
  return trunk;
}

// Returns the built-in model that the trunk starts with, if any.
const Model* read_trunk(const Entry& entry, const std::string& scope, const LayerContext& context,
                        ScopeNames& names, Trunk& trunk) {
  if (entry.is_list()) {
    entry.place().refuse("the trunk's list belongs under a key `layers:` of its own. Add that");
  }
  entry.allow_only({"name", "model", "end_point", "defaults", "layers"});
  const Model* built_in = nullptr;
  if (entry.find("model") || entry.find("end_point")) {
    built_in = &entry.at("model").choice(all_models());
    trunk = built_in_trunk(*built_in, entry);
  }

  const std::optional<Entry> given = entry.find("name");
  const std::string name = names.claim(given ? given->name() : "Trunk", entry.place());
  const LayerContext inner = inside(entry, context);
  if (const auto layers = entry.find("layers")) {
    for (const NamedLayer& named :
         read_named_layers(*layers, inner, ScopeNames(trunk.end_point_names()))) {
      trunk.stages.emplace_back(named.name,
                                Layers{in_scope(fmt::format("{}/{}", scope, name), {named.layer})});
    }
  }
  return built_in;
}

std::string read_start(const Entry& head, const Trunk& trunk) {
  const std::optional<Entry> from = head.find("from");
  if (!from) return "";
  const std::vector<std::string> names = trunk.end_point_names();
  if (std::ranges::count(names, from->text()) > 0) return from->text();
  from->place().refuse("the trunk has no layer or end point {}.{}", from->text(),
                       names.empty() ? " Remove `from`" : choices_for(from->text(), names));
}

Head read_head(const Entry& entry, const std::string& scope, const Trunk& trunk,
               const LayerContext& context, ScopeNames& names) {
  entry.allow_only({"name", "label", "multi_label", "loss_weight", "from", "defaults", "layers"});
  Head head{.name = names.claim(entry.at("name").name(), entry.at("name").place())};
  head.from = read_start(entry, trunk);
  if (const auto weight = entry.find("loss_weight")) {
    head.loss_weight = static_cast<float>(weight->number(0, 1e6));
  }
  const LayerContext inner = inside(entry, context);
  const std::optional<Entry> list = entry.find("layers");
  const Layer hidden =
      list ? read_layers(*list, inner, ScopeNames({kLogitsScope})) : global_avg_pool();
  if (const auto label = entry.find("label")) head.target_key = label->text();
  if (const auto several = entry.find("multi_label")) head.is_multi_label = several->boolean();

  head.logits_bias = {fmt::format("{}/{}/{}/biases", scope, head.name, kLogitsScope)};
  head.layers = [hidden, name = scope + "/" + head.name,
                 place = entry.place()](int classes) -> Layers {
    const Layer logits = within_limits(dense(kLogitsScope, classes), place);
    return {in_scope(
        name, {with_defaults({.activation = kLinear, .weights = kXavier}, {hidden, logits})})};
  };
  return head;
}

// Before the keys are looked at, since a later version may have others.
void check_version(const Entry& top) {
  const std::optional<Entry> version = top.find("version");
  if (!version || version->whole_number(1, 1000) <= kVersion) return;
  version->place().refuse("this program reads model files up to version {}. Use a newer one",
                          kVersion);
}

Model read_model(const Entry& top, const std::shared_ptr<const ModelFile>& file) {
  int layers_in_file = 0;
  const LayerContext context = inside(top, {kFileDefaults, layers_in_file});
  ScopeNames names;
  Model model{.name = file->name,
              .preprocessing = kUsualPreprocessing,
              .default_image_size = kUsualImageSize,
              .file = file};

  Trunk& trunk = model.architecture.trunk;
  const std::optional<Entry> trunk_entry = top.find("trunk");
  if (const Model* built_in =
          trunk_entry ? read_trunk(*trunk_entry, file->name, context, names, trunk) : nullptr) {
    if (file->name == built_in->architecture.scope) {
      top.at("name").place().refuse("{} is the scope of the trunk's model. Choose another name",
                                    file->name);
    }
    model.built_in_trunk = built_in->name;
    model.preprocessing = built_in->preprocessing;
    model.default_image_size = built_in->default_image_size;
  }
  if (!file->preprocessing.empty()) model.preprocessing = file->preprocessing;
  if (file->image_size) model.default_image_size = static_cast<int>(file->image_size->height);

  const Entry list = top.at("heads");
  const std::vector<Entry> entries = list.items("a head");
  if (entries.empty() || entries.size() > kMaxHeads) {
    list.place().refuse("a model needs from 1 to {} heads, but has {}", with_commas(kMaxHeads),
                        entries.size());
  }
  for (const Entry& entry : entries) {
    model.architecture.heads.push_back(read_head(entry, file->name, trunk, context, names));
  }
  return model;
}

}  // namespace

Model parse_model_file(const std::string& contents, const std::string& file_name) {
  const bool is_copy_in_a_run = fs::path(file_name).filename() == kYamlModel.copy_name;
  const YamlNode document = parse_yaml(contents, file_name, is_copy_in_a_run);
  const Entry top(document, file_name, "a model file");
  check_version(top);
  top.allow_only({"version", "name", "image_size", "preprocessing", "defaults", "trunk", "heads"});

  const auto file = std::make_shared<ModelFile>(
      ModelFile{.path = file_name,
                .text = contents,
                .identity = fmt::format("a model file with the hash {}", document.hash()),
                .name = top.at("name").name()});
  file->own_scopes = {file->name + "/"};
  if (const auto size = top.find("image_size")) {
    file->image_size = size->whole_number(1, kLongestImageSide);
  }
  if (const auto preprocessing = top.find("preprocessing")) {
    file->preprocessing = preprocessing->choice(all_preprocessings()).name;
  }
  return read_model(top, file);
}

Model read_model_file(const fs::path& file) {
  const InputFile input(file);
  return parse_model_file(input.read(0, std::min(input.size(), kMaxYamlBytes + 1)), file);
}

}  // namespace tic
