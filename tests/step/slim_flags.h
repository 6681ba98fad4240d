#pragma once

#include "app/commands.h"
#include "run/flags/parser.h"
#include "tests/support/recorded.h"

namespace tic {

// A recorded case's flags, through the real command line, so that names and defaults are tested
// too.
inline TrainOptions options_from(const Json& slim_flags) {
  Settings settings;
  for (const auto& [name, value] : slim_flags.items()) {
    settings.add({name, value.is_string() ? value.get<std::string>() : value.dump()});
  }
  TrainOptions options;
  options.common.devices.precision = Precision::kFloat32;
  settings.apply(train_flags(options));
  return options;
}

}  // namespace tic
