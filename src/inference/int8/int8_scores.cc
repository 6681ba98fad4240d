#include "inference/int8/int8_scores.h"

#include <algorithm>
#include <set>

#include "base/log.h"
#include "base/text.h"
#include "inference/inference.h"
#include "inference/scoring.h"
#include "io/text/json.h"
#include "tasks/tasks.h"

namespace tic {

Int8Scores score_int8(const Pretrained& pretrained, const NamedTensors& variables,
                      const Dataset& split, CommonOptions options, Device& device) {
  if (!pretrained.binary_heads.empty())
    fail("only eval matches one logit with a dataset's classes");
  options.batch_size = std::min<int64_t>(options.batch_size, split.size());
  ModelSpec spec = stored_spec(pretrained, options, split.info());
  const std::vector<ClassIds> classes =
      match_classes(options.dataset, split.info(), pretrained.class_names, spec);
  log_info("Scoring {} of the split {}, in int8 and in float", count_of(split.size(), "picture"),
           split.info().split);

  Int8Scores scores{.split = split.info().split};
  std::set<int64_t> reported_bad_examples;
  const auto score_in = [&](bool int8) {
    spec.is_int8 = int8;
    Evaluator evaluator(spec, device);
    evaluator.load(variables);
    const std::unique_ptr<Evaluation> evaluation = make_task(spec)->start_evaluation(spec, classes);
    score({.options = options,
           .dataset = split,
           .cluster = Cluster(),
           .reported_bad_examples = &reported_bad_examples},
          on_one_device(evaluator), *evaluation);
    scores.examples = evaluation->examples();
    return overall_score(evaluation->metrics());
  };
  scores.in_int8 = score_in(/*int8=*/true);
  scores.in_float = score_in(/*int8=*/false);
  return scores;
}

std::string describe_export(const std::string& file, size_t bytes,
                            const std::optional<Int8Scores>& scores) {
  std::string size = fmt::format("{}: {} bytes\n", file, with_commas(bytes));
  if (!scores) return size;
  return size + fmt::format("{} on {} of the split {}: {:.4f} in int8, {:.4f} in float\n",
                            in_words(scores->in_int8.name), count_of(scores->examples, "picture"),
                            scores->split, scores->in_int8.value, scores->in_float.value);
}

std::string export_as_json(const std::string& file, size_t bytes,
                           const std::optional<Int8Scores>& scores) {
  ReportJson json = {{"file", file}, {"bytes", bytes}};
  if (scores) {
    json["split"] = scores->split;
    json["examples"] = scores->examples;
    json[std::string(scores->in_int8.name)] = scores->in_int8.value;
    json[fmt::format("float_{}", scores->in_float.name)] = scores->in_float.value;
  }
  return json_text(json) + "\n";
}

}  // namespace tic
