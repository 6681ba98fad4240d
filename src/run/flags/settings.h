#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "run/flags/flag.h"

namespace tic {

// Where a value came from, in rising precedence.
enum class Source {
  kRecipe,
  kRecord,  // The flags.txt that a run wrote.
  kConfig,  // A pipeline config that the user named.
  kUser     // The command line, or a flag file of the user's own.
};

struct Setting {
  std::string name;
  std::string value;
  std::string origin{};  // For messages: "run.flags, line 3: ". Empty on the command line.
  Source source = Source::kUser;
};

// What was asked for: flags with their values as text. The last repeat of a flag wins.
class Settings {
 public:
  Settings() = default;
  Settings(std::initializer_list<Setting> settings) : all_(settings) {}
  // The values that the flags' variables have now. Those that are unset are left out.
  static Settings of(const Flags& flags, Source source);

  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }
  bool empty() const { return all_.empty(); }

  const Setting* find(std::string_view name) const;  // The one that wins, or null.
  bool has(std::string_view name) const { return find(name) != nullptr; }
  std::string value_of(std::string_view name) const;  // Empty if there is none.

  void add(Setting setting) { all_.push_back(std::move(setting)); }
  void add(const Settings& stronger);
  void erase(std::string_view name);
  void erase_if(const std::function<bool(const Setting&)>& is_unwanted);
  void rename(std::string_view from, std::string_view to);

  // Sets the variables of those flags that are declared, and passes over the others.
  void apply(const Flags& flags) const;

 private:
  std::vector<Setting> all_;
};

// Options with the settings applied. `declare` binds flags to them.
template <typename Options>
Options options_from(const Settings& settings, Flags (*declare)(Options&)) {
  Options options;
  settings.apply(declare(options));
  return options;
}

}  // namespace tic
