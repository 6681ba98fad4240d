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
#include "models/pretrained/counterparts.h"
#include "models/pretrained/patterns.h"
#include "models/zoo/catalogue.h"

namespace tic {
namespace {

// How a state dict maps onto one model.
struct Mapping {
  const Model* model = nullptr;
  const Naming* naming = nullptr;
  std::map<std::string, std::string> stored_names;  // By our names.
  StoredTypes types;                                // Likewise.
  std::vector<std::string> problems;
  std::vector<std::string> prefixes;  // One for each copy of the network. The first is mapped.
  std::vector<std::string> outside;   // The stored names that are not under it.

  bool has_whole_trunk = true;
  const Naming* rival = nullptr;  // Of another model, which the tensors fit just as well.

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
    if (!counterpart.is_of_head) of_trunk.insert(counterpart.theirs);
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

Mapping map_onto(const Model& model, const Naming& naming, const CheckpointReader& state_dict,
                 const PlainNames& names) {
  const std::vector<Counterpart> counterparts = counterparts_in(model, naming);
  Mapping mapping{.model = &model,
                  .naming = &naming,
                  .prefixes = likeliest_prefixes(names, counterparts, naming)};
  const std::string& prefix = mapping.prefixes.front();
  PlainNames unused;
  for (const auto& [name, stored] : names) {
    if (name.starts_with(prefix)) {
      std::string_view inner = std::string_view(name).substr(prefix.size());
      if (inner.starts_with(naming.optional_prefix))
        inner.remove_prefix(naming.optional_prefix.size());
      unused.emplace(inner, stored);
    } else if (!is_only_for_training(name, state_dict.types().at(stored))) {
      mapping.outside.push_back(stored);
    }
  }
  for (const auto& [ours, theirs, is_of_head] : counterparts) {
    const auto found = unused.extract(theirs);
    if (found.empty()) {
      if (is_of_head) continue;
      mapping.problems.push_back(prefix + theirs + " is missing");
      mapping.has_whole_trunk = false;
      continue;
    }
    const TensorType& stored = state_dict.types().at(found.mapped());
    const Shape shape = in_our_layout(stored.shape, ours.name);
    if (stored.dtype != DType::kFloat32 || !ours.fits(shape)) {
      mapping.problems.push_back(fmt::format("{} is {}", theirs, to_string(stored)));
    }
    mapping.stored_names[ours.name] = found.mapped();
    mapping.types[ours.name] = floats(shape);
  }
  for (const auto& [plain, name] : unused) {
    if (!is_idle_gamma(state_dict, name)) mapping.problems.push_back(name + " has no place in it");
  }
  return mapping;
}

// Nothing, if no name matches.
std::optional<Mapping> closest_mapping(const CheckpointReader& state_dict,
                                       const std::string& architecture) {
  const PlainNames names = plain_names_in(state_dict);
  std::optional<Mapping> closest;
  for (const Naming& naming : all_namings()) {
    if (!architecture.empty() && !matches_pattern(architecture, naming.architecture)) continue;
    for (const Model& model : all_models()) {
      if (!matches_pattern(model.name, naming.models)) continue;
      Mapping mapping = map_onto(model, naming, state_dict, names);
      if (mapping.types.empty()) continue;
      if (!closest || mapping.misfits() < closest->misfits()) {
        closest = std::move(mapping);
      } else if (mapping.misfits() == closest->misfits() && mapping.problems.empty()) {
        closest->rival = &naming;
      }
    }
  }
  return closest;
}

}  // namespace

ImportedWeights import_pytorch_weights(const CheckpointReader& state_dict,
                                       const std::string& architecture) {
  const std::string file = state_dict.prefix();
  const std::optional<Mapping> mapping = closest_mapping(state_dict, architecture);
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
        file, mapping->naming->architecture, mapping->rival->architecture);
  }
  if (architecture.empty()) {
    log_warning(
        "No config.json beside {} names its architecture, so it is taken to be {}, with {}'s usual "
        "preprocessing",
        file, mapping->naming->architecture, mapping->model->name);
  }

  const auto read = [state_dict, found = *mapping](const std::string& name) {
    return in_our_layout(state_dict.read(found.stored_names.at(name)), found.types.at(name));
  };
  return {{state_dict.prefix(), {mapping->types, read}}, mapping->outside};
}

}  // namespace tic
