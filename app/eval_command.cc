#include "app/commands.h"
#include "distributed/worker.h"
#include "inference/eval.h"
#include "inference/follow.h"
#include "inference/inference_settings.h"
#include "run/flags/help.h"
#include "run/flags/parser.h"
#include "run/options/config_settings.h"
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

Flags eval_flags(EvalOptions& options) {
  const FlagGroup evaluation{
      "Evaluation",
      {{"checkpoint_path", path_or_url(options.checkpoint_path),
        "A checkpoint, or a folder, archive, URL or hf://owner/name. A flags.txt beside it "
        "supplies the flags of the model and the dataset."},
       {"eval_dir", path(options.eval_dir),
        "A folder, such as TRAIN_DIR/eval, for tables of each class and each example, for the "
        "report and for TensorBoard. Unset: none."},
       {"labels_file", path(options.labels_file),
        "The names of the checkpoint's classes, one on each line, to match the dataset's with. "
        "Unset: those that come with it."},
       {"max_num_batches", number(options.max_num_batches, kOneOrMore),
        "Stops after this many batches. Unset: scores every example."},
       {"follow", boolean(options.follow),
        "Scores each new checkpoint of the run in --checkpoint_path, up to its last step."},
       {"follow_timeout_secs", number(options.follow_timeout_secs, kZeroOrMore),
        "Stops following once none has come for so long."},
       {"moving_average_decay", number(options.moving_average_decay, kZeroToOne),
        "0 scores the plain weights, and any other value their moving averages. Unset: the "
        "averages, if the checkpoint has them."},
       quantize_flag(options.common),
       {"json", boolean(options.json), "Prints one JSON object instead of Slim's two lines."}}};
  return {evaluation, data_flags(options.common), model_flags(options.common, "eval_image_size"),
          device_flags(options.common), idle_slim_flags()};
}

void run_eval(const Arguments& arguments) {
  EvalOptions options;
  const Flags flags = eval_flags(options);
  if (answered_with_help(arguments, kEvalIntroduction, flags)) return;
  const Settings given =
      with_config_settings(parse_eval_arguments(arguments, flags), ConfigPart::kData);
  refuse_master("eval", given);
  given.apply(flags);
  run_as_worker(options.common.devices.stall_timeout_secs, [&](const Cluster& cluster) {
    const auto evaluate = [&](const Settings& settings) {
      EvalOptions all = options_from(with_run_settings(settings, cluster), eval_flags);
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
