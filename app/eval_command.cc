#include "app/command_flags.h"
#include "app/commands.h"
#include "inference/eval.h"
#include "inference/follow.h"
#include "inference/inference_settings.h"
#include "run/flags/parser.h"
#include "run/options/worker_flags.h"
#include "run/plan/worker_checks.h"

namespace tic {
namespace {

constexpr std::string_view kEvalIntroduction =
    R"(Scores a checkpoint on every example of a split.

Usage: train_image_classifier eval --checkpoint_path=PATH --flag=value ...

Examples:
  # One of this program's runs
  train_image_classifier eval --checkpoint_path=runs/mobilenet_v1_025-1

  # Each checkpoint of a job that is still running
  train_image_classifier eval --checkpoint_path=runs/inception --follow --eval_dir=runs/inception/eval

  # One of Slim's checkpoints
  train_image_classifier eval --checkpoint_path=mobilenet_v2_1.0_224.ckpt --model_name=mobilenet_v2 \
      --dataset_name=imagenet --dataset_dir=imagenet --json
)";

}  // namespace

void run_eval(const Arguments& arguments) {
  EvalOptions options;
  const Flags flags = eval_flags(options);
  if (answered_with_help(arguments, kEvalIntroduction, flags)) return;
  const Settings given = parse_eval_arguments(arguments, flags);
  refuse_master("eval", given);
  given.apply(flags);
  Cluster::run(options.common.devices.stall_timeout_secs, [&](const Cluster& cluster) {
    const auto evaluate = [&](const Settings& settings) {
      EvalOptions all = options_from(with_those_of_the_run(settings, cluster), eval_flags);
      check_same_flags(cluster, eval_flags(all));
      eval(all, cluster);
    };
    if (!options.follow) return evaluate(given);
    follow_checkpoints(options.checkpoint_path, options.follow_timeout_secs, cluster,
                       [&](const std::string& prefix) {
                         Settings settings = given;
                         settings.add({"checkpoint_path", prefix});
                         evaluate(settings);
                       });
  });
}

}  // namespace tic
