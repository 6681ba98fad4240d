#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/image_size.h"
#include "data/pipeline/bottleneck.h"
#include "runtime/precision.h"

// What a benchmark finds, as plain numbers. The verdict and the reports read nothing else.
namespace tic {

// Percentiles of repeated measurements, which a few outliers do not move.
struct Spread {
  double median = 0;
  double low = 0;   // The 10th percentile.
  double high = 0;  // The 90th.
  int count = 0;
};

// Of one or more values. Percentiles are interpolated.
Spread spread_of(std::vector<double> values);

// What was timed.
struct Subject {
  std::string model_name;
  ImageSize image_size;
  int classes = 0;
  int batch_size = 0;  // Of one clone.
  int clones = 1;
  int devices_per_clone = 1;
  std::string device;  // The first clone's.
  bool on_cpu = true;
  Precision precision = Precision::kFloat32;
  bool is_as_published = true;  // At the model's own size, in colour, with every layer trained.

  int64_t total_batch() const { return int64_t{batch_size} * clones; }
};

// Of the first clone's step.
struct StepWork {
  int64_t multiply_adds = 0;  // Forward and backward, as direct convolutions and products.
  int64_t kernels = 0;
  size_t bytes_moved = 0;
  int64_t convolutions_without_tensor_cores = 0;  // Of cuDNN's. Each direction counts.
  size_t convolution_output_bytes = 0;
  size_t memory_bytes = 0;  // On the device: variables, values and the kernels' scratch memory.

  // A measure of fusion that does not depend on the model's size.
  double passes() const { return static_cast<double>(bytes_moved) / convolution_output_bytes; }
};

// Arithmetic and memory traffic, in a second.
struct Rates {
  double flops = 0;  // Two for a multiply-add.
  double bytes = 0;
};

// The input, with no training going on.
struct InputAlone {
  double images_per_sec = 0;
  // While it filled its cache of decoded pictures, if it has one. The other figures come after.
  std::optional<double> filling_images_per_sec;
  InputTimes times;
  InputResources resources;
};

// The step on a dataset, beside the step on a synthetic batch.
struct RealData {
  InputAlone input;
  double images_per_sec = 0;
  Spread time_ratio;         // Of each trial, over the synthetic trial before it.
  double waiting_share = 0;  // Of the steps' time.
};

struct ScalingRow {
  int clones = 0;
  Spread step_secs;
};

struct Measurements {
  Subject subject;
  StepWork work;
  Spread step_secs;  // On a synthetic batch.
  double first_step_secs = 0;
  double first_loss = 0;
  size_t peak_memory_bytes = 0;
  std::optional<size_t> gpu_memory_bytes;  // Taken on the first clone's GPU.
  // Of the time that our threads were ready to run, the share in which they had no core.
  std::optional<double> core_waiting_share;
  std::optional<Rates> ceilings;  // Of all the clones' devices together.
  std::optional<RealData> real_data;
  // Of a split network's devices, with a whole clone on each instead. Zero if that does not fit.
  std::optional<double> plain_clones_images_per_sec;
  // By rising count of clones, ending with the subject's. Empty if only that was timed.
  std::vector<ScalingRow> scaling;

  double images_per_sec() const { return subject.total_batch() / step_secs.median; }
  Rates reached() const;  // By all clones together.

  // These two need the ceilings.
  double arithmetic_share() const { return reached().flops / ceilings->flops; }
  double memory_share() const { return reached().bytes / ceilings->bytes; }

  double images_per_sec(const ScalingRow& row) const;
  double speed_up(const ScalingRow& row) const;  // Over the first row.
  // The speed-up over the ideal one, which is 1 for clones that share the CPU.
  double efficiency(const ScalingRow& row) const;
};

}  // namespace tic
