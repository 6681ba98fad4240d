#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/random.h"
#include "data/image/drawing.h"
#include "distributed/cluster.h"
#include "io/text/json.h"
#include "models/model_spec.h"
#include "tasks/class_matching.h"
#include "tasks/exported_outputs.h"
#include "tasks/metrics.h"

namespace tic {

// What a model's main heads give, for a batch or for one example of it.
using HeadOutputs = std::vector<std::span<const float>>;

// What a score does and does not rest on.
struct Coverage {
  int64_t examples_in_split = 0;
  int64_t left_out_as_trained = 0;
  Indices trained;  // But scored, since a test split is scored whole, as its owner made it.
};

// What Evaluation::write_files leaves for `report`.
constexpr std::string_view kEvaluationFile = "evaluation.json";

// A task's results over one pass through a split.
class Evaluation {
 public:
  virtual ~Evaluation() = default;

  // For example `index` of the split, which is that row of the batch. Its outputs are finite.
  virtual void add(int64_t index, const HeadOutputs& outputs, const Batch& batch, int64_t row) = 0;
  // Adds the other workers' examples. All call it together, and all get the whole.
  virtual void gather(const Cluster& cluster) = 0;

  virtual int64_t examples() const = 0;
  virtual const std::vector<HeadMetrics>& metrics() const = 0;  // Once all are gathered.

  // What `eval` logs and prints.
  virtual void log_coverage(const Coverage& coverage) const = 0;
  virtual std::string text_report() const = 0;
  virtual std::string json_report(const Coverage& coverage, int64_t global_step) const = 0;

  // The examples whose labels the model contradicts, the most firmly first. Each has `file`,
  // `label` and `predicted`, and so many of the first have a `thumbnail`.
  virtual ReportJson suspects(const Dataset& split, size_t thumbnails) const = 0;

  // For the chief. It makes the folder, replaces each file atomically, and reads a few pictures of
  // the split again. It writes nothing if any of the names is taken by somebody else's file.
  virtual void write_files(const fs::path& folder, const Dataset& split,
                           int64_t global_step) const = 0;

  int64_t bad_examples = 0;  // That could not be scored.
};

// The flags of `predict` that shape what it prints.
struct PredictionFormat {
  int top_k = 5;
  double min_score = 0.3;
  bool json = false;
  bool csv = false;
  bool logits = false;
  bool embeddings = false;
};

struct PredictedPicture {
  std::string file;
  Size size;
  HeadOutputs outputs;               // Finite. There are none if the weights have no head.
  std::span<const float> embedding;  // Only if the format asks for one.
};

class PredictionWriter {
 public:
  virtual ~PredictionWriter() = default;

  virtual std::string header() const = 0;
  virtual std::string entry(const PredictedPicture& picture) const = 0;
  // The same answer, to be drawn on the picture.
  virtual std::vector<Marking> markings(const HeadOutputs& outputs) const = 0;
};

struct Losses {
  Value total;      // This batch's share of the step's mean loss.
  Values of_heads;  // On this batch, for the log: each head's, or the parts of one head's.
};

// What a model is trained to do. It alone gives meaning to a dataset's targets and to the heads'
// outputs, so the step, the loop, checkpoints and workers serve every task unchanged.
class Task {
 public:
  virtual ~Task() = default;

  // Training. step_inputs feeds the inputs that the two before it add to a graph.
  // Augmentation that changes the targets too, and so runs in the graph.
  virtual Value augment(const ModelSpec& spec, Value images) const = 0;
  // Of every head's output, where a step averages so many batches.
  virtual Losses add_loss(const ModelSpec& spec, const Values& outputs, int batches) const = 0;
  virtual NamedTensors step_inputs(const ModelSpec& spec, const Batch& batch) const = 0;
  // For TensorBoard, from the values of Losses::of_heads.
  virtual std::vector<TaggedValue> loss_summaries(const Model& model,
                                                  std::span<const double> of_heads) const = 0;
  // For a batch of synthetic data.
  virtual NamedTensors random_targets(const ModelSpec& spec, Random& random) const = 0;

  // Scoring.
  virtual std::unique_ptr<Evaluation> start_evaluation(const ModelSpec& spec,
                                                       std::vector<ClassIds> classes) const = 0;
  // Whether the same outputs would get the same score from both.
  virtual bool scores_alike(const Model& one, const Model& other) const = 0;
  // How far a score can be trusted: "70 pictures; the 95% interval is 0.7889 to 0.9409".
  virtual std::string describe_sample(const Metric& score, int64_t scored,
                                      int64_t unscored) const = 0;

  // Output.
  virtual std::unique_ptr<PredictionWriter> prediction_writer(
      const ModelSpec& spec, ClassNames class_names, const PredictionFormat& format) const = 0;
  virtual ExportedOutputs exported_outputs(const ModelSpec& spec, ClassNames class_names) const = 0;
};

}  // namespace tic
