#include "app/command_flags.h"
#include "app/commands.h"
#include "app/restart.h"
#include "backends/gpu_links.h"
#include "run/flags/parser.h"
#include "run/options/worker_flags.h"
#include "run/plan/worker_checks.h"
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

}  // namespace

void run_benchmark(const Arguments& arguments) {
  BenchmarkOptions options;
  const Flags flags = benchmark_flags(options);
  if (answered_with_help(arguments, kBenchmarkIntroduction, {flags.front()})) return;
  const Settings given = parse_arguments(arguments, flags);
  given.apply(flags);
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
