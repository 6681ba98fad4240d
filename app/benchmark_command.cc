#include "app/commands.h"
#include "app/restart.h"
#include "backends/gpu_links.h"
#include "base/text.h"
#include "run/flags/help.h"
#include "run/flags/parser.h"
#include "run/options/config_settings.h"
#include "run/options/worker_flags.h"
#include "run/plan/model_recipes.h"
#include "tools/benchmark/benchmark.h"

namespace tic {
namespace {

constexpr std::string_view kBenchmarkIntroduction =
    R"(Times the training step, and says whether that speed is normal for the device. It also takes
every flag of train, needs no data, and writes nothing to --train_dir.

Usage: train_image_classifier benchmark --flag=value ...

Examples:
  # A model on a synthetic batch, and where its time goes
  train_image_classifier benchmark --model_name=mobilenet_v2 --profile

  # Why is this run slow? Also times its input
  train_image_classifier benchmark --flagfile=runs/inception/flags.txt

  # What more GPUs gain
  train_image_classifier benchmark --model_name=resnet50 --num_clones=1,2,4
)";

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
        "that GPU, without needing one."},
       {"json", boolean(options.json), "Prints one JSON object instead of the report."}}};

  Flags flags = train_flags(options.train);
  for (FlagGroup& group : flags) {
    std::erase_if(group.flags, [](const Flag& flag) { return flag.name == "num_clones"; });
  }
  flags.insert(flags.begin(), own);
  return flags;
}

void run_benchmark(const Arguments& arguments) {
  BenchmarkOptions options;
  const Flags flags = benchmark_flags(options);
  if (answered_with_help(arguments, kBenchmarkIntroduction, {flags.front()})) return;
  const Settings given =
      with_config_settings(parse_arguments(arguments, flags), ConfigPart::kDataAndSteps);
  given.apply(flags);
  Settings fitted = given;
  take_weights_of_named_model(given, options.train, fitted);
  add_flags_of_family(options.train.common, fitted);
  fitted.apply(flags);
  refuse_master("train", given);
  refuse_many_workers("benchmark", find_launch());
  check_replicas(options.train.replicas, Launch());
  try {
    benchmark(options);
  } catch (const RestartNeeded&) {
    restart("benchmark", arguments);
  }
}

}  // namespace tic
