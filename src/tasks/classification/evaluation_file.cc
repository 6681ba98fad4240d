#include "tasks/classification/evaluation_file.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "io/text/json.h"
#include "tasks/classification/confusion.h"
#include "tasks/classification/thumbnail.h"

namespace tic {
namespace {

constexpr size_t kMistakes = 24;

// Many probabilities round to 1, and those of the labels then still differ.
std::vector<ScoredExample> most_confident_mistakes(const HeadScores& head) {
  std::vector<ScoredExample> mistakes;
  std::ranges::remove_copy_if(head.examples, std::back_inserter(mistakes),
                              &ScoredExample::is_correct);
  const size_t kept = std::min(kMistakes, mistakes.size());
  std::ranges::partial_sort(mistakes, mistakes.begin() + kept, {}, [](const ScoredExample& one) {
    return std::tuple(-one.guess.probability, one.guess.label_probability, one.index);
  });
  mistakes.resize(kept);
  return mistakes;
}

ReportJson describe_mistake(const ScoredExample& mistake, const Dataset& dataset) {
  const std::string location = dataset.location(mistake.index);
  ReportJson entry = {{"index", mistake.index},
                      {"location", location},
                      {"label", mistake.label},
                      {"predicted", mistake.guess.id},
                      {"probability", mistake.guess.probability},
                      {"label_probability", mistake.guess.label_probability}};
  try {
    const EncodedExample example = dataset.read(mistake.index);
    entry["location"] = with_stored_name(location, example.stored_name);
    entry["thumbnail"] = thumbnail_url(example, dataset.info().channels);
  } catch (const Error& error) {
    entry["problem"] = error.what();  // It was read a moment ago. The scores still hold.
  }
  return entry;
}

ReportJson describe_head(const HeadScores& head, const Dataset& dataset) {
  ReportJson entry = {{"name", head.name},
                      {"accuracy", head.scores.overall().accuracy()},
                      {"recall_5", head.scores.recall_5()},
                      {"loss", head.scores.loss()}};
  const Confusion confusion(head);
  for (size_t id = 0; const Confusion::ClassCounts& counts : confusion.classes()) {
    entry["classes"].push_back({{"name", head.class_names[id++]},
                                {"examples", counts.examples},
                                {"precision", or_null(counts.precision())},
                                {"recall", or_null(counts.recall())},
                                {"f1", or_null(counts.f1())}});
  }
  for (const auto& [label, guess, count] : confusion.cells()) {
    entry["confusion"].push_back({label, guess, count});
  }
  entry["mistakes"] = ReportJson::array();
  for (const ScoredExample& mistake : most_confident_mistakes(head)) {
    entry["mistakes"].push_back(describe_mistake(mistake, dataset));
  }
  return entry;
}

}  // namespace

std::string evaluation_file(const std::vector<HeadScores>& heads, int64_t bad_examples,
                            const Dataset& dataset, int64_t global_step) {
  ReportJson file = {{"global_step", global_step},
                     {"split", dataset.info().split},
                     {"examples_in_split", dataset.size()},
                     {"examples", heads.front().examples.size()},
                     {"bad_examples", bad_examples}};
  for (const HeadScores& head : heads) {
    file["heads"].push_back(describe_head(head, dataset));
  }
  return json_text(file) + "\n";
}

bool is_evaluation_file(std::string_view start) {
  return start.starts_with(R"({"global_step":)") &&
         start.find(R"(,"examples_in_split":)") != std::string_view::npos;
}

}  // namespace tic
