#pragma once

#include <map>
#include <string>
#include <vector>

#include "step/variable_groups.h"

namespace tic {

// Which of a clone's devices each variable lives on, with its slots, its average and its layer.
struct Placement {
  int devices = 1;
  std::map<std::string, int> device_of_variable;  // Those that are not named are on the first.

  VariableGroups groups_on(int device, const VariableGroups& groups) const;
};

// From --placement=SCOPE=DEVICE,... Of scopes within each other, the innermost counts.
Placement parse_placement(const std::string& text, int devices,
                          const std::vector<ModelVariable>& variables);

}  // namespace tic
