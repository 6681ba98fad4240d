#include "tools/benchmark/benchmark.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/gpu_plugin.h"
#include "base/log.h"
#include "base/process/machine.h"
#include "base/process/watchdog.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "run/plan/choices.h"
#include "run/plan/run_length.h"
#include "run/plan/weight_source.h"
#include "tools/benchmark/benchmark_report.h"
#include "tools/benchmark/ceilings.h"
#include "tools/benchmark/real_data.h"
#include "tools/benchmark/step_timer.h"
#include "tools/benchmark/step_work.h"
#include "training/training_input.h"

namespace tic {
namespace {

constexpr int kMinTimedSteps = 5;
constexpr double kTimedSecs = 5;
constexpr int kMaxProfiledSteps = 9;

// What the flags ask to be timed.
struct Setup {
  BenchmarkOptions options;          // With their choices made, and the most clones.
  std::unique_ptr<Dataset> dataset;  // Null without --dataset_dir.
  std::vector<ModelVariable> variables;
  StepSettings step;

  const CommonOptions& common() const { return options.train.common; }
  Length length() const { return {options.timed_steps, kMinTimedSteps, kTimedSecs}; }
};

Setup set_up(BenchmarkOptions options) {
  TrainOptions& train = options.train;
  train.common.devices.clones = options.clone_counts.back();
  const WeightSource weight_source = open_weight_source(train, /*resumed=*/std::nullopt);
  train.common = with_choices_made(train.common, "train_image_size");
  divide_global_batch(train);
  train.step.micro_batches = 1;  // All micro-batches cost the same.
  if (train.cache_features) {
    fail_usage(
        "benchmark times whole steps, and --cache_features trains only the heads. Give "
        "--cache_features=false");
  }
  make_optimizer(train.optimizer);  // Fails before the slow reading of the data.

  const bool has_data = !train.common.dataset.directory.empty();
  std::unique_ptr<Dataset> dataset =
      has_data ? open_training_dataset(train.common, weight_source) : nullptr;
  const DatasetInfo data =
      has_data ? dataset->info() : stand_in_dataset(stand_in_classes(train.common));
  StepSettings step = plan_step(train, data);
  std::vector<ModelVariable> variables = variables_of(step.spec);
  return {std::move(options), std::move(dataset), std::move(variables), std::move(step)};
}

Subject subject_of(const Setup& setup, const Target& target, bool on_cpu) {
  const ModelSpec& spec = setup.step.spec;
  return {.model_name = setup.common().model_name,
          .image_size = spec.image_size,
          .classes = spec.classes.front(),
          .batch_size = spec.batch_size,
          .clones = setup.common().devices.clones,
          .devices_per_clone = setup.step.placement.devices,
          .device = target.description(),
          .on_cpu = on_cpu,
          .precision = target.precision(),
          .is_as_published = spec.image_size == spec.model->default_image_size && !spec.grayscale &&
                             setup.options.train.trainable_scopes.empty()};
}

Subject subject_of(const Setup& setup, Device& device) {
  device.make_current();
  return subject_of(setup, device, device.free_memory().is_ram);
}

// Speed does not depend on the weights, so they are random even where a checkpoint is named.
StepTimer start_training(const Setup& setup, Trainer& trainer, int clones) {
  const TrainOptions& train = setup.options.train;
  trainer.load(start_afresh(setup.variables, trainer.stored_types(), {}, train.seed).tensors);
  return {trainer, setup.step, clones, train.schedule.learning_rate};
}

void time_steps(const Setup& setup, StepTimer& timer, const Stopwatch& since_start,
                Measurements& measured) {
  std::optional<StepInput> input;
  if (setup.dataset) {
    input.emplace(
        open_training_input(setup.options.train, *setup.dataset, {}, Cluster(), &timer.trainer()),
        measured.subject);
    timer.start_step(input->next());
    timer.finish_steps();
  } else {
    timer.synthetic_step();
  }
  measured.first_step_secs = since_start.seconds();
  measured.first_loss = timer.last_loss();

  log_info("Timing {} with {}{}", measured.subject.model_name, count_of(timer.clones(), "clone"),
           input ? ", and its input" : "");
  timer.synthetic_step();  // Libraries and caches are still settling in the second step.
  if (input) {
    measured.real_data = time_real_data(timer, *input, setup.options.timed_steps);
  } else {
    timer.time_synthetic_steps(setup.length());
  }
  measured.step_secs = spread_of(timer.step_secs());
  measured.core_waiting_share = timer.core_times_in_steps().waiting_share();
  measured.peak_memory_bytes = peak_memory_bytes();
  if (!std::isfinite(timer.last_loss())) {
    log_warning(
        "The loss became {}, and a device may be quicker on such values. Lower --learning_rate",
        timer.last_loss());
  }
}

size_t free_bytes_of(Device& device) {
  device.make_current();
  return device.free_memory().bytes;
}

// Runs first, so that no other run adds to the time to the first step or to the peak memory, and so
// that asking for too many clones fails at once.
BenchmarkReport measure_max_clones(const Setup& setup, const Stopwatch& since_start) {
  std::vector<CloneSite> sites = open_devices(setup.common().devices);
  Device& first_device = *sites.front().device;
  BenchmarkReport report{.measured = {.subject = subject_of(setup, first_device)}};
  Measurements& measured = report.measured;
  const size_t free_before = free_bytes_of(first_device);

  Trainer trainer(setup.step, std::move(sites));
  log_placement(setup.common().devices, [&] { return trainer.placement(); });
  StepTimer timer = start_training(setup, trainer, measured.subject.clones);
  time_steps(setup, timer, since_start, measured);

  measured.work = count_step_work(setup.step, measured.subject, first_device);
  if (!measured.subject.on_cpu) {
    measured.gpu_memory_bytes = free_before - std::min(free_before, free_bytes_of(first_device));
  }
  if (setup.options.profile) {
    log_info("Timing each kernel");
    report.profile =
        timer.profile_synthetic_steps(std::min(measured.step_secs.count, kMaxProfiledSteps));
  }
  return report;
}

// Of the kind that the subject ran on, so that no warning about the choice is repeated.
DeviceOptions devices_like(const Subject& subject, const Setup& setup, int clones,
                           int devices_per_clone = 1) {
  DeviceOptions devices = setup.common().devices;
  devices.clones = clones;
  devices.devices_per_clone = devices_per_clone;
  devices.clone_on_cpu = subject.on_cpu;
  return devices;
}

Rates ceilings_of_all_devices(const Setup& setup, const Subject& subject) {
  log_info("Measuring the ceilings");
  const Rates one = measure_ceilings(*open_device(devices_like(subject, setup, 1)));
  const int devices = subject.on_cpu ? 1 : subject.clones * subject.devices_per_clone;
  return {.flops = devices * one.flops, .bytes = devices * one.bytes};
}

ScalingRow time_other_clones(const Setup& setup, const StepSettings& step, const Subject& subject,
                             int clones) {
  log_info("Timing {} with {}", subject.model_name, count_of(clones, "clone"));
  Trainer trainer(step, open_devices(devices_like(subject, setup, clones, step.placement.devices)));
  StepTimer timer = start_training(setup, trainer, clones);
  timer.synthetic_step();
  timer.synthetic_step();
  return {clones, spread_of(timer.time_synthetic_steps(setup.length()))};
}

double speed_of_plain_clones(const Setup& setup, const Measurements& measured) {
  const Subject& subject = measured.subject;
  StepSettings whole = setup.step;
  whole.placement = {};
  try {
    return measured.images_per_sec(
        time_other_clones(setup, whole, subject, subject.clones * subject.devices_per_clone));
  } catch (const DoesNotFit&) {
    return 0;
  }
}

std::vector<ScalingRow> measure_scaling(const Setup& setup, const Measurements& measured) {
  std::vector<ScalingRow> rows;
  rows.reserve(setup.options.clone_counts.size());
  for (const int clones : setup.options.clone_counts) {
    rows.push_back(clones == measured.subject.clones
                       ? ScalingRow{clones, measured.step_secs}
                       : time_other_clones(setup, setup.step, measured.subject, clones));
  }
  return rows;
}

StepPlan plan_for_own_device(const Setup& setup) {
  DeviceOptions one_device = setup.common().devices;
  one_device.clones = 1;
  one_device.devices_per_clone = 1;
  const std::unique_ptr<Device> device = open_device(one_device);
  const Subject subject = subject_of(setup, *device);
  return {subject, count_step_work(setup.step, subject, *device), free_bytes_of(*device)};
}

StepPlan plan_for_named_gpu(const Setup& setup, const std::string& name) {
  const DeviceOptions& devices = setup.common().devices;
  const auto [target, memory_bytes] =
      open_gpu_platform_for_planning().find_offline_gpu(name, gpu_options(devices));
  const Subject subject = subject_of(setup, *target, /*on_cpu=*/false);
  return {subject, count_step_work(setup.step, subject, *target), memory_bytes};
}

void print_plan(const Setup& setup, const std::string& gpu_name) {
  const StepPlan plan =
      gpu_name.empty() ? plan_for_own_device(setup) : plan_for_named_gpu(setup, gpu_name);
  print_result(setup.options.json ? as_json(plan) : as_text(plan));
}

}  // namespace

void benchmark(BenchmarkOptions options) {
  const Stopwatch since_start;
  const Watchdog watchdog(options.train.common.devices.stall_timeout_secs);
  if (options.plan_only && options.profile) {
    fail_usage("--profile times kernels, and --plan_only runs none. Leave one of them out");
  }
  const Setup setup = set_up(std::move(options));
  if (setup.options.plan_only) return print_plan(setup, *setup.options.plan_only);

  BenchmarkReport report = measure_max_clones(setup, since_start);
  Measurements& measured = report.measured;
  if (setup.options.ceilings) measured.ceilings = ceilings_of_all_devices(setup, measured.subject);
  if (setup.options.clone_counts.size() > 1) measured.scaling = measure_scaling(setup, measured);
  if (setup.step.placement.devices > 1) {
    measured.plain_clones_images_per_sec = speed_of_plain_clones(setup, measured);
  }
  print_result(setup.options.json ? as_json(report) : as_text(report));
}

}  // namespace tic
