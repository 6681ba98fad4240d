#include "tools/doctor/gradient_check.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "backends/cpu/cpu_device.h"
#include "base/random.h"
#include "distributed/thread_communicator.h"
#include "graph/passes/prune.h"
#include "step/restore.h"
#include "step/step_graphs.h"
#include "step/trainer.h"
#include "tools/benchmark/synthetic_batch.h"

namespace tic {
namespace {

// A value that rounds to the other side of a ReLU changes its whole gradient, so gradients differ
// by about the square root of the rounding. Zeros, a factor of two and another batch are off by 1.
constexpr Tolerances kFloat32Tolerances{.loss = 1e-4, .gradient = 0.05};
constexpr Tolerances kBfloat16Tolerances{.loss = 0.01, .gradient = 0.6};

// Some gradients cancel to nothing, as that of a shift does before the next batch norm. Their
// errors are measured against this share of the largest in their layer.
constexpr double kMinShareOfLayer = 0.1;

// Noise alone looks the same in every picture once it is pooled, and batch norm would then blow up
// the rounding. So each picture is mostly a grid of coloured squares, of a size of its own.
Batch batch_of_squares(const StepSettings& step, uint64_t key) {
  Batch batch = synthetic_batch(step, key);
  const Shape& shape = batch.images.shape();
  Random random(derive_key(key, "squares"));
  uint8_t* level = batch.images.values<uint8_t>().data();
  for (int64_t example = 0; example < shape[0]; ++example) {
    const int64_t side = 2 + random.below(shape[1] / 2 + 1);
    const uint64_t colours = random.bits();
    for (int64_t pixel = 0; pixel < shape[1] * shape[2]; ++pixel) {
      const int64_t square = pixel / shape[2] / side * shape[2] + pixel % shape[2] / side;
      for (int64_t channel = 0; channel < shape[3]; ++channel, ++level) {
        *level = *level / 4 + formulas::random_bits(colours, square * shape[3] + channel) % 192;
      }
    }
  }
  return batch;
}

// As initialized, these networks are chaotic: in bfloat16, their gradients have the right length
// but any direction. With each channel two deviations above its ReLU's kink, they are tame.
void move_away_from_kinks(const NamedTensors& weights) {
  constexpr float kDeviations = 2;
  Random random(derive_key(/*seed=*/0, "gammas"));
  for (const auto& [name, betas] : weights) {
    if (!name.ends_with("/beta")) continue;
    const auto gammas = weights.find(name.substr(0, name.rfind('/')) + "/gamma");
    for (size_t channel = 0; float& beta : betas.values<float>()) {
      float gamma = 1;
      if (gammas != weights.end()) {
        gamma = gammas->second.values<float>()[channel++] = random.uniform(0.5F, 1);
      }
      beta = kDeviations * gamma;
    }
  }
}

// A batch norm belongs to the layer that it follows.
std::string layer_of(const std::string& variable) {
  return variable.substr(0, std::min(variable.rfind("/BatchNorm/"), variable.rfind('/')));
}

double root_mean_square_distance(const Tensor& a, const Tensor& b) {
  const std::span<const float> others = b.values<float>();
  double sum = 0;
  for (size_t i = 0; const double value : a.values<float>()) {
    sum += std::pow(value - others[i++], 2);
  }
  return std::isnan(sum) ? INFINITY : std::sqrt(sum / static_cast<double>(others.size()));
}

std::vector<GradientError> errors_of(const NamedTensors& actual, const NamedTensors& expected) {
  std::map<std::string, double> sizes;
  std::map<std::string, double> largest_in_layer;
  for (const auto& [name, gradient] : expected) {
    sizes[name] = root_mean_square_distance(gradient, Tensor::zeros(gradient.type()));
    double& largest = largest_in_layer[layer_of(name)];
    largest = std::max(largest, sizes[name]);
  }
  std::vector<GradientError> errors;
  for (const auto& [name, gradient] : expected) {
    const double distance = root_mean_square_distance(actual.at(name), gradient);
    const double size = std::max(sizes[name], kMinShareOfLayer * largest_in_layer[layer_of(name)]);
    errors.push_back({name, distance == 0 ? 0 : distance / size});
  }
  std::ranges::sort(errors, std::greater(), &GradientError::distance);
  return errors;
}

}  // namespace

int64_t GradientFindings::wrong() const {
  return std::ranges::count_if(
      errors, [&](const GradientError& error) { return error.distance > tolerances.gradient; });
}

bool GradientFindings::has_right_loss() const {
  return std::abs(loss - cpu_loss) <= tolerances.loss * cpu_loss;
}

GradientCheck::GradientCheck(const ModelSpec& spec, int cpu_threads)
    : settings_(step_for(spec)),
      batch_(batch_of_squares(settings_, /*key=*/0)),
      on_cpu_(last_step_on(std::make_unique<CpuDevice>(cpu_threads), {batch_})) {}

Graph GradientCheck::graph() const {
  return prune(gradient_graph(settings_, /*rank=*/0, /*clones=*/1).parts.front());
}

GradientFindings GradientCheck::run_on(std::unique_ptr<Device> gpu) const {
  // The first step chooses plans, and the second is captured. Only the third is a mere replay.
  const Batch other = batch_of_squares(settings_, /*key=*/1);
  const Tolerances tolerances =
      gpu->precision() == Precision::kBfloat16 ? kBfloat16Tolerances : kFloat32Tolerances;
  const Step on_gpu = last_step_on(std::move(gpu), {other, other, batch_});
  return {on_gpu.loss, on_cpu_.loss, tolerances, errors_of(on_gpu.gradients, on_cpu_.gradients)};
}

// The learning rate is zero, so every step has the first one's weights.
GradientCheck::Step GradientCheck::last_step_on(std::unique_ptr<Device> device,
                                                const std::vector<Batch>& batches) const {
  std::vector<CloneSite> sites;
  sites.push_back({std::move(device), std::move(make_thread_communicators(1).front())});
  Trainer trainer(settings_, std::move(sites));
  const NamedTensors weights =
      start_afresh(variables_of(settings_.spec), trainer.stored_types(), {}, /*seed=*/0).tensors;
  move_away_from_kinks(weights);
  trainer.load(weights);
  for (int64_t step = 0; const Batch& batch : batches) {
    trainer.start_step({&batch, 1}, step++, /*learning_rate=*/0);
  }
  return {trainer.loss_parts().mean_of_clones, trainer.gradients()};
}

}  // namespace tic
