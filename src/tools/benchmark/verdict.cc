#include "tools/benchmark/verdict.h"

#include <optional>

#include "base/text.h"
#include "tools/benchmark/published.h"

namespace tic {
namespace {

using enum Verdict::Kind;

constexpr double kUsualRealDataOverhead = 0.1;
constexpr double kMaxRealDataOverhead = 0.25;
constexpr double kMaxCoreWaitShare = 0.2;
constexpr double kMinShareOfCeilings = 0.3;  // Of arithmetic and memory, added up.
constexpr double kMinShareOfPublished = 0.6;
constexpr double kMinEfficiency = 0.7;
constexpr double kMaxSpread = 0.3;  // Of the median step.
// Starting a kernel on a GPU, or on a team of threads, takes a good part of this.
constexpr double kShortKernelSecs = 30e-6;

// Something wrong, and what to try.
struct Finding {
  Verdict::Kind kind;
  std::string reason;
  std::string advice;
};

using Rule = std::optional<Finding> (*)(const Measurements&);

std::string describe_shares(const Measurements& measured) {
  return fmt::format("{} of the arithmetic ceiling and {} of the memory ceiling",
                     percent(measured.arithmetic_share()), percent(measured.memory_share()));
}

std::optional<double> comparable_figure(const Subject& subject) {
  for (const PublishedFigure& figure : published_figures(subject)) {
    if (figure.is_comparable_with(subject.precision)) return figure.images_per_sec;
  }
  return std::nullopt;
}

// The published figures are for one GPU, so they are compared with the fewest clones that were
// timed.
double images_per_sec_of_a_clone(const Measurements& measured) {
  const Spread& step =
      measured.scaling.empty() ? measured.step_secs : measured.scaling.front().step_secs;
  return measured.subject.batch_size / step.median;
}

std::string describe_share_of_published(const Measurements& measured, double published) {
  const double speed = images_per_sec_of_a_clone(measured);
  return fmt::format("One GPU trains {:.0f} images/s, which is {} of the published {:.0f}.", speed,
                     percent(speed / published), published);
}

std::string advice_for_a_slow_step(const Measurements& measured) {
  if (measured.step_secs.median / measured.work.kernels < kShortKernelSecs) {
    return fmt::format("Raise --batch_size: at {}, the kernels are too short to fill the device.",
                       measured.subject.batch_size);
  }
  if (measured.subject.on_cpu) {
    return "--profile shows which ops take the time. With many cores, raise --batch_size, or keep "
           "to one socket's cores with taskset.";
  }
  return "--profile shows which ops take the time. Try a larger --batch_size, look in nvidia-smi "
         "for other programs and for a throttled clock, and run `doctor`.";
}

std::string advice_for_slow_input(const InputAlone& input) {
  return explain_slow_input(input.times, input.resources) + ".";
}

std::optional<Finding> waits_for_input(const Measurements& measured) {
  const std::optional<RealData>& data = measured.real_data;
  if (!data || data->waiting_share < kInputBoundShare) return std::nullopt;
  return Finding{kInputBound,
                 fmt::format("On real data the step waits for input {} of the time. The input "
                             "gives {:.1f} images/s, and the step could take {:.1f}.",
                             percent(data->waiting_share), data->input.images_per_sec,
                             measured.images_per_sec()),
                 advice_for_slow_input(data->input)};
}

// A step on the CPU may never wait, and still lose its cores to the input. That is believed only if
// the input alone is slow enough to explain half of the limit, as the ratio may be noise.
std::optional<Finding> shares_cores_with_input(const Measurements& measured) {
  const std::optional<RealData>& data = measured.real_data;
  if (!data || waits_for_input(measured)) return std::nullopt;
  const double overhead = data->time_ratio.median - 1;
  const double explained = measured.images_per_sec() / data->input.images_per_sec;
  if (overhead < kMaxRealDataOverhead || explained < kMaxRealDataOverhead / 2) return std::nullopt;
  return Finding{kInputBound,
                 fmt::format("A step takes {} longer on real data, as the input takes cores that "
                             "it needs.",
                             percent(overhead)),
                 advice_for_slow_input(data->input)};
}

// On a busy machine the ceilings fall along with the step, so they cannot show this.
std::optional<Finding> waits_for_cores(const Measurements& measured) {
  const double share = measured.core_waiting_share.value_or(0);
  if (!measured.subject.on_cpu || share < kMaxCoreWaitShare) return std::nullopt;
  return Finding{kSlow,
                 fmt::format("The threads had no core for {} of the time that they were ready to "
                             "run.",
                             percent(share)),
                 "Stop what else keeps the cores busy (see top), or lower --num_threads to the "
                 "cores that are free."};
}

std::optional<Finding> far_below_ceilings(const Measurements& measured) {
  if (!measured.ceilings ||
      measured.arithmetic_share() + measured.memory_share() >= kMinShareOfCeilings) {
    return std::nullopt;
  }
  return Finding{kSlow, fmt::format("The step reaches only {}.", describe_shares(measured)),
                 advice_for_a_slow_step(measured)};
}

std::optional<Finding> far_below_published(const Measurements& measured) {
  const std::optional<double> published = comparable_figure(measured.subject);
  if (!published || images_per_sec_of_a_clone(measured) >= kMinShareOfPublished * *published) {
    return std::nullopt;
  }
  return Finding{kSlow, describe_share_of_published(measured, *published),
                 advice_for_a_slow_step(measured)};
}

std::optional<Finding> scales_badly(const Measurements& measured) {
  if (measured.scaling.empty()) return std::nullopt;
  const ScalingRow& fewest = measured.scaling.front();
  const ScalingRow& most = measured.scaling.back();
  if (measured.efficiency(most) >= kMinEfficiency) return std::nullopt;
  return Finding{kSlow,
                 fmt::format("{} train {:.2f} times as fast as {}, which is {} of the ideal.",
                             count_of(most.clones, "clone"), measured.speed_up(most), fewest.clones,
                             percent(measured.efficiency(most))),
                 measured.subject.on_cpu
                     ? fmt::format("Use --num_clones={}: more clones only share the same cores.",
                                   fewest.clones)
                     : "Raise --batch_size, so that the all-reduce of the gradients is less of a "
                       "step. `doctor` "
                       "measures the links between the GPUs."};
}

// The first rule that finds something decides the verdict.
constexpr Rule kRules[] = {waits_for_input,    shares_cores_with_input, waits_for_cores,
                           far_below_ceilings, far_below_published,     scales_badly};

Verdict nothing_found(const Measurements& measured) {
  Verdict verdict{kAsExpected};
  if (measured.ceilings) {
    verdict.reasons.push_back(fmt::format("The step reaches {}.", describe_shares(measured)));
  }
  if (const std::optional<double> published = comparable_figure(measured.subject)) {
    verdict.reasons.push_back(describe_share_of_published(measured, *published));
  }
  if (verdict.reasons.empty()) {
    verdict = {kUnjudged,
               {"Without the ceilings, nothing says how fast this device should be."},
               {"Leave out --noceilings."}};
  }
  if (measured.real_data) {
    const double overhead = measured.real_data->time_ratio.median - 1;
    verdict.reasons.push_back(
        overhead < kUsualRealDataOverhead
            ? "The input keeps up."
            : fmt::format("The input keeps up, though a step takes {} longer on real data.",
                          percent(overhead)));
  } else {
    verdict.advice.emplace_back(
        "If training is slower than this, add its --dataset_dir to time the input too.");
  }
  return verdict;
}

bool is_unsteady(const Spread& step) { return step.high - step.low > kMaxSpread * step.median; }

}  // namespace

Verdict judge(const Measurements& measured) {
  std::optional<Verdict> verdict;
  for (const Rule rule : kRules) {
    const std::optional<Finding> finding = rule(measured);
    if (!finding) continue;
    if (!verdict) verdict = {finding->kind};
    verdict->reasons.push_back(finding->reason);
    const bool is_repeat = !verdict->advice.empty() && verdict->advice.back() == finding->advice;
    if (!is_repeat) verdict->advice.push_back(finding->advice);
  }
  if (!verdict) verdict = nothing_found(measured);
  if (is_unsteady(measured.step_secs)) {
    verdict->advice.emplace_back(
        "The steps' times vary widely, so repeat this on an idle machine before trusting it.");
  }
  return *verdict;
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

}  // namespace tic
