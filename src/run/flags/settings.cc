#include "run/flags/settings.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"

namespace tic {

Settings Settings::of(const Flags& flags, Source source) {
  Settings settings;
  for (const FlagGroup& group : flags) {
    for (const Flag& flag : group.flags) {
      const auto value = flag.binding.get ? flag.binding.get() : std::nullopt;
      if (value) settings.add({.name = flag.name, .value = *value, .source = source});
    }
  }
  return settings;
}

const Setting* Settings::find(std::string_view name) const {
  const auto latest_first = std::views::reverse(all_);
  const auto found = std::ranges::find(latest_first, name, &Setting::name);
  return found != latest_first.end() ? &*found : nullptr;
}

std::string Settings::value_of(std::string_view name) const {
  const Setting* setting = find(name);
  return setting != nullptr ? setting->value : "";
}

void Settings::add(const Settings& stronger) {
  all_.insert(all_.end(), stronger.begin(), stronger.end());
}

void Settings::erase(std::string_view name) {
  erase_if([&](const Setting& setting) { return setting.name == name; });
}

void Settings::erase_if(const std::function<bool(const Setting&)>& is_unwanted) {
  std::erase_if(all_, is_unwanted);
}

void Settings::rename(std::string_view from, std::string_view to) {
  for (Setting& setting : all_) {
    if (setting.name == from) setting.name = to;
  }
}

void Settings::apply(const Flags& flags) const {
  for (const Setting& setting : all_) {
    const Flag* flag = find_flag(flags, setting.name);
    if (flag == nullptr) continue;
    if (const auto expected = flag->binding.set(setting.value)) {
      fail_usage("{}--{}={} cannot be used. It must be {}", setting.origin, setting.name,
                 setting.value, *expected);
    }
  }
}

}  // namespace tic
