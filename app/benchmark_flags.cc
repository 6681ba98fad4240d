#include "app/command_flags.h"
#include "base/text.h"

namespace tic {
namespace {

// A boolean flag, whose true is the empty name.
Binding switch_or_name(std::optional<std::string>& variable) {
  const auto set = [&variable](std::string_view text) {
    const std::optional<bool> is_on = parse_boolean(text);
    variable = is_on ? "" : text;
    if (is_on == false) variable.reset();
    return std::optional<std::string>();
  };
  const auto get = [&variable]() -> std::string {
    if (!variable) return "false";
    return variable->empty() ? "true" : *variable;
  };
  return {"", set, get};
}

}  // namespace

Flags benchmark_flags(BenchmarkOptions& options) {
  const FlagGroup own{
      "Benchmark",
      {{"num_clones", set_of_numbers(options.clone_counts, kCloneCounts),
        "The replicas that train side by side. Several counts, as in 1,2,4, give a scaling table."},
       {"timed_steps", number(options.timed_steps, {.low = 1, .high = 1000000}),
        "The steps to time, after two that are not. Unset: five seconds of them, and at least "
        "five."},
       {"ceilings", boolean(options.ceilings),
        "Measures the device's best arithmetic and memory speeds, which the verdict rests on."},
       {"profile", boolean(options.profile), "Also ranks the ops and the kernels by their time."},
       {"plan_only", switch_or_name(options.plan_only),
        "Runs nothing, and counts a step's kernels, bytes and memory. --plan_only=H100 does so for "
        "that card, with no GPU."},
       {"json", boolean(options.json), "Prints one JSON object instead of the report."}}};

  Flags flags = train_flags(options.train);
  for (FlagGroup& group : flags) {
    std::erase_if(group.flags, [](const Flag& flag) { return flag.name == "num_clones"; });
  }
  flags.insert(flags.begin(), own);
  return flags;
}

}  // namespace tic
