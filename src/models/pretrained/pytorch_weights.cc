#include "models/pretrained/pytorch_weights.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/text.h"
#include "models/layers/tokens.h"
#include "models/pretrained/counterparts.h"
#include "models/pretrained/patterns.h"
#include "models/zoo/catalogue.h"

namespace tic {
namespace {

// How a state dict maps onto one model.
struct Mapping {
  const Model* model = nullptr;
  const Naming* naming = nullptr;
  std::map<std::string, Counterpart> stored;  // By our names, and with the stored ones as `theirs`.
  StoredTypes types;                          // Likewise.
  std::map<std::string, float> settings;      // Likewise.
  std::vector<std::string> problems;
  std::vector<std::string> prefixes;  // One for each copy of the network. The first is mapped.
  std::vector<std::string> outside;   // The stored names that are not under it.

  bool has_whole_trunk = true;
  const Model* rival = nullptr;  // Another model, which the tensors fit just as well.

  size_t misfits() const { return problems.size() + outside.size(); }
};

bool is_counter(const std::string& name) {
  return name.ends_with("num_batches_tracked") || name.ends_with("n_averaged");
}

// DataParallel and torch.compile add these to the names of whichever module they wrap.
std::string without_pytorchs_wrappers(const std::string& name) {
  std::string dotted = "." + name;
  for (const std::string_view wrapper : {"._orig_mod.", ".module."}) {
    for (size_t at = 0; (at = dotted.find(wrapper)) != std::string::npos;) {
      dotted.replace(at, wrapper.size(), ".");
    }
  }
  return dotted.substr(1);
}

// From names without those to the stored ones.
using PlainNames = std::map<std::string, std::string>;

[[noreturn]] void refuse_copies(const CheckpointReader& state_dict, const std::string& one,
                                const std::string& other) {
  fail(
      "{} holds the network more than once, as \"{}\" and as \"{}\", and nothing says which to "
      "use. Save the state dict of one of them alone",
      state_dict.prefix().string(), one, other);
}

PlainNames plain_names_in(const CheckpointReader& state_dict) {
  PlainNames names;
  for (const auto& [name, type] : state_dict.types()) {
    if (is_counter(name) || is_auxiliary(name)) continue;
    const auto [entry, is_new] = names.emplace(without_pytorchs_wrappers(name), name);
    if (!is_new) refuse_copies(state_dict, entry->second, name);
  }
  return names;
}

// The prefixes under which most of the trunk's names are found. There is at least one.
std::vector<std::string> likeliest_prefixes(const PlainNames& names,
                                            const std::vector<Counterpart>& counterparts,
                                            const Naming& naming) {
  std::set<std::string, std::less<>> of_trunk;
  for (const Counterpart& counterpart : counterparts) {
    if (!counterpart.is_of_head)
      of_trunk.insert(counterpart.theirs.begin(), counterpart.theirs.end());
  }
  std::map<std::string, int> counts = {{"", 0}};
  for (const auto& [name, stored] : names) {
    for (size_t start = 0; start < name.size(); ++start) {
      const bool starts_a_part = start == 0 || name[start - 1] == '.';
      if (starts_a_part && of_trunk.contains(std::string_view(name).substr(start))) {
        ++counts[name.substr(0, start)];
      }
    }
  }
  const int most = std::ranges::max(std::views::values(counts));
  std::vector<std::string> prefixes;
  for (const auto& [prefix, count] : counts) {
    if (count < most) continue;
    // The head lies beside transformers' own prefix, and not under it.
    const bool is_optional = ("." + prefix).ends_with("." + std::string(naming.optional_prefix));
    prefixes.push_back(
        prefix.substr(0, prefix.size() - (is_optional ? naming.optional_prefix.size() : 0)));
  }
  return prefixes;
}

// What Lightning's modules keep for training alone, such as the weights of classes in a loss.
bool is_only_for_training(const std::string& name, const TensorType& type) {
  const std::string lowered = to_lower(name);
  return type.dtype == DType::kInt64 || type.dtype == DType::kInt32 ||
         matches_pattern(lowered, "*criterion*") || matches_pattern(lowered, "*loss*") ||
         matches_pattern(lowered, "*class_weight*") || matches_pattern(lowered, "*pos_weight");
}

// PyTorch's Inception has a gamma where Slim's has none. Weights from Slim leave it at one.
bool is_idle_gamma(const CheckpointReader& state_dict, const std::string& name) {
  if (!name.ends_with(".bn.weight")) return false;
  const Tensor gamma = state_dict.read(name);
  return gamma.type().dtype == DType::kFloat32 &&
         std::ranges::all_of(gamma.values<float>(), [](float value) { return value == 1; });
}

// The tensors under the mapping's prefix, by their names within it. It notes the others.
PlainNames names_within_network(const PlainNames& names, const CheckpointReader& state_dict,
                                Mapping& mapping) {
  const Naming& naming = *mapping.naming;
  const std::string& prefix = mapping.prefixes.front();
  PlainNames within;
  for (const auto& [name, stored] : names) {
    if (!name.starts_with(prefix)) {
      if (!is_only_for_training(name, state_dict.types().at(stored)))
        mapping.outside.push_back(stored);
      continue;
    }
    std::string_view inner = std::string_view(name).substr(prefix.size());
    if (inner.starts_with(naming.optional_prefix))
      inner.remove_prefix(naming.optional_prefix.size());
    if (matches_pattern(inner, naming.other_head)) {
      mapping.outside.push_back(stored);
    } else if (!matches_pattern(inner, naming.idle_tensors)) {
      within.emplace(inner, stored);
    }
  }
  return within;
}

// A transformer's first variable is the kernel that makes its patches.
Size grid_of_patches(const std::vector<Counterpart>& counterparts, const NetworkConfig& config) {
  const Shape& kernel = counterparts.front().ours.shape;
  const ImageSize size = config.image_size.value_or(0);
  return {size.height / kernel[0], size.width / kernel[1]};
}

float setting_of(const Counterpart& setting, const Naming& naming, const NetworkConfig& config) {
  if (setting.is(kAntialiasPositions)) return naming.is_timms() ? 1 : 0;
  if (!matches_pattern(setting.ours.name, naming.configured_norms)) return kLayerNormEpsilon;
  return config.layer_norm_epsilon.value_or(naming.usual_epsilon);
}

void map_variable(Counterpart counterpart, const PlainNames& within, const StoredTypes& types,
                  Size grid, Mapping& mapping) {
  const std::string first_name = counterpart.theirs.front();
  for (std::string& name : counterpart.theirs) {
    if (within.contains(name)) {
      name = within.at(name);
      continue;
    }
    if (counterpart.is_of_head) return;
    mapping.problems.push_back(mapping.prefixes.front() + name + " is missing");
    mapping.has_whole_trunk = false;
    return;
  }

  const TensorType& first = types.at(counterpart.theirs.front());
  Shape joined = first.shape;
  if (!joined.empty()) joined[0] *= std::ssize(counterpart.theirs);
  const Shape shape = in_our_layout(joined, counterpart, grid);
  const auto is_like_first = [&](const std::string& name) { return types.at(name) == first; };
  if (first.dtype != DType::kFloat32 || !counterpart.ours.fits(shape) ||
      !std::ranges::all_of(counterpart.theirs, is_like_first)) {
    mapping.problems.push_back(fmt::format("{} is {}", first_name, to_string(first)));
  }
  mapping.types[counterpart.ours.name] = floats(shape);
  mapping.stored[counterpart.ours.name] = counterpart;
}

Mapping map_onto(const Model& model, const Naming& naming, const CheckpointReader& state_dict,
                 const PlainNames& names, const NetworkConfig& config) {
  const std::vector<Counterpart> counterparts = counterparts_in(model, naming);
  Mapping mapping{.model = &model,
                  .naming = &naming,
                  .prefixes = likeliest_prefixes(names, counterparts, naming)};
  const PlainNames within = names_within_network(names, state_dict, mapping);
  const Size grid = grid_of_patches(counterparts, config);

  PlainNames unused = within;
  for (const Counterpart& counterpart : counterparts) {
    if (counterpart.ours.is_setting) {
      mapping.settings[counterpart.ours.name] = setting_of(counterpart, naming, config);
      continue;
    }
    map_variable(counterpart, within, state_dict.types(), grid, mapping);
    for (const std::string& name : counterpart.theirs) unused.erase(name);
  }
  for (const auto& [plain, name] : unused) {
    if (!is_idle_gamma(state_dict, name)) mapping.problems.push_back(name + " has no place in it");
  }
  return mapping;
}

// Only a config.json can say that it has the arguments which some namings need.
bool may_name(const Naming& naming, const std::string& architecture) {
  return architecture.empty() ? naming.model_args == "{}"
                              : matches_pattern(architecture, naming.architecture);
}

CheckpointReader under_our_names(const CheckpointReader& state_dict, const Mapping& mapping) {
  StoredTypes types = mapping.types;
  for (const auto& [name, value] : mapping.settings) types[name] = floats({1});
  const auto read = [state_dict, mapping](const std::string& name) {
    if (mapping.settings.contains(name)) return Tensor::of<float>({1}, {mapping.settings.at(name)});
    const Counterpart& counterpart = mapping.stored.at(name);
    Tensors theirs;
    for (const std::string& stored : counterpart.theirs) theirs.push_back(state_dict.read(stored));
    return in_our_layout(theirs, counterpart, mapping.types.at(name).shape);
  };
  return {state_dict.prefix(), {types, read}};
}

// Nothing, if no name matches.
std::optional<Mapping> closest_mapping(const CheckpointReader& state_dict,
                                       const NetworkConfig& config) {
  const PlainNames names = plain_names_in(state_dict);
  std::optional<Mapping> closest;
  for (const Naming& naming : all_namings()) {
    if (!may_name(naming, config.architecture)) continue;
    for (const Model& model : all_models()) {
      if (!matches_pattern(model.name, naming.models)) continue;
      Mapping mapping = map_onto(model, naming, state_dict, names, config);
      if (mapping.types.empty()) continue;
      if (!closest || mapping.misfits() < closest->misfits()) {
        closest = std::move(mapping);
      } else if (mapping.misfits() == closest->misfits() && mapping.problems.empty()) {
        closest->rival = &model;
      }
    }
  }
  return closest;
}

}  // namespace

ImportedWeights import_pytorch_weights(const CheckpointReader& state_dict,
                                       const NetworkConfig& config) {
  const std::string file = state_dict.prefix();
  const std::optional<Mapping> mapping = closest_mapping(state_dict, config);
  if (!mapping) {
    fail("{} holds no network that can be imported. Use one of these architectures: {}", file,
         importable_architectures());
  }
  if (mapping->prefixes.size() > 1 && mapping->has_whole_trunk) {
    refuse_copies(state_dict, mapping->prefixes[0] + "*", mapping->prefixes[1] + "*");
  }
  if (const size_t count = mapping->problems.size(); count > 0) {
    fail("{} is closest to {}, but differs in {}: {}{}. Use one of these architectures: {}", file,
         mapping->model->name, count_of(count, "tensor"), mapping->problems.front(),
         count > 1 ? ", and so on" : "", importable_architectures());
  }
  if (mapping->rival != nullptr) {
    fail(
        "{} fits both {} and {}, which have the same tensors and give different answers. Put the "
        "config.json that was saved with it beside it",
        file, mapping->model->name, mapping->rival->name);
  }
  if (config.architecture.empty()) {
    log_warning(
        "No config.json beside {} names its architecture, so it is taken to be {}, with its usual "
        "preprocessing",
        file, mapping->model->name);
  }

  return {under_our_names(state_dict, *mapping), mapping->outside};
}

}  // namespace tic
