#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/devices.h"
#include "base/image_size.h"
#include "data/datasets/folds.h"
#include "data/datasets/open_dataset.h"
#include "data/image/augmentation.h"
#include "data/image/preprocessing.h"
#include "models/initialization.h"
#include "run/options/worker_flags.h"
#include "step/restore.h"
#include "step/schedule.h"
#include "step/step_settings.h"

// Each field is a flag, and starts at the flag's default. What is unset or empty is left out, or
// chosen by the command.
namespace tic {

struct CommonOptions {
  DatasetOptions dataset;
  std::string model_name;
  std::string model_file;
  std::string pipeline_config_path;
  std::shared_ptr<const Model> file_model;  // Not a flag: set once either of those is read.
  std::string preprocessing_name;
  PreprocessingChanges preprocessing_changes;
  std::shared_ptr<const Preprocessing> changed_preprocessing;  // Not a flag: set if there are any.
  std::optional<ImageSize> image_size;
  bool use_grayscale = false;
  std::optional<bool> quantize;  // Whether inference rounds with the checkpoint's ranges.
  LevelOptions levels;
  int batch_size = 32;
  std::optional<int> preprocessing_threads;
  bool adds_preprocessing_threads = false;  // Not a flag: set once their number was left open.
  DeviceOptions devices;

  // What all clones take at a time.
  int64_t total_batch() const { return int64_t{batch_size} * devices.clones * devices.workers; }
};

struct ValidationOptions {
  std::optional<int64_t> every_n_steps;
  std::optional<double> every_n_epochs;
  std::string split;
  std::optional<int> patience;
};

struct TrainOptions {
  CommonOptions common{.dataset = {.split = "train"}};
  std::string train_dir;
  std::optional<int64_t> max_number_of_steps;
  std::optional<double> num_epochs;
  std::optional<int64_t> min_number_of_steps;
  std::optional<int64_t> global_batch_size;
  std::optional<double> max_train_secs;
  int64_t log_every_n_steps = 10;
  double save_interval_secs = 600;
  int64_t save_interval_steps = 0;
  int max_to_keep = 5;
  double save_summaries_secs = 600;
  int64_t seed = 0;
  std::optional<int64_t> input_cache_mb;
  Augmentation augmentation;
  int repeated_augmentation = 1;
  bool balanced_sampling = false;
  bool shuffle = true;
  InitializationOptions initialization;
  StepOptions step;
  OptimizerOptions optimizer;
  ScheduleOptions schedule;
  TaskOptions task;
  std::string trainable_scopes;
  bool cache_features = false;
  std::string placement;
  FineTuningOptions fine_tuning;
  ReplicaOptions replicas;
  ValidationOptions validation;
  std::optional<Fold> fold;  // Not a flag: the examples that cross_validate holds out of this run.

  // The examples of one update.
  int64_t global_batch() const { return common.total_batch() * step.micro_batches; }
};

struct BenchmarkOptions {
  TrainOptions train;
  std::vector<int> clone_counts = {1};  // Rising. They stand in for the one count in `train`.
  std::optional<int> timed_steps;
  bool ceilings = true;
  bool profile = false;
  std::optional<std::string> plan_only;  // A GPU's name, or empty for the device at hand.
  bool json = false;
};

struct EvalOptions {
  CommonOptions common{.batch_size = 100, .devices = {.precision = Precision::kFloat32}};
  std::string checkpoint_path;
  std::string labels_file;
  std::string eval_dir;
  std::optional<int64_t> max_num_batches;
  bool follow = false;
  double follow_timeout_secs = 3600;
  std::optional<double> moving_average_decay;
  bool json = false;
};

struct PredictOptions {
  CommonOptions common{.devices = {.precision = Precision::kFloat32}};
  std::vector<std::string> inputs;  // Not a flag: files, folders, and "-" for standard input.
  std::string checkpoint_path;
  std::string labels_file;
  std::optional<double> moving_average_decay;
  PredictionFormat format;
  std::string draw_dir;
};

struct InspectOptions {
  CommonOptions common{.dataset = {.split = "train"}, .model_name = ""};
  std::string checkpoint_path;
  std::optional<int> num_classes;
  std::string preview_file;
  OptimizerOptions optimizer;
  bool json = false;
};

struct DoctorOptions {
  bool quick = false;
  std::string model_name;
  int batch_size = 32;
  std::optional<ImageSize> image_size;
  std::vector<std::string> excluded_engines;
  bool cuda_streams = true;
  double burn_in_secs = 0;
  std::optional<bool> clone_on_cpu;
  double stall_timeout_secs = 60;
  bool json = false;
};

}  // namespace tic
