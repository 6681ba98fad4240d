#include "app/commands.h"
#include "base/text.h"
#include "data/convert/convert.h"
#include "data/convert/named_sets.h"
#include "run/flags/help.h"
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

Flags convert_flags(ConvertOptions& options) {
  DatasetOptions& source = options.source;
  const FlagGroup what{
      "What to convert",
      {{"dataset_name", choice(options.name, named_set_names()),
        join(named_set_names(), ", ") +
            ", which get Slim's file names and splits. Any other word "
            "names the shards of --source. Unset: they are named after it."},
       {"dataset_dir", path(options.directory), "The folder that the shards go into."},
       {"source", path(source.directory),
        "The dataset to convert: a folder, a CSV list or an archive. Unset: the named set's files "
        "in --dataset_dir, or else a download."},
       {"mirror_url", text(options.mirror_url, "URL"),
        "The folder on a server to download the named set's files from. Unset: its usual one."},
       {"dataset_split_name", text(source.split, "LIST"), "The splits to convert. Unset: all."},
       {"allow_subset", boolean(options.allow_subset),
        "Accepts a named set that has other counts of pictures or classes than the published."},
       {"max_bad_examples", number(source.max_bad_examples, kZeroOrMore),
        "How many bad pictures may be left out of each split. Unset: none of a named set, and 1% "
        "of any other."}}};
  const FlagGroup reading{
      "Reading a dataset of your own",
      {{"validation_fraction", number(source.validation_fraction, kZeroToBelowOne),
        "The share to hold out as the split validation. Unset: as in training."},
       {"image_key", text(source.image_key, "KEY"),
        "The key or column that has the picture. Unset: as in training."},
       {"label_key", text(source.label_key, "KEY"),
        "The key or column that becomes image/class/label. Unset: as in training."},
       multi_label_flag(source),
       {"other_label_keys", text(options.other_label_keys, "LIST"),
        "More keys or columns of labels, which keep their names, for the heads of a model file."},
       {"labels_offset", number(source.labels_offset, kLabelOffsets),
        "Subtracted from each label before it is written."},
       {"exif_rotation", boolean(source.exif_rotation),
        "Stores pictures upright, as their EXIF data says. Unset: loose files, but not those in "
        "TFRecords."}}};
  WakeWordOptions& wake_words = options.wake_words;
  const FlagGroup coco{
      "visualwakewords",
      {{"foreground_class_of_interest", text(wake_words.foreground_class),
        "The category of COCO that gives a picture the label 1."},
       {"small_object_area_threshold", number(wake_words.area_threshold, kZeroToOne),
        "An object counts only if its mask covers more than this share of the picture."},
       {"coco_dirname", text(wake_words.coco_dirname),
        "The folder in --dataset_dir that has COCO's files, unless --source is given."}}};
  const FlagGroup writing{
      "Writing",
      {{"max_shorter_side", number(options.pictures.shorter_side, kOneOrMore),
        "Shrinks larger pictures until their shorter side has so many pixels. Unset: none is."},
       {"jpeg_quality", number(options.pictures.jpeg_quality, {.low = 1, .high = 100}),
        "For the JPEGs that must be encoded again. The others are copied."},
       {"examples_per_shard", number(options.examples_per_shard, kOneOrMore),
        "The most in a shard. The named sets have Slim's numbers of shards instead."},
       {"seed", number(options.seed), "Decides the order of the examples, and never their split."},
       {"overwrite", boolean(options.overwrite),
        "Replaces this dataset's shards and label files in --dataset_dir, once the new are whole."},
       {"num_threads", number(options.threads, kThreadCounts),
        "The threads that read and decode pictures. Unset: one for each core."},
       stall_timeout_flag(options.stall_timeout_secs)}};
  return {what, reading, coco, writing};
}

void run_convert(const Arguments& arguments) {
  ConvertOptions options;
  const Flags flags = convert_flags(options);
  if (answered_with_help(arguments, kConvertIntroduction, flags)) return;
  parse_arguments(arguments, flags).apply(flags);
  convert(options);
}

}  // namespace tic
