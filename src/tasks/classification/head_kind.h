#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/json.h"
#include "tasks/classification/options.h"
#include "tasks/mistakes.h"
#include "tasks/task.h"

// What differs between a head that picks one class and a head that gives any number of tags. A
// model may have both kinds.
namespace tic {

constexpr std::string_view kBetweenTags = "|";  // In a CSV cell.

// One head's part of an Evaluation.
class HeadEvaluation {
 public:
  virtual ~HeadEvaluation() = default;

  // `labels` are the example's true classes, as the model numbers them.
  virtual void add(int64_t index, std::span<const float> logits,
                   const std::vector<int32_t>& labels) = 0;
  virtual void gather(const Cluster& cluster) = 0;

  virtual std::vector<Metric> metrics() const = 0;
  // The first of those, without some examples. Nothing if it is undefined on the rest.
  virtual std::optional<double> score_without(const Indices& left_out) const = 0;

  virtual ReportJson per_class() const = 0;           // For `eval --json`.
  virtual std::vector<Suspect> suspects() const = 0;  // The least probable label first.

  // Adds what the report shows, besides the metrics.
  virtual void add_to_report(const Dataset& split, ReportJson& entry) const = 0;
  // By their names among kEvalTables.
  virtual std::map<std::string_view, std::string> tables(const Dataset& split) const = 0;
};

// The shape of a head's dense targets, and how soft they are.
struct TargetSpec {
  std::string name;
  int64_t batch_size = 0;
  int64_t classes = 0;
  float smoothing = 0;
};

class HeadKind {
 public:
  virtual ~HeadKind() = default;

  // Adds the input that target_input feeds, and returns the targets, [batch, classes].
  virtual Value add_targets(Graph& graph, const TargetSpec& spec) const = 0;
  virtual Tensor target_input(const Tensor& of_batch, const TargetSpec& spec) const = 0;
  virtual std::string_view loss_name(const ClassificationOptions& options) const = 0;

  virtual std::unique_ptr<HeadEvaluation> start_evaluation(
      std::vector<std::string> class_names) const = 0;

  // The function that `probabilities` applies.
  virtual std::string_view activation() const = 0;
  virtual std::vector<float> probabilities(std::span<const float> logits) const = 0;
  // How many of the likeliest classes the head says are present. Nothing if that is always one.
  virtual std::optional<size_t> count_tags(std::span<const float> logits) const = 0;
};

const HeadKind& single_label_kind();
const HeadKind& multi_label_kind();

inline const HeadKind& kind_of_head(const ModelSpec& spec, size_t head) {
  return spec.is_multi_label(head) ? multi_label_kind() : single_label_kind();
}

}  // namespace tic
