#include "step/divergence.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

#include "step/trainer.h"

namespace tic {
namespace {

using Variables = std::vector<ModelVariable>;
using PeakOfEach = std::map<std::string, float>;

constexpr std::string_view kAdvice = "Lower --learning_rate, or add --warmup_epochs";
constexpr std::string_view kAdviceBeforeAnyUpdate =
    "Check --checkpoint_path, --preprocessing_name and --weight_decay";

[[noreturn]] void fail_diverged(std::string_view finding, std::string_view advice = kAdvice) {
  throw Error(ExitStatus::kNotFinite,
              fmt::format("{}. Training stopped without saving this. {}", finding, advice));
}

// In the model's order.
Variables not_finite_among(Variables variables, const PeakOfEach& peaks) {
  std::erase_if(variables, [&](const ModelVariable& variable) {
    return !peaks.contains(variable.name) || std::isfinite(peaks.at(variable.name));
  });
  return variables;
}

std::string describe_largest(const Variables& variables, const PeakOfEach& peaks) {
  const auto peak = [&](const ModelVariable& variable) {
    return peaks.contains(variable.name) ? peaks.at(variable.name) : 0;
  };
  const ModelVariable& largest = *std::ranges::max_element(variables, {}, peak);
  return fmt::format("{} has reached {:.2g}", largest.name, peak(largest));
}

// For weights whose sum of squares is not finite.
std::string describe_weights(const Variables& variables, const PeakOfEach& peaks) {
  const Variables affected = not_finite_among(variables, peaks);
  if (!affected.empty()) return affected.front().name + " is not finite";
  return describe_largest(variables, peaks) + ", so the sum of squares is not finite";
}

// A non-finite loss spoils every gradient, but only the statistics from the layer where it began.
std::string blame_for_loss(const Variables& variables, const PeakOfEach& peaks) {
  const Variables affected = not_finite_among(variables, peaks);
  if (affected.empty()) return describe_largest(variables, peaks);
  const auto statistic =
      std::ranges::find(affected, VariableRole::kStatistic, &ModelVariable::role);
  return "the first variable affected is " +
         (statistic != affected.end() ? *statistic : affected.front()).name;
}

}  // namespace

bool is_finite(const Tensor& tensor) {
  return tensor.type().dtype != DType::kFloat32 ||
         std::ranges::all_of(tensor.values<float>(), [](float x) { return std::isfinite(x); });
}

void require_finite(const NamedTensors& tensors, int64_t step) {
  for (const auto& [name, tensor] : tensors) {
    if (!is_finite(tensor)) fail_diverged(fmt::format("{} is not finite at step {}", name, step));
  }
}

void check_starting_weights(Trainer& trainer, const Variables& variables) {
  if (trainer.record().faulty_steps == 0) return;
  fail_diverged(describe_weights(variables, trainer.peaks().variables) + " in the starting weights",
                kAdviceBeforeAnyUpdate);
}

float check_steps(Trainer& trainer, const Variables& variables, int64_t step) {
  const formulas::StepRecord record = trainer.record();
  if (record.faulty_steps == 0) return record.loss;

  const int64_t first_faulty = step + 1 - static_cast<int64_t>(record.faulty_steps);
  const Peaks peaks = trainer.peaks();
  if (!std::isfinite(record.loss)) {
    fail_diverged(fmt::format("the loss is {} at step {}, and {}", std::abs(record.loss),
                              first_faulty, blame_for_loss(variables, peaks.variables)),
                  first_faulty == 1 ? kAdviceBeforeAnyUpdate : kAdvice);
  }

  // Gradients are computed from the last layer to the first.
  const Variables non_finite = not_finite_among(variables, peaks.gradients);
  fail_diverged(fmt::format("{} at step {}",
                            non_finite.empty()
                                ? describe_weights(variables, peaks.variables)
                                : "the gradient of " + non_finite.back().name + " is not finite",
                            first_faulty));
}

}  // namespace tic
