#include "app/commands.h"
#include "app/restart.h"
#include "backends/gpu_links.h"
#include "run/flags/help.h"
#include "run/flags/parser.h"
#include "run/options/config_settings.h"
#include "run/options/worker_flags.h"
#include "tools/report/report.h"

namespace tic {
namespace {

constexpr std::string_view kCrossValidateIntroduction =
    R"(Splits the training pictures into folds, trains a model without each, and scores it on that one.
It prints the mean score, and the pictures that are most likely to be mislabelled.

Usage: train_image_classifier cross_validate --dataset_dir=DIR --flag=value ...

Examples:
  # Which labels are wrong? The features are computed once, for all folds
  train_image_classifier cross_validate --recipe=linear_probe --dataset_dir=photos

  # A score for a small set that does not rest on one lucky split
  train_image_classifier cross_validate --recipe=finetune --dataset_dir=photos --folds=3 --json
)";

}  // namespace

Flags cross_validate_flags(CrossValidationOptions& options, TrainOptions& training) {
  Flags flags = train_flags(training);
  flags.insert(
      flags.begin(),
      {"Cross-validation",
       {{"folds", number(options.folds, {.low = 2, .high = 1000}),
         "How many parts the training split is cut into. Unset: as --train_dir began, or else 5."},
        {"json", boolean(options.json), "Prints the results as one line of JSON."}}});
  return flags;
}

void run_cross_validate(const Arguments& arguments) {
  CrossValidationOptions options;
  TrainOptions training;
  const Flags flags = cross_validate_flags(options, training);
  if (answered_with_help(arguments, kCrossValidateIntroduction, flags)) return;
  refuse_many_workers("cross_validate", find_launch());
  Settings given = with_config_settings(parse_arguments(arguments, flags), ConfigPart::kAll);
  refuse_master("train", given);
  given.apply(flags);
  for (const Flag& own : flags.front().flags) given.erase(own.name);

  try {
    if (const std::optional<std::string> train_dir = cross_validate(given, options)) {
      report_after_training(*train_dir, training.common.devices.stall_timeout_secs);
    }
  } catch (const RestartNeeded&) {
    restart("cross_validate", arguments);
  }
}

}  // namespace tic
