#include "step/schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/named.h"

namespace tic {

struct Decay {
  std::string_view name;
  void (*complete)(const ScheduleOptions& options, const RunLength& run, DecayCurve& curve);
  double (*rate)(const DecayCurve& curve, double step);
  // Of the first rate, the factor, the last rate, the period and the milestones.
  std::string_view in_words;
};

namespace {

double steps_in(double epochs, const RunLength& run) {
  return static_cast<double>(run.examples) / run.batch_size * epochs;
}

bool has_own_period(const ScheduleOptions& options) {
  return options.epochs_per_decay || options.steps_per_decay;
}

double period_of(const ScheduleOptions& options, const RunLength& run) {
  if (options.steps_per_decay) return static_cast<double>(*options.steps_per_decay);
  const double epochs = options.epochs_per_decay.value_or(2);
  const double steps = std::floor(steps_in(epochs, run));
  if (steps >= 1) return steps;
  fail_usage(
      "--num_epochs_per_decay={:g} is less than one step, with {} and {} in a step. Raise it to "
      "{:g} or more, or use --learning_rate_decay_type=fixed",
      epochs, count_of(run.examples, "example"), with_commas(run.batch_size),
      std::ceil(1 / steps_in(1, run)));
}

void complete_fixed(const ScheduleOptions& /*options*/, const RunLength& /*run*/,
                    DecayCurve& /*curve*/) {}

double fixed(const DecayCurve& curve, double /*step*/) { return curve.first_rate; }

void complete_exponential(const ScheduleOptions& options, const RunLength& run, DecayCurve& curve) {
  curve.factor = options.decay_factor.value_or(0.94);
  curve.period = period_of(options, run);
}

double exponential(const DecayCurve& curve, double step) {
  return curve.first_rate * std::pow(curve.factor, std::floor(step / curve.period));
}

void complete_polynomial(const ScheduleOptions& options, const RunLength& run, DecayCurve& curve) {
  curve.last_rate = options.end_learning_rate.value_or(0.0001);
  curve.spans_the_run = run.length_is_in_epochs && !has_own_period(options);
  curve.period = curve.spans_the_run ? static_cast<double>(*run.length) : period_of(options, run);
}

double polynomial(const DecayCurve& curve, double step) {
  return std::lerp(curve.first_rate, curve.last_rate, std::min(step / curve.period, 1.0));
}

void complete_cosine(const ScheduleOptions& options, const RunLength& run, DecayCurve& curve) {
  if (!has_own_period(options) && !run.length) {
    fail_usage(
        "--learning_rate_decay_type={} needs to know where the run ends. Give --num_epochs or "
        "--max_number_of_steps",
        options.decay_type);
  }
  curve.last_rate = options.end_learning_rate.value_or(0);
  curve.spans_the_run = !has_own_period(options);
  curve.period = curve.spans_the_run ? static_cast<double>(*run.length) : period_of(options, run);
}

// The wave starts where the warm-up ends.
double cosine(const DecayCurve& curve, double step) {
  if (step >= curve.period) return curve.last_rate;
  if (step <= curve.warmup) return curve.first_rate;
  const double angle = std::numbers::pi * (step - curve.warmup) / (curve.period - curve.warmup);
  return std::lerp(curve.last_rate, curve.first_rate, (1 + std::cos(angle)) / 2);
}

double cosine_by_epoch(const DecayCurve& curve, double step) {
  if (step >= curve.period) return curve.last_rate;
  return cosine(curve, std::floor(step / curve.epoch) * curve.epoch);
}

void complete_stepped(const ScheduleOptions& options, const RunLength& run, DecayCurve& curve) {
  curve.factor = options.decay_factor.value_or(0.1);
  for (const std::string& item : split_list(options.decay_epochs)) {
    const std::optional<double> epoch = parse_number<double>(item);
    if (!(epoch > 0 && epoch <= 1e9)) {
      fail_usage("--decay_epochs has \"{}\". Give numbers above 0, as in 30,60,80", item);
    }
    curve.milestones.push_back(std::ceil(steps_in(*epoch, run)));
  }
  if (curve.milestones.empty()) {
    fail_usage(
        "--learning_rate_decay_type=step needs the epochs at which the rate drops, as in "
        "--decay_epochs=30,60,80");
  }
}

double stepped(const DecayCurve& curve, double step) {
  const auto passed =
      std::ranges::count_if(curve.milestones, [&](double at) { return at <= step; });
  return curve.first_rate * std::pow(curve.factor, passed);
}

void complete_manual(const ScheduleOptions& options, const RunLength& /*run*/, DecayCurve& curve) {
  for (const std::string& item : split_list(options.rates_from_steps)) {
    const size_t colon = std::min(item.find(':'), item.size() - 1);
    const std::optional<int64_t> step = parse_number<int64_t>(item.substr(0, colon));
    const std::optional<double> rate = parse_number<double>(item.substr(colon + 1));
    const bool is_later = step >= 0 && (curve.milestones.empty() || step > curve.milestones.back());
    if (!is_later || !(rate >= 0) || !std::isfinite(*rate)) {
      fail_usage("--rates_from_steps has \"{}\". Give rising steps, as in 900:0.001,1200:0.0001",
                 item);
    }
    curve.milestones.push_back(static_cast<double>(*step));
    curve.rates.push_back(*rate);
  }
  if (curve.milestones.empty()) {
    fail_usage("--learning_rate_decay_type=manual needs --rates_from_steps, as in 900:0.001");
  }
}

double manual(const DecayCurve& curve, double step) {
  const auto passed = std::ranges::upper_bound(curve.milestones, step) - curve.milestones.begin();
  return passed == 0 ? curve.first_rate : curve.rates[passed - 1];
}

constexpr Decay kDecays[] = {
    {"exponential", complete_exponential, exponential, "{0:g}, times {1:g} every {3}"},
    {"fixed", complete_fixed, fixed, "{0:g}, fixed"},
    {"polynomial", complete_polynomial, polynomial, "{0:g}, in a straight line to {2:g} over {3}"},
    {"cosine", complete_cosine, cosine, "{0:g}, along a cosine to {2:g} over {3}"},
    {"cosine_by_epoch", complete_cosine, cosine_by_epoch,
     "{0:g}, along a cosine to {2:g} over {3}, an epoch at a time"},
    {"step", complete_stepped, stepped, "{0:g}, times {1:g} after {4}"},
    {"manual", complete_manual, manual, "{0:g}, changing after {4}"},
};

std::vector<double> warmup_staircase(const ScheduleOptions& options) {
  std::vector<double> shares;
  for (const std::string& item : split_list(options.warmup_staircase)) {
    const std::optional<double> share = parse_number<double>(item);
    if (!(share >= 0 && share <= 1)) {
      fail_usage(
          "--warmup_staircase has \"{}\". Give shares of the rate from 0 to 1, as in 0.1,0.4,0.7",
          item);
    }
    shares.push_back(*share);
  }
  if (!shares.empty() && (options.warmup_epochs > 0 || options.warmup_steps > 0)) {
    fail_usage("--warmup_staircase and --warmup_epochs are two warm-ups. Leave one out");
  }
  return shares;
}

}  // namespace

std::vector<std::string> decay_type_names() { return names_of(kDecays); }

Schedule::Schedule(const ScheduleOptions& options, const RunLength& run)
    : decay_(&find_named(kDecays, options.decay_type, "learning_rate_decay_type")),
      curve_{.first_rate = options.learning_rate,
             .warmup = options.warmup_steps > 0 ? static_cast<double>(options.warmup_steps)
                                                : steps_in(options.warmup_epochs, run),
             .warmup_rate = options.warmup_learning_rate,
             .epoch = steps_in(1, run),
             .first_epochs = warmup_staircase(options)} {
  decay_->complete(options, run, curve_);
}

double Schedule::rate(int64_t step) const {
  const double epochs = static_cast<double>(step) / curve_.epoch;
  if (epochs < std::ssize(curve_.first_epochs)) {
    return curve_.first_rate * curve_.first_epochs[static_cast<size_t>(epochs)];
  }
  const double decayed = decay_->rate(curve_, static_cast<double>(step));
  if (static_cast<double>(step) >= curve_.warmup) return decayed;
  const double rise = curve_.first_rate - curve_.warmup_rate;
  return std::min(decayed, curve_.warmup_rate + rise * step / curve_.warmup);
}

std::string Schedule::describe(double steps_in_a_pass) const {
  const auto span = [&](double steps) {
    const std::string epochs = fmt::format("{:.4g}", steps / steps_in_a_pass);
    return fmt::format("{} {} ({})", epochs, epochs == "1" ? "epoch" : "epochs",
                       count_of(std::llround(steps), "step"));
  };
  std::vector<std::string> milestones(curve_.milestones.size());
  std::ranges::transform(curve_.milestones, milestones.begin(), span);
  std::string words = fmt::format(fmt::runtime(decay_->in_words), curve_.first_rate, curve_.factor,
                                  curve_.last_rate, span(curve_.period), join(milestones, ", "));
  const double warmup = curve_.warmup + curve_.epoch * std::ssize(curve_.first_epochs);
  if (warmup > 0) words += ", warming up for " + span(warmup);
  return words;
}

}  // namespace tic
