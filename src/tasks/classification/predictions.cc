#include "tasks/classification/predictions.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/printable.h"
#include "base/text.h"
#include "io/text/csv.h"
#include "tasks/classification/head_kind.h"

namespace tic {
namespace {

struct Prediction {
  int id;
  std::string_view name;
  float probability;
};

// Of equal logits the first wins, as in eval.
std::vector<Prediction> top_predictions(const HeadKind& kind, std::span<const float> logits,
                                        const std::vector<std::string>& names, size_t count) {
  std::vector<int> ids(logits.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::partial_sort(ids, ids.begin() + count, std::less(),
                            [&](int id) { return std::pair(-logits[id], id); });
  const std::vector<float> probabilities = kind.probabilities(logits);
  std::vector<Prediction> predictions;
  predictions.reserve(count);
  for (const int id : std::span(ids).first(count))
    predictions.push_back({id, names[id], probabilities[id]});
  return predictions;
}

// What one head makes of one picture.
struct Answer {
  std::string_view head;
  std::vector<Prediction> predictions;
  std::optional<std::vector<std::string>> tags;  // Of a multi-label head, the likeliest first.
  std::span<const float> logits;                 // Only if they are to be printed.
};

using Answers = std::vector<Answer>;

// In every form, the first head is given as if it were the only one.
std::string text_entry(const std::string& file, const Answers& answers) {
  std::string text = printable_name(file) + "\n";
  for (const Answer& answer : answers) {
    if (&answer != &answers.front()) text += fmt::format("  {}:\n", printable_name(answer.head));
    for (const Prediction& predicted : answer.predictions) {
      text += fmt::format("  {:5.1f}%  {}\n", 100 * predicted.probability,
                          printable_name(predicted.name));
    }
  }
  return text;
}

std::string csv_entry(const std::string& file, const Answers& answers) {
  std::string row = csv_text(file);
  for (const Answer& answer : answers) {
    for (const auto& [id, name, probability] : answer.predictions) {
      row += fmt::format(",{},{},{}", id, csv_text(name), probability);
    }
    if (answer.tags) row += "," + csv_text(join(*answer.tags, kBetweenTags));
  }
  return row + "\n";
}

FloatJson with_answer(FloatJson json, const Answer& answer) {
  for (const auto& [id, name, probability] : answer.predictions) {
    json["top"].push_back({{"id", id}, {"name", name}, {"probability", probability}});
  }
  if (answer.tags) json["tags"] = *answer.tags;
  for (const float logit : answer.logits) json["logits"].push_back(logit);
  return json;
}

std::string json_entry(const std::string& file, const Answers& answers,
                       std::span<const float> embedding) {
  FloatJson entry = {{"file", file}};
  if (!answers.empty()) entry = with_answer(entry, answers.front());
  for (const Answer& answer : answers) {
    if (!answer.head.empty()) {
      entry["heads"].push_back(with_answer({{"name", answer.head}}, answer));
    }
  }
  for (const float value : embedding) entry["embedding"].push_back(value);
  return printable(json_text(entry)) + "\n";
}

class TopClassesWriter final : public PredictionWriter {
 public:
  TopClassesWriter(ModelSpec spec, ClassNames class_names, const PredictionFormat& format)
      : spec_(std::move(spec)), class_names_(std::move(class_names)), format_(format) {}

  std::string header() const override {
    if (!format_.csv) return "";
    std::string row = "file";
    for (size_t head = 0; head < spec_.heads(); ++head) {
      const std::string prefix = head == 0 ? "" : spec_.head(head).name + "_";
      for (size_t rank = 1; rank <= top_k(head); ++rank) {
        row += fmt::format(",{0}id_{1},{0}name_{1},{0}probability_{1}", prefix, rank);
      }
      if (spec_.is_multi_label(head)) row += fmt::format(",{}tags", prefix);
    }
    return row + "\n";
  }

  std::string entry(const PredictedPicture& picture) const override {
    Answers answers(picture.outputs.size());
    for (size_t k = 0; k < answers.size(); ++k) answers[k] = answer_of(k, picture.outputs[k]);
    if (format_.json) return json_entry(picture.file, answers, picture.embedding);
    return format_.csv ? csv_entry(picture.file, answers) : text_entry(picture.file, answers);
  }

  std::vector<Marking> markings(const HeadOutputs& logits) const override {
    if (logits.empty()) return {};
    const Prediction top = answer_of(/*head=*/0, logits.front()).predictions.front();
    return {{formulas::kWholePicture, top.id,
             fmt::format("{} {:.0f}%", top.name, 100 * top.probability)}};
  }

 private:
  Answer answer_of(size_t head, std::span<const float> logits) const {
    const HeadKind& kind = kind_of_head(spec_, head);
    const std::optional<size_t> tags = kind.count_tags(logits);
    Answer answer{.head = spec_.head(head).name,
                  .predictions = top_predictions(kind, logits, class_names_[head],
                                                 std::max(top_k(head), tags.value_or(0))),
                  .logits = format_.logits ? logits : logits.first(0)};
    if (!tags) return answer;
    answer.tags.emplace();
    for (const Prediction& tag : std::span(answer.predictions).first(*tags))
      answer.tags->emplace_back(tag.name);
    // Plain text has no other place for tags beyond --top_k.
    if (format_.json || format_.csv) answer.predictions.resize(top_k(head));
    return answer;
  }

  size_t top_k(size_t head) const {
    return std::min<size_t>(format_.top_k, class_names_[head].size());
  }

  ModelSpec spec_;
  ClassNames class_names_;
  PredictionFormat format_;
};

}  // namespace

std::unique_ptr<PredictionWriter> top_classes_writer(const ModelSpec& spec, ClassNames class_names,
                                                     const PredictionFormat& format) {
  return std::make_unique<TopClassesWriter>(spec, std::move(class_names), format);
}

}  // namespace tic
