#include "app/command_flags.h"
#include "app/commands.h"
#include "inference/inference_settings.h"
#include "inference/predict.h"
#include "run/flags/parser.h"
#include "run/options/worker_flags.h"
#include "run/plan/worker_checks.h"

namespace tic {
namespace {

constexpr std::string_view kPredictIntroduction =
    R"(Prints the likeliest classes of each picture. With no files or folders, or with -, it reads a list
of them from standard input.

Usage: train_image_classifier predict --checkpoint_path=PATH --flag=value ... FILE_OR_FOLDER ...

Examples:
  # With one of this program's runs
  train_image_classifier predict --checkpoint_path=runs/photos cat.jpg holiday/

  # A list of files, into a spreadsheet
  find . -name '*.jpg' | train_image_classifier predict --checkpoint_path=runs/photos --csv > out.csv
)";

}  // namespace

void run_predict(const Arguments& arguments) {
  PredictOptions options;
  const Flags flags = predict_flags(options);
  if (answered_with_help(arguments, kPredictIntroduction, flags)) return;
  refuse_many_workers("predict", find_launch());
  const auto [given, inputs] = parse_with_operands(arguments, flags);
  given.apply(flags);  // So that a mistake in them comes before any download.
  with_those_of_the_run(given).apply(flags);
  options.inputs = inputs;
  predict(options);
}

}  // namespace tic
