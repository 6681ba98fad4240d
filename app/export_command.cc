#include "app/commands.h"
#include "app/export_flags.h"
#include "inference/inference_settings.h"
#include "run/flags/parser.h"
#include "run/plan/worker_checks.h"

namespace tic {
namespace {

constexpr std::string_view kExportIntroduction =
    R"(Writes a checkpoint's model as one ONNX file, for any batch size, with the class names and the
preprocessing in its metadata.

Usage: train_image_classifier export --checkpoint_path=PATH --output_file=FILE --flag=value ...

Examples:
  # One of this program's runs
  train_image_classifier export --checkpoint_path=runs/photos --output_file=photos.onnx

  # Somebody else's checkpoint
  train_image_classifier export --checkpoint_path=mobilenet_v2_1.0_224.ckpt \
      --labels_file=imagenet.txt --output_file=mobilenet.onnx
)";

}  // namespace

void run_export(const Arguments& arguments) {
  ExportOptions options;
  const Flags flags = export_flags(options);
  if (answered_with_help(arguments, kExportIntroduction, flags)) return;
  refuse_many_workers("export", find_launch());
  const Settings given = parse_arguments(arguments, flags);
  given.apply(flags);  // So that a mistake in them comes before any download.
  with_those_of_the_run(given).apply(flags);
  export_model(options);
}

}  // namespace tic
