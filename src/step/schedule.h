#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tic {

// Slim's flags, with its defaults. What is unset depends on the kind of decay.
struct ScheduleOptions {
  std::string decay_type = "exponential";
  double learning_rate = 0.01;
  std::optional<double> end_learning_rate;
  std::optional<double> decay_factor;
  std::optional<double> epochs_per_decay;
  std::optional<int64_t> steps_per_decay;
  std::string decay_epochs;
  std::string rates_from_steps;
  double warmup_epochs = 0;
  int64_t warmup_steps = 0;
  double warmup_learning_rate = 0;
  std::string warmup_staircase;
};

std::vector<std::string> decay_type_names();

// How a run's epochs turn into steps.
struct RunLength {
  int64_t examples = 0;
  int64_t batch_size = 0;         // An epoch in the options is examples / batch_size steps.
  std::optional<int64_t> length;  // In steps, if the run has an end.
  bool length_is_in_epochs = false;
};

// The options with nothing left unset, and with steps for epochs.
struct DecayCurve {
  double first_rate = 0;
  double last_rate = 0;
  double factor = 0;
  double warmup = 0;
  double warmup_rate = 0;
  double epoch = 0;
  double period = 0;
  bool spans_the_run = false;  // Whether the period is the run's length.
  std::vector<double> milestones;
  std::vector<double> rates;         // From each milestone on, where they are given one by one.
  std::vector<double> first_epochs;  // The share of the first rate in each, in place of the decay.
};

struct Decay;

// The learning rate by step.
class Schedule {
 public:
  Schedule(const ScheduleOptions& options, const RunLength& run);

  // For the update that follows `step` completed steps.
  double rate(int64_t step) const;

  // Whether a run of another length would have other rates.
  bool spans_the_run() const { return curve_.spans_the_run; }

  // In words, and in true passes over the data.
  std::string describe(double steps_in_a_pass) const;

 private:
  const Decay* decay_;
  DecayCurve curve_;
};

}  // namespace tic
