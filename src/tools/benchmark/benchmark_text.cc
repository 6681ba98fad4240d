#include <algorithm>
#include <span>

#include "base/text.h"
#include "tools/benchmark/benchmark_report.h"
#include "tools/benchmark/published.h"
#include "tools/benchmark/verdict.h"
#include "tools/text_table.h"

namespace tic {
namespace {

constexpr size_t kLabelWidth = 13;
constexpr size_t kLineWidth = 100;
constexpr size_t kKernelsShown = 15;

// The label, and beside it the text, wrapped.
std::string entry(std::string_view label, const std::string& text) {
  const std::string lines =
      join(wrap_lines(text, kLineWidth - kLabelWidth), "\n" + std::string(kLabelWidth, ' '));
  return fmt::format("{:{}} {}\n", label, kLabelWidth - 1, lines);
}

// Three digits, or as many as come before the point.
std::string rounded(double number) {
  const int decimals = number >= 100 ? 0 : (number >= 10 ? 1 : 2);
  return fmt::format("{:.{}f}", number, decimals);
}

std::string billions(double number) { return rounded(number / 1e9); }
std::string milliseconds(double seconds) { return rounded(1000 * seconds); }

// In fp32 no convolution may use tensor cores, so that is not reported.
std::string describe_slow_engines(const Subject& subject, const StepWork& work) {
  const int64_t count = work.convolutions_without_tensor_cores;
  if (count == 0 || subject.precision == Precision::kFloat32) return "";
  return entry("Engines:", fmt::format("{} without tensor cores. --log_device_placement names them",
                                       count_of(count, "convolution")));
}

std::string describe_subject(const Subject& subject, const StepWork& work) {
  std::string devices = fmt::format("1 clone, on {}", subject.device);
  if (subject.clones > 1) {
    devices = fmt::format("{} clones, {} on {}", subject.clones,
                          subject.on_cpu ? "each" : "the first", subject.device);
  }
  return entry("Model:",
               fmt::format("{} at {} px, {}", subject.model_name, to_string(subject.image_size),
                           count_of(subject.classes, "class"))) +
         entry("Devices:", fmt::format("{}, in {}", devices, name_of(subject.precision))) +
         entry("Batch:", fmt::format("{} in total ({} x {})", subject.total_batch(), subject.clones,
                                     subject.batch_size)) +
         entry("Work:", fmt::format("{}, {} and {} moved, in a clone's step",
                                    count_of(work.kernels, "kernel"),
                                    count_of(work.multiply_adds, "multiply-add"),
                                    format_bytes(work.bytes_moved))) +
         describe_slow_engines(subject, work);
}

std::string describe_speed(const Measurements& measured) {
  const Spread& step = measured.step_secs;
  std::string memory = format_bytes(measured.peak_memory_bytes) + " of RAM";
  if (measured.gpu_memory_bytes) {
    memory += fmt::format(", and {} on the first GPU", format_bytes(*measured.gpu_memory_bytes));
  }
  return entry("Speed:", rounded(measured.images_per_sec()) + " images/s on a synthetic batch") +
         entry("Step:", fmt::format("{} ms, the median of {}; 80% took from {} to {} ms",
                                    milliseconds(step.median), step.count, milliseconds(step.low),
                                    milliseconds(step.high))) +
         entry("First step:",
               fmt::format("done {} s after the start", rounded(measured.first_step_secs))) +
         entry("Peak memory:", memory);
}

std::string describe_input(const InputAlone& input) {
  std::string text = fmt::format("{} images/s on {}", rounded(input.images_per_sec),
                                 count_of(input.resources.threads, "thread"));
  if (input.resources.cache_is_filling) {
    text += ", with its cache still filling";
  } else if (input.resources.cache.budget > 0) {
    text += ", with decoded pictures kept in memory";
    if (input.filling_images_per_sec) {
      text += fmt::format(" ({} until then)", rounded(*input.filling_images_per_sec));
    }
  }
  return text + fmt::format("; the slowest stage is {}", slowest_stage(input.times));
}

std::string describe_real_data(const RealData& data) {
  return entry("Input alone:", describe_input(data.input)) +
         entry("Real data:",
               fmt::format("{} images/s. A step takes {:.2f} times as long as on the synthetic "
                           "batch ({:.2f} to {:.2f} in {}), and waits for input {} of the time",
                           rounded(data.images_per_sec), data.time_ratio.median,
                           data.time_ratio.low, data.time_ratio.high,
                           count_of(data.time_ratio.count, "trial"), percent(data.waiting_share)));
}

std::string describe_ceilings(const Measurements& measured) {
  const Rates reached = measured.reached();
  return entry("Arithmetic:",
               fmt::format("{} of the ceiling: {} of {} GFLOP/s",
                           percent(measured.arithmetic_share()), billions(reached.flops),
                           billions(measured.ceilings->flops))) +
         entry("Memory:",
               fmt::format("{} of the ceiling: {} of {} GB/s", percent(measured.memory_share()),
                           billions(reached.bytes), billions(measured.ceilings->bytes))) +
         entry("",
               "Either can pass 100%. Convolutions count as direct ones, though Winograd's need "
               "fewer multiplications, and bytes count as moved though a cache may hold them.");
}

std::string describe_published(const Subject& subject) {
  std::string text;
  for (const PublishedFigure& figure : published_figures(subject)) {
    text += entry("Published:",
                  fmt::format("{:g} images/s on one {}, in {} ({}){}", figure.images_per_sec,
                              figure.gpu, figure.precision, figure.source,
                              figure.is_comparable_with(subject.precision)
                                  ? ""
                                  : ". That is not the precision here"));
  }
  return text;
}

std::string describe_split(const Measurements& measured) {
  const int devices = measured.subject.clones * measured.subject.devices_per_clone;
  const double plain = *measured.plain_clones_images_per_sec;
  if (plain == 0) {
    return entry(
        "Split:",
        fmt::format("{} plain clones would not fit in memory at this batch size.", devices));
  }
  const double ratio = plain / measured.images_per_sec();
  const std::string advice =
      ratio > 1
          ? fmt::format(
                "They are faster: use --num_clones={}, with no --placement or --devices_per_clone.",
                devices)
          : "The split is faster.";
  return entry("Split:", fmt::format("{} plain clones on the same devices train {} images/s, which "
                                     "is {:.2f} times as many. {}",
                                     devices, rounded(plain), ratio, advice));
}

std::string scaling_table(const Measurements& measured) {
  std::vector<TableRow> rows = {{"Clones", "Images/s", "Step, ms", "Speed-up", "Of the ideal"}};
  for (const ScalingRow& row : measured.scaling) {
    rows.push_back({std::to_string(row.clones), rounded(measured.images_per_sec(row)),
                    milliseconds(row.step_secs.median),
                    fmt::format("{:.2f}", measured.speed_up(row)),
                    percent(measured.efficiency(row))});
  }
  const char* note =
      measured.subject.on_cpu ? "Clones share the CPU's cores, so the ideal speed-up is 1.\n" : "";
  return text_table(rows, 0) + note;
}

// A fused op has many operands. The distinct shapes of its pictures and weights tell which it is.
std::string main_shapes(const Types& types) {
  const auto is_main = [](const TensorType& type) { return type.shape.size() > 1; };
  const bool has_main = std::ranges::any_of(types, is_main);
  std::vector<std::string> shapes;
  for (const TensorType& type : types) {
    const std::string shape = to_string(type.shape);
    if (has_main && !is_main(type)) continue;
    if (std::ranges::find(shapes, shape) == shapes.end()) shapes.push_back(shape);
  }
  return join(shapes, " ");
}

std::string describe_kernel(const ProfileRow& row) {
  std::string text = row.op;
  if (!row.types.out.empty()) {
    text += fmt::format(" {} -> {}", main_shapes(row.types.in), main_shapes(row.types.out));
  }
  return row.library.empty() ? text : fmt::format("{} ({})", text, row.library);
}

// The names come last, as they vary so much in length.
std::string ranking(std::string_view title, std::span<const ProfileRow> rows, double total_secs) {
  std::string text = fmt::format("{:>6}  {:>9}  {:>5}  {}\n", "Share", "ms", "Runs", title);
  for (const ProfileRow& row : rows) {
    text += fmt::format("{:5.1f}%  {:9.3f}  {:5}  {}\n", 100 * row.seconds / total_secs,
                        1000 * row.seconds, row.runs, describe_kernel(row));
  }
  return text;
}

std::string describe_profile(const Profile& profile, const Subject& subject) {
  const std::span costliest(profile.kernels.data(),
                            std::min(profile.kernels.size(), kKernelsShown));
  const char* note =
      subject.on_cpu ? "" : ". Each kernel was waited for, so the short ones look too long";
  return entry("Profile:",
               fmt::format("{} ms in a clone's step{}", milliseconds(profile.seconds), note)) +
         "\n" + ranking("Op", profile.ops, profile.seconds) + "\n" +
         ranking("Kernel", costliest, profile.seconds);
}

std::string_view in_words(Verdict::Kind kind) {
  switch (kind) {
    case Verdict::Kind::kAsExpected:
      return "As expected.";
    case Verdict::Kind::kInputBound:
      return "Input-bound.";
    case Verdict::Kind::kSlow:
      return "Slower than this device should be.";
    case Verdict::Kind::kUnjudged:
      break;
  }
  return "Not judged.";
}

std::string describe_verdict(const Verdict& verdict) {
  std::string text =
      entry("Verdict:", fmt::format("{} {}", in_words(verdict.kind), join(verdict.reasons, " ")));
  for (const std::string& advice : verdict.advice) text += entry("Advice:", advice);
  return text;
}

}  // namespace

std::string as_text(const BenchmarkReport& report) {
  const Measurements& measured = report.measured;
  std::vector<std::string> parts = {describe_subject(measured.subject, measured.work),
                                    describe_speed(measured)};
  if (measured.real_data) parts.push_back(describe_real_data(*measured.real_data));
  if (measured.ceilings) parts.push_back(describe_ceilings(measured));
  parts.push_back(describe_published(measured.subject));
  if (!measured.scaling.empty()) parts.push_back(scaling_table(measured));
  if (measured.plain_clones_images_per_sec) parts.push_back(describe_split(measured));
  if (report.profile) parts.push_back(describe_profile(*report.profile, measured.subject));
  parts.push_back(describe_verdict(judge(measured)));
  std::erase(parts, "");
  return join(parts, "\n");
}

std::string as_text(const StepPlan& plan) {
  const StepWork& work = plan.work;
  return describe_subject(plan.subject, work) +
         entry("Traffic:",
               fmt::format("{:.1f} passes over the convolutions' outputs, which are {}",
                           work.passes(), format_bytes(work.convolution_output_bytes))) +
         entry("Memory:",
               fmt::format("{} needed, of {} available{}", format_bytes(work.memory_bytes),
                           format_bytes(plan.available_bytes),
                           work.memory_bytes > plan.available_bytes ? ". It does not fit" : "")) +
         entry("Note:", "These are counts. Nothing was run or timed.");
}

}  // namespace tic
