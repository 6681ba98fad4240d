#include "tasks/classification/class_weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/folders.h"
#include "base/text.h"

namespace tic {
namespace {

// Each class that has examples weighs as much in all, and the mean example weighs one.
std::vector<float> balanced_weights(const Dataset& dataset) {
  const std::vector<int64_t> counts = class_counts(dataset);
  const int64_t examples = std::reduce(counts.begin(), counts.end());
  const auto present = std::ranges::count_if(counts, [](int64_t count) { return count > 0; });
  const double each_class = static_cast<double>(examples) / present;
  std::vector<float> weights(counts.size());
  std::ranges::transform(counts, weights.begin(), [&](int64_t count) {
    return count > 0 ? static_cast<float>(each_class / count) : 0;
  });
  return weights;
}

float weight_in(std::string_view text) {
  const std::optional<float> weight = parse_number<float>(trim(text));
  if (weight >= 0 && std::isfinite(*weight)) return *weight;
  fail_usage(
      "--class_weights has \"{}\" where a number of 0 or more belongs. Give balanced, a number "
      "for each class, or NAME=NUMBER for some",
      text);
}

std::vector<float> weights_by_name(const std::vector<std::string>& items,
                                   const std::vector<std::string>& names) {
  std::vector<float> weights(names.size(), 1);
  for (const std::string_view item : items) {
    const size_t equals = item.rfind('=');
    const auto name = std::ranges::find(names, trim(item.substr(0, equals)));
    if (equals == std::string_view::npos || name == names.end()) {
      fail_usage("--class_weights has \"{}\", which is not NAME=NUMBER with one of the classes: {}",
                 item, list_briefly(names));
    }
    weights[name - names.begin()] = weight_in(item.substr(equals + 1));
  }
  return weights;
}

std::vector<float> weights_in_order(const std::vector<std::string>& items, size_t classes) {
  std::vector<float> weights(items.size());
  std::ranges::transform(items, weights.begin(), weight_in);
  if (weights.size() == classes) return weights;
  fail_usage("--class_weights has {} for {}. Give one for each, or NAME=NUMBER for some",
             count_of(std::ssize(items), "number"), count_of(classes, "class"));
}

}  // namespace

std::vector<float> class_weights_for(const std::string& flag, const Dataset& dataset) {
  const std::vector<std::string> items = split_list(flag);
  if (items.empty()) return {};
  if (to_lower(trim(flag)) == "balanced") return balanced_weights(dataset);
  const std::vector<std::string>& names = dataset.info().class_names();
  std::vector<float> weights = flag.find('=') != std::string::npos
                                   ? weights_by_name(items, names)
                                   : weights_in_order(items, names.size());
  if (std::ranges::max(weights) == 0) {
    fail_usage("--class_weights are all 0, so nothing would be learned. Raise some");
  }
  return weights;
}

}  // namespace tic
