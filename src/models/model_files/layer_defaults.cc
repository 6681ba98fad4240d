#include "models/model_files/layer_defaults.h"

namespace tic {
namespace {

struct NamedActivation {
  std::string_view name;
  Activation activation;
};

constexpr NamedActivation kActivations[] = {
    {"relu", kRelu}, {"relu6", kRelu6},     {"hard_swish", kHardSwish}, {"silu", kSilu},
    {"gelu", kGelu}, {"sigmoid", kSigmoid}, {"none", kLinear},          {"linear", kLinear}};

struct NamedInitializer {
  std::string_view name;
  Initializer initializer;
};

constexpr NamedInitializer kInitializers[] = {
    {"he", kHeFanIn}, {"kaiming", kKaimingFanOut}, {"xavier", kXavier}};

Initializer read_initializer(const Entry& entry) {
  if (!entry.is_map()) return entry.choice(kInitializers).initializer;
  entry.allow_only({"truncated_normal"});
  return truncated_normal(static_cast<float>(entry.at("truncated_normal").number(0, 100)));
}

std::optional<BatchNorm> read_batch_norm_settings(const Entry& entry, const BatchNorm& inherited) {
  if (!entry.is_map()) return entry.boolean() ? std::optional(inherited) : std::nullopt;
  entry.allow_only({"decay", "epsilon", "gamma"});
  return overridden(inherited, entry);
}

}  // namespace

BatchNorm overridden(BatchNorm norm, const Entry& map) {
  if (const auto decay = map.find("decay")) norm.decay = decay->number(0, 1);
  if (const auto epsilon = map.find("epsilon")) {
    norm.epsilon = static_cast<float>(epsilon->number(1e-12, 1));
  }
  if (const auto gamma = map.find("gamma")) norm.has_gamma = gamma->boolean();
  return norm;
}

LayerDefaults overridden(LayerDefaults defaults, const Entry& map) {
  if (const auto entry = map.find("activation")) {
    defaults.activation = entry->choice(kActivations).activation;
  }
  if (const auto entry = map.find("initializer")) defaults.weights = read_initializer(*entry);
  if (const auto entry = map.find("batch_norm")) {
    defaults.batch_norm =
        read_batch_norm_settings(*entry, defaults.batch_norm.value_or(kFileBatchNorm));
  }
  return defaults;
}

LayerDefaults with_defaults_of(const LayerDefaults& outer, const Entry& map) {
  const std::optional<Entry> defaults = map.find("defaults");
  if (!defaults) return outer;
  defaults->allow_only({"activation", "batch_norm", "initializer"});
  return overridden(outer, *defaults);
}

}  // namespace tic
