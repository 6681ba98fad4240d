#include "tasks/classification/predictions.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/printable.h"
#include "io/text/csv.h"

namespace tic {
namespace {

// With floats, which print in their own shortest form.
using FloatJson = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool,
                                       int64_t, uint64_t, float>;

struct Prediction {
  int id;
  std::string_view name;
  float probability;
};

// Of equal logits the first wins, as in eval.
std::vector<Prediction> top_predictions(std::span<const float> logits,
                                        const std::vector<std::string>& names, size_t count) {
  std::vector<int> ids(logits.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::partial_sort(ids, ids.begin() + count, std::less(),
                            [&](int id) { return std::pair(-logits[id], id); });
  const double largest = logits[ids.front()];
  double total = 0;
  for (const float logit : logits) total += std::exp(logit - largest);

  std::vector<Prediction> predictions;
  for (const int id : std::span(ids).first(count)) {
    predictions.push_back(
        {id, names[id], static_cast<float>(std::exp(logits[id] - largest) / total)});
  }
  return predictions;
}

// What one head makes of one picture.
struct Answer {
  std::string_view head;
  std::vector<Prediction> predictions;
  std::span<const float> logits;  // Only if they are to be printed.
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
  }
  return row + "\n";
}

FloatJson with_answer(FloatJson json, const Answer& answer) {
  for (const auto& [id, name, probability] : answer.predictions) {
    json["top"].push_back({{"id", id}, {"name", name}, {"probability", probability}});
  }
  for (const float logit : answer.logits) json["logits"].push_back(logit);
  return json;
}

std::string json_entry(const std::string& file, const Answers& answers) {
  FloatJson entry = with_answer({{"file", file}}, answers.front());
  for (const Answer& answer : answers) {
    if (!answer.head.empty()) {
      entry["heads"].push_back(with_answer({{"name", answer.head}}, answer));
    }
  }
  // A file's name need not be valid UTF-8.
  return printable(entry.dump(-1, ' ', false, FloatJson::error_handler_t::replace)) + "\n";
}

class TopClassesWriter final : public PredictionWriter {
 public:
  TopClassesWriter(const ModelSpec& spec, ClassNames class_names, const PredictionFormat& format)
      : heads_(spec.model->heads()), class_names_(std::move(class_names)), format_(format) {}

  std::string header() const override {
    if (!format_.csv) return "";
    std::string row = "file";
    for (size_t head = 0; head < heads_.size(); ++head) {
      const std::string prefix = head == 0 ? "" : heads_[head].name + "_";
      for (size_t rank = 1; rank <= top_k(head); ++rank) {
        row += fmt::format(",{0}id_{1},{0}name_{1},{0}probability_{1}", prefix, rank);
      }
    }
    return row + "\n";
  }

  std::string entry(const std::string& file, const HeadOutputs& logits) const override {
    Answers answers;
    for (size_t k = 0; k < heads_.size(); ++k) {
      answers.push_back({heads_[k].name, top_predictions(logits[k], class_names_[k], top_k(k)),
                         format_.logits ? logits[k] : logits[k].first(0)});
    }
    if (format_.json) return json_entry(file, answers);
    return format_.csv ? csv_entry(file, answers) : text_entry(file, answers);
  }

 private:
  size_t top_k(size_t head) const {
    return std::min<size_t>(format_.top_k, class_names_[head].size());
  }

  std::span<const Head> heads_;
  ClassNames class_names_;
  PredictionFormat format_;
};

}  // namespace

std::unique_ptr<PredictionWriter> top_classes_writer(const ModelSpec& spec, ClassNames class_names,
                                                     const PredictionFormat& format) {
  return std::make_unique<TopClassesWriter>(spec, std::move(class_names), format);
}

}  // namespace tic
