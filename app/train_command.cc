#include "app/commands.h"
#include "app/restart.h"
#include "backends/gpu_links.h"
#include "base/log.h"
#include "distributed/worker.h"
#include "run/flags/help.h"
#include "run/flags/parser.h"
#include "run/options/config_settings.h"
#include "run/options/worker_flags.h"
#include "tools/report/report.h"
#include "training/train.h"

namespace tic {
namespace {

constexpr std::string_view kTrainIntroduction =
    R"(Trains an image classifier or a detector, with TF-Slim's flags, datasets and checkpoints.

Usage: train_image_classifier [COMMAND] --flag=value ...

Commands:
  train           Trains, resumes or fine-tunes. The default, and what this page is about.
  eval            Scores a checkpoint. See: train_image_classifier eval --help
  cross_validate  Trains and scores on several folds, and finds labels that may be wrong.
  predict         Classifies pictures, finds objects in them, or gives their embeddings.
  report          Writes one HTML page about one or several runs.
  export          Writes a checkpoint for ONNX, TensorFlow Lite or timm, in float or int8.
  convert         Downloads a dataset, or turns ImageNet's archives or any other into shards.
  benchmark       Times a model and its input, and says whether that speed is normal.
  inspect         Lists the models, or describes a model, a checkpoint or a dataset.
  doctor          Lists and tests the devices and their links.

Examples:
  # A folder of photos, with a subfolder for each class
  train_image_classifier --recipe=linear_probe --dataset_dir=photos

  # Slim's ImageNet shards, on four GPUs
  train_image_classifier --dataset_name=imagenet --dataset_dir=imagenet --train_dir=runs/inception \
      --model_name=inception_v3 --num_clones=4

  # A detector, on pictures with boxes
  train_image_classifier --recipe=detect --dataset_dir=raccoons

  # Only the logits, from a checkpoint
  train_image_classifier --dataset_dir=photos --checkpoint_path=mobilenet_v1_1.0_224.tgz \
      --trainable_scopes=MobilenetV1/Logits --max_number_of_steps=500
)";

}  // namespace

void run_train(const Arguments& arguments) {
  TrainOptions options;
  const Flags flags = train_flags(options);
  if (answered_with_help(arguments, kTrainIntroduction, flags)) return;
  const Settings given = with_config_settings(parse_arguments(arguments, flags), ConfigPart::kAll);
  refuse_master("train", given);
  given.apply(flags);
  const double timeout_secs = options.common.devices.stall_timeout_secs;
  TrainResult chiefs_result;
  try {
    run_as_worker(timeout_secs, [&](const Cluster& cluster) {
      const TrainResult result = train(given, cluster);
      if (cluster.is_chief()) chiefs_result = result;
    });
  } catch (const RestartNeeded&) {
    restart("train", arguments);
  }
  if (!chiefs_result.train_dir.empty()) {
    report_after_training(chiefs_result.train_dir, timeout_secs);
  }
  if (!chiefs_result.last_line.empty()) log_info("{}", chiefs_result.last_line);
}

}  // namespace tic
