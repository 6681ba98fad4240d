#include "models/scopes.h"

#include <algorithm>
#include <functional>
#include <regex>

#include "base/log.h"
#include "base/text.h"
#include "models/variable_specs.h"

namespace tic {
namespace {

using Test = std::function<bool(const std::string& name)>;

// Scripts for all kinds of models copy this scope from Slim's for Inception.
bool names_an_absent_auxiliary_head(const std::string& scope,
                                    const std::vector<ModelVariable>& variables) {
  return is_auxiliary(scope) && std::ranges::none_of(variables, is_auxiliary, &ModelVariable::name);
}

Names pick(const std::vector<ModelVariable>& variables, const std::string& scopes,
           std::string_view flag, Test (*test_for)(const std::string& scope)) {
  Names picked;
  for (const std::string& scope : split_list(scopes)) {
    const Test is_in_scope = test_for(scope);
    bool matched = false;
    for (const auto& variable : variables) {
      if (!is_in_scope(variable.name)) continue;
      picked.insert(variable.name);
      matched = true;
    }
    if (matched) continue;
    if (!names_an_absent_auxiliary_head(scope, variables)) {
      fail_usage("--{}: {} matches nothing in this model. {}", flag, scope,
                 advice_for_scope(scope, variables));
    }
    log_warning("--{}: {} matches nothing, as this model has no auxiliary head", flag, scope);
  }
  return picked;
}

Test starts_like_pattern(const std::string& scope) {
  try {
    return [pattern = std::regex(scope)](const std::string& name) {
      return std::regex_search(name, pattern, std::regex_constants::match_continuous);
    };
  } catch (const std::regex_error&) {
    fail_usage("--trainable_scopes: {} is not a regular expression. Check its brackets and stars",
               scope);
  }
}

Test starts_with_text(const std::string& scope) {
  return [scope](const std::string& name) { return name.starts_with(scope); };
}

}  // namespace

std::string advice_for_scope(const std::string& scope,
                             const std::vector<ModelVariable>& variables) {
  Names real_scopes;
  for (const auto& variable : variables) {
    const std::string& name = variable.name;
    for (size_t end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
      real_scopes.insert(name.substr(0, end));
    }
  }
  if (const auto guess = nearest(scope, {real_scopes.begin(), real_scopes.end()})) {
    return fmt::format("Did you mean {}?", *guess);
  }
  // The right last name, under another model's scope or under none.
  const auto last_name = [](const std::string& path) {
    return to_lower(path.substr(path.rfind('/') + 1));
  };
  if (const auto same = std::ranges::find(real_scopes, last_name(scope), last_name);
      same != real_scopes.end()) {
    return fmt::format("Did you mean {}?", *same);
  }
  return fmt::format("Its variables have names like {}", variables.back().name);
}

Names trained_variables(const std::vector<ModelVariable>& variables, const std::string& scopes) {
  std::vector<ModelVariable> trainable = variables;
  std::erase_if(trainable, [](const auto& v) { return !is_trainable(v.role); });
  Names trained = pick(trainable, split_list(scopes).empty() ? ".*" : scopes, "trainable_scopes",
                       starts_like_pattern);
  if (trained.empty()) {
    fail_usage("--trainable_scopes={} leaves nothing to train. Name a scope of this model", scopes);
  }
  return trained;
}

Names excluded_variables(const std::vector<ModelVariable>& variables, const std::string& scopes) {
  return pick(variables, scopes, "checkpoint_exclude_scopes", starts_with_text);
}

}  // namespace tic
