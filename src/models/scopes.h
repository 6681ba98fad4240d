#pragma once

#include <set>
#include <string>
#include <vector>

#include "models/layers/network.h"

// Slim's two flags that pick variables by scope. A scope that picks nothing is refused, unless it
// names an auxiliary head that the model lacks.
namespace tic {

using Names = std::set<std::string>;

// --trainable_scopes: regular expressions, matched at the start of a name. Empty means all.
Names trained_variables(const std::vector<ModelVariable>& variables, const std::string& scopes);

// --checkpoint_exclude_scopes: plain prefixes.
Names excluded_variables(const std::vector<ModelVariable>& variables, const std::string& scopes);

// For a scope that matches nothing: the one that was probably meant.
std::string advice_for_scope(const std::string& scope, const std::vector<ModelVariable>& variables);

}  // namespace tic
