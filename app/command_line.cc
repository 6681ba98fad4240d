#include "app/command_line.h"

#include <algorithm>

#include "app/arguments.h"
#include "app/command_flags.h"
#include "app/eval_arguments.h"
#include "app/help.h"
#include "app/inherited.h"
#include "app/pasted_marks.h"
#include "app/restart.h"
#include "app/worker_flags.h"
#include "base/log.h"
#include "base/named.h"
#include "commands/benchmark.h"
#include "commands/doctor.h"
#include "commands/eval.h"
#include "commands/gpu_links.h"
#include "commands/inspect.h"
#include "commands/predict.h"
#include "commands/train.h"
#include "commands/worker_checks.h"

namespace tic {
namespace {

constexpr std::string_view kTrainIntroduction =
    R"(Trains an image classifier, with TF-Slim's flags, datasets and checkpoints.

Usage: train_image_classifier [COMMAND] --flag=value ...

Commands:
  train      Trains, resumes or fine-tunes. The default, and what this page is about.
  eval       Scores a checkpoint. See: train_image_classifier eval --help
  predict    Classifies pictures.
  benchmark  Times a model and its input, and says whether that speed is normal.
  inspect    Lists the models, or describes a model, a checkpoint or a dataset.
  doctor     Lists and tests the devices and their links.

Examples:
  # A folder of photos, with a subfolder for each class
  train_image_classifier --recipe=finetune --dataset_dir=photos

  # Slim's ImageNet shards, on four GPUs
  train_image_classifier --dataset_name=imagenet --dataset_dir=imagenet --train_dir=runs/inception \
      --model_name=inception_v3 --num_clones=4

  # Only the logits, from a checkpoint
  train_image_classifier --dataset_dir=photos --checkpoint_path=mobilenet_v1_1.0_224.tgz \
      --trainable_scopes=MobilenetV1/Logits --max_number_of_steps=500
)";

constexpr std::string_view kEvalIntroduction =
    R"(Scores a checkpoint on every example of a split.

Usage: train_image_classifier eval --checkpoint_path=PATH --flag=value ...

Examples:
  # One of this program's runs
  train_image_classifier eval --checkpoint_path=runs/mobilenet_v1_025-1

  # One of Slim's checkpoints
  train_image_classifier eval --checkpoint_path=mobilenet_v2_1.0_224.ckpt --model_name=mobilenet_v2 \
      --dataset_name=imagenet --dataset_dir=imagenet --json
)";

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

constexpr std::string_view kBenchmarkIntroduction =
    R"(Times the training step, and says whether that speed is normal for the device. It also takes
every flag of train, needs no data, and writes nothing to --train_dir.

Usage: train_image_classifier benchmark --flag=value ...

Examples:
  # A model on a synthetic batch, and where its time goes
  train_image_classifier benchmark --model_name=mobilenet_v2 --profile

  # Why is this run slow? Also times its input
  train_image_classifier benchmark --flagfile=runs/inception/flags.txt

  # What more GPUs gain
  train_image_classifier benchmark --model_name=resnet50 --num_clones=1,2,4
)";

constexpr std::string_view kInspectIntroduction =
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

constexpr std::string_view kDoctorIntroduction =
    R"(Lists the CPU, the driver, the GPUs and the libraries, checks every op on each device and the
links between GPUs, and gives a cure for each problem. Paste its output into a bug report.

Usage: train_image_classifier doctor --flag=value ...

Examples:
  # Also ten minutes of full load, which exposes a weak power supply
  train_image_classifier doctor --burn_in_secs=600
)";

// Prints the help instead, if that is what the arguments ask for.
bool answered_with_help(const Arguments& arguments, std::string_view introduction, Flags flags) {
  const auto asks_for_help = [](const Argument& argument) {
    const std::string& word = argument.text;
    return word == "--help" || word == "-h" || word == "--helpfull" || word == "--helpshort";
  };
  const bool starts_with_help = !arguments.empty() && arguments.front().text == "help";
  if (!starts_with_help && std::ranges::none_of(arguments, asks_for_help)) return false;
  flags.insert(flags.begin(), flag_file_flags());
  flags.push_back(logging_flags());
  print_result(help_text(introduction, flags));
  return true;
}

