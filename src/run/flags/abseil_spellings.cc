#include "run/flags/abseil_spellings.h"

#include <algorithm>
#include <optional>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "run/flags/pasted_marks.h"

namespace tic {
namespace {

using Rest = std::span<const Argument>;

const std::string& take(Rest& rest) {
  const std::string& word = rest.front().text;
  rest = rest.subspan(1);
  return word;
}

struct WrittenFlag {
  std::string name;
  std::optional<std::string> value;  // What follows the =, if there is one.
};

WrittenFlag take_written_flag(Rest& rest) {
  std::string word = take(rest);
  word.erase(0, word.starts_with("--") ? 2 : 1);
  if (word.find('=') == std::string::npos && !rest.empty() && rest.front().text.starts_with('=')) {
    word += take(rest);
  }
  const size_t equals = word.find('=');
  WrittenFlag flag{word.substr(0, equals)};
  std::ranges::replace(flag.name, '-', '_');
  if (flag.name == "v") flag.name = "verbosity";
  if (flag.name.starts_with("no_")) flag.name.erase(2, 1);
  if (equals != std::string::npos) flag.value = word.substr(equals + 1);
  return flag;
}

// CLI11 would take the next word even if it is a flag.
bool is_value_for(const Flag& flag, std::string_view word) {
  if (flag.binding.is_boolean()) return parse_boolean(word).has_value();
  return !word.starts_with('-') || parse_number<double>(word);
}

void add_flag(const Flags& flags, Rest& rest, NormalizedArguments& plain) {
  const Argument& first = rest.front();
  refuse_pasted_marks(first.text, first.origin);
  auto [name, value] = take_written_flag(rest);
  const std::string spelled = "--" + name;
  plain.flags.push_back({spelled, first.origin, first.source});

  const Flag* flag = find_flag(flags, name);
  if (flag == nullptr) {
    const Flag* denied = name.starts_with("no") ? find_flag(flags, name.substr(2)) : nullptr;
    if (denied != nullptr && denied->binding.is_boolean() && value) {
      fail_usage("{}{} takes no value. Leave that out", first.origin, spelled);
    }
    return plain.words.push_back(spelled);
  }
  if (value.value_or("").empty() && !rest.empty() && is_value_for(*flag, rest.front().text)) {
    value = take(rest);
  }
  if (flag->binding.is_boolean()) {
    // To CLI11 an empty value is true, and to a flag "none" is unset.
    plain.words.push_back(!value ? spelled : spelled + "=" + (value->empty() ? "none" : *value));
  } else if (value) {
    plain.words.insert(plain.words.end(), {spelled, *value});
  } else {
    fail_usage("{0}{1} has no value. Write {1}=VALUE", first.origin, spelled);
  }
}

}  // namespace

NormalizedArguments normalize_abseil_arguments(const Arguments& arguments, const Flags& flags) {
  NormalizedArguments plain;
  bool flags_have_ended = false;
  for (Rest rest = arguments; !rest.empty();) {
    const std::string& word = rest.front().text;
    if (!flags_have_ended && word == "--") {
      flags_have_ended = true;
      take(rest);
    } else if (flags_have_ended || !word.starts_with('-') || word == "-") {
      plain.operands.push_back(take(rest));
    } else {
      add_flag(flags, rest, plain);
    }
  }
  return plain;
}

}  // namespace tic
