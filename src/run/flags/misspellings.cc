#include "run/flags/misspellings.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace tic {
namespace {

// A prefix comes after the longer prefixes that start with it.
constexpr std::string_view kNegations[] = {"disable_", "dont_", "without_", "skip_", "non_", "not_",
                                           "no_",      "non",   "no",       "un",    "async"};

// Opposites that are close in edit distance, and must not be suggested for each other.
constexpr std::pair<std::string_view, std::string_view> kOpposites[] = {
    {"min", "max"}, {"include", "exclude"}, {"start", "end"}, {"input", "output"}};

bool are_opposed(std::string_view a, std::string_view b) {
  const auto has_only = [](std::string_view name, std::string_view word, std::string_view other) {
    return name.find(word) != std::string_view::npos && name.find(other) == std::string_view::npos;
  };
  return std::ranges::any_of(kOpposites, [&](const auto& pair) {
    const auto& [one, other] = pair;
    return (has_only(a, one, other) && has_only(b, other, one)) ||
           (has_only(a, other, one) && has_only(b, one, other));
  });
}

std::optional<std::string> nearest_flag(std::string_view name, const Flags& flags,
                                        bool booleans_only) {
  std::vector<std::string> candidates;
  for (const FlagGroup& group : flags) {
    for (const Flag& flag : group.flags) {
      if (booleans_only && !flag.binding.is_boolean()) continue;
      if (!are_opposed(name, flag.name)) candidates.push_back(flag.name);
    }
  }
  return nearest(name, candidates);
}

}  // namespace

std::optional<std::string> suggest_flag(std::string_view unknown, const Flags& flags) {
  const std::string name = to_lower(unknown);
  for (const std::string_view negation : kNegations) {
    if (!name.starts_with(negation)) continue;
    const std::string negated = (negation == "async" ? "sync" : "") + name.substr(negation.size());
    const std::optional<std::string> flag = nearest_flag(negated, flags, /*booleans_only=*/true);
    return flag ? std::optional("no" + *flag) : std::nullopt;
  }
  return nearest_flag(name, flags, /*booleans_only=*/false);
}

}  // namespace tic