void run_train(const Arguments& arguments) {
  TrainOptions options;
  const Flags flags = train_flags(options);
  if (answered_with_help(arguments, kTrainIntroduction, flags)) return;
  const Settings given = parse_arguments(arguments, flags);
  refuse_master("train", given);
  apply_settings(given, flags);
  try {
    Cluster::run(options.common.devices.stall_timeout_secs, [&](const Cluster& cluster) {
      train(options, cluster,
            [&](TrainOptions chosen) { return write_flag_file(flags, train_flags(chosen)); });
    });
  } catch (const RestartNeeded&) {
    restart("train", given);
  }
}

void run_benchmark(const Arguments& arguments) {
  BenchmarkOptions options;
  const Flags flags = benchmark_flags(options);
  if (answered_with_help(arguments, kBenchmarkIntroduction, {flags.front()})) return;
  const Settings given = parse_arguments(arguments, flags);
  apply_settings(given, flags);
  refuse_master("train", given);
  refuse_many_workers("benchmark", find_launch());
  check_replicas(options.train.replicas, Launch());
  try {
    benchmark(options);
  } catch (const RestartNeeded&) {
    restart("benchmark", given);
  }
}

// Adds the flags.txt beside the checkpoint, which gives way to the command line.
template <typename Options>
void apply_with_inherited(const Settings& given, const Flags& flags, const Options& options,
                          const Cluster& cluster = Cluster()) {
  apply_settings(given, flags);
  const bool inherits = cluster.is_chief() && !options.checkpoint_path.empty();
  apply_settings(chiefs_settings(cluster, inherits ? inherited_settings(options) : Settings()),
                 flags);
  apply_settings(given, flags);
}

void run_eval(const Arguments& arguments) {
  EvalOptions options;
  const Flags flags = eval_flags(options);
  if (answered_with_help(arguments, kEvalIntroduction, flags)) return;
  const Settings given = parse_eval_arguments(arguments, flags);
  refuse_master("eval", given);
  apply_settings(given, flags);
  Cluster::run(options.common.devices.stall_timeout_secs, [&](const Cluster& cluster) {
    apply_with_inherited(given, flags, options, cluster);
    check_same_flags(cluster, write_flag_file(flags, flags));
    eval(options, cluster);
  });
}

void run_predict(const Arguments& arguments) {
  PredictOptions options;
  const Flags flags = predict_flags(options);
  if (answered_with_help(arguments, kPredictIntroduction, flags)) return;
  refuse_many_workers("predict", find_launch());
  const auto [given, inputs] = parse_with_operands(arguments, flags);
  apply_with_inherited(given, flags, options);
  options.inputs = inputs;
  predict(options);
}

void run_inspect(const Arguments& arguments) {
  InspectOptions options;
  const Flags flags = inspect_flags(options);
  if (answered_with_help(arguments, kInspectIntroduction, flags)) return;
  apply_settings(parse_arguments(arguments, flags), flags);
  inspect(options);
}

void run_doctor(const Arguments& arguments) {
  DoctorOptions options;
  const Flags flags = doctor_flags(options);
  if (answered_with_help(arguments, kDoctorIntroduction, flags)) return;
  apply_settings(parse_arguments(arguments, flags), flags);
  doctor(options);
}

struct Command {
  std::string_view name;
  void (*run)(const Arguments&);
};

// The first is the default. A link to the program under one of these names runs that command.
constexpr Command kCommands[] = {
    {"train", run_train},     {"eval", run_eval},           {"eval_image_classifier", run_eval},
    {"predict", run_predict}, {"benchmark", run_benchmark}, {"inspect", run_inspect},
    {"doctor", run_doctor}};

const Command* find_command(std::string_view name) {
  const auto* found = std::ranges::find(kCommands, name, &Command::name);
  return found != std::end(kCommands) ? found : nullptr;
}

}  // namespace

void run_command_line(const std::vector<std::string>& words) {
  auto word = words.begin();
  const Command* command = find_command(fs::path(*word++).filename().string());
  if (word != words.end() && *word == "--version") {
    return print_result("train_image_classifier " TIC_VERSION "\n");
  }
  if (word != words.end() && *word != "help" && !word->starts_with('-')) {
    command = find_command(*word);
    if (command == nullptr) {
      refuse_pasted_marks(*word, "");
      fail_usage("\"{}\" is not a command. Choose from: {}", *word,
                 join(names_of(kCommands), ", "));
    }
    ++word;
  }

  Arguments arguments;
  for (; word != words.end(); ++word) arguments.push_back({*word});
  (command != nullptr ? command : kCommands)->run(arguments);
}

}  // namespace tic
