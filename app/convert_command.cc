#include "app/commands.h"
#include "app/convert_flags.h"
#include "data/convert/convert.h"
#include "run/flags/parser.h"

namespace tic {
namespace {

constexpr std::string_view kConvertIntroduction =
    R"(Writes a dataset as shuffled TFRecord shards, which TF-Slim reads too.

Usage: train_image_classifier convert --dataset_dir=PATH --flag=value ...

Examples:
  # Download one of Slim's sets
  train_image_classifier convert --dataset_name=flowers --dataset_dir=data/flowers

  # ImageNet, from the folder that has its archives
  train_image_classifier convert --dataset_name=imagenet --source=downloads \
    --dataset_dir=data/imagenet

  # Your own photos, made smaller
  train_image_classifier convert --source=photos --dataset_dir=data/photos --max_shorter_side=320
)";

}  // namespace

void run_convert(const Arguments& arguments) {
  ConvertOptions options;
  const Flags flags = convert_flags(options);
  if (answered_with_help(arguments, kConvertIntroduction, flags)) return;
  parse_arguments(arguments, flags).apply(flags);
  convert(options);
}

}  // namespace tic
