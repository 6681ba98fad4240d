#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "models/layers/network.h"
#include "models/scopes.h"

namespace tic {

// Variables that are updated alike. They lie end to end in memory, so that one kernel does them all
// as a single flat variable with the group's name.
struct VariableGroup {
  struct Member {
    std::string name;
    TensorType type;
    size_t offset;  // In bytes, and aligned. The gaps hold weights that stay zero.
  };

  std::string name;
  bool trained = false;
  float decay_factor = 0;  // Their share of --weight_decay.
  std::vector<Member> members;
  size_t bytes = 0;

  bool is_decayed() const { return decay_factor > 0; }
  TensorType type() const { return floats({static_cast<int64_t>(bytes / sizeof(float))}); }
};

using VariableGroups = std::vector<VariableGroup>;

// Usually at most four groups, and none empty. The trained ones come first, and of those the
// undecayed.
VariableGroups group_variables(const std::vector<ModelVariable>& variables, const Names& trained);

// The same groups with fewer members, laid out anew.
VariableGroups only_members(VariableGroups groups,
                            const std::function<bool(const std::string& name)>& is_kept);

// Groups that lie end to end, as one.
VariableGroup all_variables(const VariableGroups& groups);
VariableGroup all_trained(const VariableGroups& groups);

}  // namespace tic
