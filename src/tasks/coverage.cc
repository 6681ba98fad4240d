#include "tasks/coverage.h"

#include "base/log.h"
#include "base/text.h"

namespace tic {

std::string describe_count(int64_t scored, int64_t unscored) {
  return (unscored > 0 ? with_commas(scored) + " of " : "") +
         count_of(scored + unscored, "picture");
}

void log_sample(const Evaluation& evaluation, const std::string& sample,
                const TrainedPart& trained) {
  log_info("The {} was scored on {}", in_words(evaluation.metrics().front().score().name), sample);
  if (trained.examples == 0) return;
  log_warning("The run has trained on {} of them. {}", with_commas(trained.examples),
              trained.score_of_others
                  ? fmt::format("The other {} score {:.4f}",
                                with_commas(evaluation.examples() - trained.examples),
                                *trained.score_of_others)
                  : "So this says nothing of new pictures");
}

ReportJson start_json_report(const Evaluation& evaluation, const Coverage& coverage,
                             const TrainedPart& trained, int64_t global_step) {
  ReportJson report = {{"global_step", global_step},
                       {"examples", evaluation.examples()},
                       {"bad_examples", evaluation.bad_examples},
                       {"examples_in_split", coverage.examples_in_split},
                       {"left_out_as_trained", coverage.left_out_as_trained},
                       {"trained_examples", trained.examples}};
  const HeadMetrics& first = evaluation.metrics().front();
  add_metrics(first, report);
  if (trained.score_of_others) {
    report[fmt::format("untrained_{}", first.score().name)] = *trained.score_of_others;
  }
  return report;
}

ReportJson start_evaluation_file(const Evaluation& evaluation, const Dataset& split,
                                 int64_t global_step) {
  return {{"global_step", global_step},
          {"split", split.info().split},
          {"examples_in_split", split.size()},
          {"examples", evaluation.examples()},
          {"bad_examples", evaluation.bad_examples}};
}

void add_metrics(const HeadMetrics& head, ReportJson& json) {
  for (const auto& [name, value] : head.metrics) json[std::string(name)] = value;
}

}  // namespace tic
