#include "app/command_flags.h"
#include "app/commands.h"
#include "app/help.h"
#include "commands/inspect.h"

namespace tic {
namespace {

constexpr std::string_view kIntroduction =
    R"(Describes a model, a checkpoint or a dataset. With no flags, it lists the models.

Usage: train_image_classifier inspect --flag=value ...

Examples:
  # Layers, shapes, parameters, multiply-adds and memory
  train_image_classifier inspect --model_name=mobilenet_v2 --batch_size=96

  # Tensors
  train_image_classifier inspect --checkpoint_path=runs/mobilenet_v1_025-1

  # Classes, examples, and each picture that cannot be read
  train_image_classifier inspect --dataset_dir=photos --validation_fraction=0
)";

}  // namespace

void run_inspect(const Arguments& arguments) {
  InspectOptions options;
  const Flags flags = inspect_flags(options);
  if (answered_with_help(arguments, kIntroduction, flags)) return;
  apply_settings(parse_arguments(arguments, flags), flags);
  inspect(options);
}

}  // namespace tic
