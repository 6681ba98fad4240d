#include "step/variable_groups.h"

#include <ranges>
#include <set>

namespace tic {
namespace {

void append(const VariableGroup& group, VariableGroup& to) {
  for (const auto& [name, type, offset] : group.members) {
    to.members.push_back({name, type, to.bytes + offset});
  }
  to.bytes += group.bytes;
}

}  // namespace

VariableGroups group_variables(const std::vector<ModelVariable>& variables, const Names& trained) {
  const auto factor_of = [](const ModelVariable& variable) {
    return variable.role == VariableRole::kDecayed ? variable.decay_factor : 0;
  };
  std::set<float> factors;
  for (const ModelVariable& variable : variables) factors.insert(factor_of(variable));
  VariableGroups groups;
  for (const float factor : factors) {
    groups.push_back({fmt::format("flat/trained_decay_{}", factor), /*trained=*/true, factor});
  }
  for (const float factor : factors | std::views::reverse) {
    groups.push_back({fmt::format("flat/frozen_decay_{}", factor), /*trained=*/false, factor});
  }
  for (VariableGroup& group : groups) {
    for (const ModelVariable& variable : variables) {
      if (group.trained != trained.contains(variable.name)) continue;
      if (group.decay_factor != factor_of(variable)) continue;
      group.members.push_back({variable.name, floats(variable.shape), 0});
    }
  }
  return only_members(groups, [](const std::string& /*name*/) { return true; });
}

VariableGroups only_members(VariableGroups groups,
                            const std::function<bool(const std::string& name)>& is_kept) {
  for (VariableGroup& group : groups) {
    std::erase_if(group.members, [&](const auto& member) { return !is_kept(member.name); });
    group.bytes = 0;
    for (VariableGroup::Member& member : group.members) {
      member.offset = group.bytes;
      group.bytes += align_up(member.type.bytes());
    }
  }
  std::erase_if(groups, [](const VariableGroup& group) { return group.members.empty(); });
  return groups;
}

VariableGroup all_variables(const VariableGroups& groups) {
  VariableGroup all{.name = "flat/all"};
  for (const VariableGroup& group : groups) append(group, all);
  return all;
}

VariableGroup all_trained(const VariableGroups& groups) {
  VariableGroup trained{.name = "flat/trained", .trained = true};
  for (const VariableGroup& group : groups) {
    if (group.trained) append(group, trained);
  }
  return trained;
}

}  // namespace tic
