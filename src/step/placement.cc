#include "step/placement.h"

#include <set>

#include "base/text.h"

namespace tic {
namespace {

// Sorted, so that each scope comes after the scopes that enclose it.
std::map<std::string, int> devices_of_scopes(const std::string& text, int devices) {
  std::map<std::string, int> scopes;
  for (const std::string& item : split_list(text)) {
    const size_t equals = item.rfind('=');
    const auto device = equals != std::string::npos
                            ? parse_number<int>(trim(item.substr(equals + 1)))
                            : std::nullopt;
    if (!device || *device < 0) {
      fail_usage(
          "--placement: \"{}\" is not a scope and a device. Write it as InceptionV3/AuxLogits=1",
          item);
    }
    if (*device >= devices) {
      fail_usage(
          "--placement: {} names device {}, but a clone has {}, counted from 0. Use "
          "--devices_per_clone={}",
          item, *device, count_of(devices, "device"), *device + 1L);
    }
    std::string scope(trim(item.substr(0, equals)));
    while (scope.ends_with('/')) scope.pop_back();
    if (scopes.emplace(scope, *device).first->second != *device) {
      fail_usage("--placement: {} is given two devices. Choose one", scope);
    }
  }
  return scopes;
}

}  // namespace

VariableGroups Placement::groups_on(int device, const VariableGroups& groups) const {
  return only_members(groups, [&](const std::string& name) {
    const auto named = device_of_variable.find(name);
    return (named != device_of_variable.end() ? named->second : 0) == device;
  });
}

Placement parse_placement(const std::string& text, int devices,
                          const std::vector<ModelVariable>& variables) {
  Placement placement{devices};
  for (const ModelVariable& variable : variables) placement.device_of_variable[variable.name] = 0;
  for (const auto& [scope, device] : devices_of_scopes(text, devices)) {
    bool is_matched = false;
    for (auto& [name, place] : placement.device_of_variable) {
      if (!name.starts_with(scope + "/")) continue;
      place = device;
      is_matched = true;
    }
    if (!is_matched) {
      fail_usage("--placement: {} is no scope with variables in this model. {}", scope,
                 advice_for_scope(scope, variables));
    }
  }

  std::set<int> in_use;
  for (const auto& [name, device] : placement.device_of_variable) in_use.insert(device);
  for (int device = 0; device < devices; ++device) {
    if (in_use.contains(device)) continue;
    fail_usage(
        "--devices_per_clone={} would leave device {} idle. Give it a scope, as in "
        "--placement=SCOPE={}. `inspect` lists a model's scopes",
        devices, device, device);
  }
  return placement;
}

}  // namespace tic
