#include <algorithm>

#include "base/named.h"
#include "data/image/preprocessing.h"
#include "models/zoo/catalogue.h"
#include "run/options/shared_flags.h"
#include "run/options/worker_flags.h"

namespace tic {
namespace {

Binding precision(std::optional<Precision>& variable) {
  const auto set = [&variable](std::string_view text) -> std::optional<std::string> {
    const std::string name = to_lower(trim(text));
    const auto* found = std::ranges::find(kPrecisionNames, name);
    variable.reset();
    if (found != std::end(kPrecisionNames)) {
      variable = static_cast<Precision>(found - kPrecisionNames);
    }
    if (variable || name == "auto" || name.empty()) return std::nullopt;
    return "auto, fp32, tf32 or bf16";
  };
  const auto get = [&variable] { return std::string(variable ? name_of(*variable) : "auto"); };
  return {"NAME", set, get};
}

// As the log spells it: "forward:62".
std::optional<std::string> parse_engine(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string direction = to_lower(trim(text.substr(0, colon)));
  const std::optional<unsigned> number = parse_number<unsigned>(trim(text.substr(colon + 1)));
  if (!number || std::ranges::count(kEngineDirections, direction) == 0) return std::nullopt;
  return fmt::format("{}:{}", direction, *number);
}

Binding engines(std::vector<std::string>& variable) {
  const auto set = [&variable](std::string_view text) -> std::optional<std::string> {
    variable.clear();
    for (const std::string& item : split_list(text)) {
      const std::optional<std::string> engine = parse_engine(item);
      if (!engine) return "a list of engines, as in forward:62,input_grad:57,weight_grad:10";
      variable.push_back(*engine);
    }
    return std::nullopt;
  };
  const auto get = [&variable] {
    return variable.empty() ? std::nullopt : std::optional(join(variable, ","));
  };
  return {"LIST", set, get};
}

Binding level_range(std::optional<LevelRange>& variable) {
  const auto set = [&variable](std::string_view text) -> std::optional<std::string> {
    variable = parse_level_range(text);
    if (variable || text.empty() || to_lower(text) == "none") return std::nullopt;
    return "a lower and a higher level from 0 to 65535, as in 0,4095";
  };
  const auto get = [&variable] {
    return variable ? std::optional(to_string(*variable)) : std::nullopt;
  };
  return {"LOW,HIGH", set, get};
}

// The upper bound catches those who count levels to 255.
Binding channel_values(std::optional<ChannelValues>& variable, double lowest) {
  const auto set = [&variable, lowest](std::string_view text) -> std::optional<std::string> {
    constexpr double kHighest = 10;
    variable = parse_channel_values(text);
    if (text.empty() || to_lower(text) == "none") return std::nullopt;
    const auto is_in_bounds = [&](double value) { return value >= lowest && value <= kHighest; };
    if (variable && std::ranges::all_of(*variable, is_in_bounds)) return std::nullopt;
    return fmt::format("one number or three, from {} to {}, on a scale where white is 1", lowest,
                       kHighest);
  };
  const auto get = [&variable] {
    return variable ? std::optional(to_string(*variable)) : std::nullopt;
  };
  return {"R,G,B", set, get};
}

}  // namespace

Binding image_size(std::optional<ImageSize>& variable) {
  const auto set = [&variable](std::string_view text) -> std::optional<std::string> {
    variable = parse_image_size(text);
    if (variable || text.empty() || to_lower(text) == "none") return std::nullopt;
    return fmt::format(
        "a whole number, at least 1 and at most {}, or a height and a width, as in 96x128",
        kLongestImageSide);
  };
  const auto get = [&variable] {
    return variable ? std::optional(to_string(*variable)) : std::nullopt;
  };
  return {"N|HxW", set, get};
}

FlagGroup data_flags(CommonOptions& options) {
  DatasetOptions& dataset = options.dataset;
  return {"Data",
          {{"dataset_dir", path(dataset.directory),
            "The folder of TFRecords, class folders, idx files or lists, or one such list. A "
            "detector also takes Pascal VOC, COCO and YOLO."},
           {"dataset_name", text(dataset.name),
            "One of Slim's sets, which fixes the class count: imagenet, flowers, cifar10, mnist or "
            "visualwakewords. Any other name chooses <name>_<split>_*.tfrecord. Unset: the layout "
            "is detected."},
           {"dataset_split_name", text(dataset.split),
            dataset.split.empty() ? "Which split to read, or a pattern for TFRecord files. Unset: "
                                    "test, or else validation."
                                  : "Which split to read, or a pattern for TFRecord files."},
           {"validation_fraction", number(dataset.validation_fraction, kZeroToBelowOne),
            "The share of each class of train to hold out as the split validation. Unset: 0.1 of "
            "DIR/<class>/ or of a list with no splits, and otherwise none."},
           {"labels_offset", number(dataset.labels_offset, kLabelOffsets),
            "Subtracted from each label and from the class count."},
           {"image_key", text(dataset.image_key, "KEY"),
            "The TFRecords' key or the list's column that has the picture. Unset: image/encoded, "
            "or else image; in a list, it is detected. In a WebDataset, it is an extension."},
           {"label_key", text(dataset.label_key, "KEY"),
            "The TFRecords' key or the list's column that has the label. Unset: image/class/label, "
            "or else label; in a list, it is detected. a,b,c names columns of 0 and 1, and "
            "folder:2 takes the classes from the second level of folders. In a WebDataset, it is "
            "an extension or a JSON key."},
           multi_label_flag(dataset),
           {"label_map_path", path(dataset.label_map_path),
            "A detector's classes and their ids, as a .pbtxt file. Unset: the one beside the "
            "TFRecords, or else the dataset's own names."},
           {"train_records", text(dataset.train_records, "A,B"),
            "Patterns for a detector's TFRecords to train on, from --dataset_dir. Unset: by their "
            "names."},
           {"eval_records", text(dataset.eval_records, "A,B"),
            "Likewise, those to score. They are the split test if they are named so, and else "
            "validation."},
           exif_rotation_flag(options),
           {"max_bad_examples", number(dataset.max_bad_examples, kZeroOrMore),
            "How many distinct bad examples to put up with. Unset: 1% of the split to train, and "
            "none to evaluate or to inspect."},
           batch_size_flag(options)}};
}

FlagGroup model_flags(CommonOptions& options, const std::string& size_flag) {
  PreprocessingChanges& changes = options.preprocessing_changes;
  return {
      "Model",
      {{"model_name", choice(options.model_name, names_of(all_models())),
        join(names_of(all_models()), ", ") + ". Unset: the checkpoint's, or else inception_v3."},
       {"model_file", path_or_url(options.model_file),
        "A YAML file that describes a network of your own, in place of --model_name. Unset: the "
        "copy beside the checkpoint, or else none."},
       per_job({"pipeline_config_path", path_or_url(options.pipeline_config_path),
                "An SSD's config for TensorFlow's Object Detection API, in place of --model_name. "
                "It also stands for the flags of the data and of training that are not given. "
                "Unset: the copy beside the checkpoint, or else none."}),
       {"preprocessing_name", choice(options.preprocessing_name, names_of(all_preprocessings())),
        join(names_of(all_preprocessings()), ", ") +
            ". Unset: the checkpoint's, or else the model's."},
       {size_flag, image_size(options.image_size),
        "The side of the input in pixels, or its height and width, as in 96x128. Unset: the "
        "checkpoint's, or else the model's."},
       {"interpolation", choice(changes.interpolation, interpolation_names()),
        "How pictures are resized: Pillow's bilinear, bicubic, lanczos, hamming, box or nearest, "
        "or tensorflow. Unset: the checkpoint's, or else the preprocessing's."},
       {"crop", boolean(changes.crop),
        "False resizes the whole picture to the input, to train and to evaluate. Unset: the "
        "checkpoint's, or else true."},
       {"crop_mode", choice(changes.crop_mode, names_of(all_crop_modes())),
        "How evaluation resizes before it takes the centre, as in timm: center covers the input, "
        "squash stretches to it, and border fits inside it. center_floor and squash_floor round "
        "as transformers does. Unset: the checkpoint's, or else the preprocessing's framing."},
       {"crop_fraction",
        number(changes.crop_fraction, {.low = kMinCropFraction, .high = kMaxCropFraction}),
        "The share of the resized side that evaluation keeps: timm's crop_pct. Unset: the "
        "checkpoint's, or else the preprocessing's."},
       {"image_mean", channel_values(changes.mean, -10),
        "Subtracted from each pixel, where white is 1. Unset: the checkpoint's, or else the "
        "preprocessing's."},
       {"image_std", channel_values(changes.deviation, kMinDeviation),
        "What each pixel is then divided by. Unset: the checkpoint's, or else the "
        "preprocessing's."},
       {"level_range", level_range(options.levels.range),
        "The levels of 16-bit pictures that become 0 to 255. Unset: the run's, which a new run "
        "finds in its training split, or else 0,65535."},
       {"composite_alpha", boolean(options.levels.composite_alpha),
        "True lays transparent pictures on mid-gray, and false drops their alpha, as is always "
        "done in TFRecords. Unset: the run's, or else true."},
       {"use_grayscale", boolean(options.use_grayscale), "Feeds the model one channel."}}};
}

Flag batch_size_flag(CommonOptions& options) {
  return {"batch_size", number(options.batch_size, kBatchSizes),
          "The examples that each clone takes at a time."};
}

std::optional<bool> parse_quantize(std::string_view text) {
  const std::string word = to_lower(trim(text));
  if (word == "int8" || word == "none") return word == "int8";
  return parse_boolean(word);
}

Flag quantize_flag(CommonOptions& options) {
  // As any other boolean's value, none would leave it unset.
  Binding binding = boolean(options.quantize);
  binding.set = [set = binding.set](std::string_view text) {
    const std::optional<bool> int8 = parse_quantize(text);
    if (!int8) return set(text);
    return set(*int8 ? "true" : "false");
  };
  return {"quantize", binding,
          "Rounds as the int8 export does, with the ranges that --quantize_delay has learned. "
          "Unset: if the checkpoint has them."};
}

Flag multi_label_flag(DatasetOptions& options) {
  return {"multi_label", boolean(options.multi_label),
          "Whether a picture may have any number of classes, so that a list's cell such as `clear "
          "forest` is two tags and not one name. Unset: as the labels show."};
}

Flag exif_rotation_flag(CommonOptions& options) {
  return {"exif_rotation", boolean(options.dataset.exif_rotation),
          "Turns pictures upright, as their EXIF data says. Unset: loose files, but not those in "
          "TFRecords, which Slim takes as they are stored."};
}

Flag preprocessing_threads_flag(CommonOptions& options) {
  return per_job(
      {"num_preprocessing_threads", number(options.preprocessing_threads, kThreadCounts),
       "The threads that read and decode pictures. Unset: one for each core, and more if "
       "storage keeps them waiting."});
}

Flag stall_timeout_flag(double& seconds) {
  return per_job({"stall_timeout_secs", number(seconds, kAboveZero),
                  "Exits with status 4 once nothing has made progress for so long."});
}

Flag excluded_engines_flag(std::vector<std::string>& excluded) {
  return {"exclude_cudnn_engines", engines(excluded),
          "cuDNN's engines that no convolution may use, as in forward:62,weight_grad:10. "
          "--log_device_placement names those in use."};
}

FlagGroup device_flags(CommonOptions& options) {
  return {
      "Devices",
      {{"clone_on_cpu", boolean(options.devices.clone_on_cpu),
        "True runs on the CPU, and false on GPUs. Unset: GPUs, though one clone falls back to "
        "the CPU, with a warning."},
       {"precision", precision(options.devices.precision),
        "fp32, tf32 or bf16. auto is bf16 on Ampere and later GPUs, on Zen 4 and later "
        "processors and on those with AMX, and fp32 elsewhere. A resumed run keeps its own. "
        "Weights and checkpoints are always fp32."},
       {"deterministic", boolean(options.devices.deterministic),
        "Makes runs on GPUs repeat and resume bit for bit, as those on the CPU always do. No "
        "plan is then chosen by timing."},
       {"cuda_graphs", boolean(options.devices.cuda_graphs),
        "Replays a GPU's step as a CUDA graph. False launches each kernel on its own."},
       {"cuda_streams", boolean(options.devices.cuda_streams),
        "Runs a GPU's independent kernels side by side, which takes some more memory. False runs "
        "them one after another."},
       excluded_engines_flag(options.devices.excluded_engines),
       per_job(
           {"log_device_placement", boolean(options.devices.log_placement),
            "Logs each op with its device and library, and each convolution's engine in cuDNN."}),
       stall_timeout_flag(options.devices.stall_timeout_secs),
       {"num_threads", number(options.devices.threads, kThreadCounts),
        "The threads that compute, for all clones together. Unset: one for each core."},
       preprocessing_threads_flag(options)}};
}

FlagGroup idle_slim_flags() { return {"Accepted from Slim's scripts", {master_flag()}}; }

}  // namespace tic
