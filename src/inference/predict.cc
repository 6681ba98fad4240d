#include "inference/predict.h"

#include <algorithm>
#include <utility>

#include "base/folders.h"
#include "base/log.h"
#include "base/process/watchdog.h"
#include "base/progress.h"
#include "base/text.h"
#include "data/datasets/shared_dataset.h"
#include "inference/drawn_pictures.h"
#include "inference/inference.h"
#include "inference/picture_list.h"
#include "run/plan/choices.h"
#include "run/plan/open_checkpoint.h"
#include "tasks/tasks.h"

namespace tic {
namespace {

void check_flags(const PredictionFormat& options) {
  if (options.json && options.csv) fail_usage("--json and --csv are both given. Choose one");
  if (options.logits && !options.json) fail_usage("--logits are printed only in JSON. Add --json");
  if (options.embeddings && !options.json)
    fail_usage("--embeddings are printed only in JSON. Add --json");
}

// Returns how many could not be read.
int64_t print_answers(const Dataset& pictures, const PredictOptions& asked, LoadedModel& model,
                      const PredictionWriter& writer) {
  const CommonOptions& options = asked.common;
  std::optional<DrawnPictures> drawn;
  if (!asked.draw_dir.empty()) drawn.emplace(asked.draw_dir);
  InputOptions reading = input_for(options);
  reading.max_bad_examples = kAnyNumberOfBadExamples;
  InputPipeline input = InputPipeline::for_evaluation(pictures, reading);
  std::optional<ProgressBar> bar;  // Results that may reach the terminal would run into it.
  if (is_file("/dev/stdout")) bar.emplace("Predicting", pictures.size());
  int64_t index = 0;
  while (const std::optional<Batch> batch = input.next()) {
    const HeadOutputs outputs = model.evaluator.run(*batch);
    for (int64_t row = 0; row < batch->examples; ++row, ++index) {
      if (input.bad_examples().contains(index)) continue;
      HeadOutputs example = finite_row(outputs, row, options.batch_size, pictures, index);
      std::span<const float> embedding;
      if (asked.format.embeddings) {
        embedding = example.back();
        example.pop_back();
      }
      print_data(
          writer.entry({pictures.location(index), batch->picture_size(row), example, embedding}));
      if (drawn) drawn->add(pictures, index, writer.markings(example));
    }
    if (bar) bar->update(index);
  }
  return input.bad_examples().count();
}

}  // namespace

void predict(PredictOptions options) {
  const Watchdog watchdog(options.common.devices.stall_timeout_secs);
  check_flags(options.format);
  require_checkpoint_path(options.checkpoint_path);
  PictureList list = list_pictures(options.inputs);
  if (list.files.empty()) fail("{}", join(list.problems, "; "));
  for (const std::string& problem : list.problems) write_log(LogLevel::kWarning, problem);

  const Pretrained pretrained = open_checkpoint(options.checkpoint_path, options.common);
  CommonOptions& common = options.common;
  common = with_choices_made(common, "eval_image_size");
  const std::unique_ptr<Device> device = open_device(common.devices);
  const std::unique_ptr<Dataset> pictures = with_levels(
      open_picture_files(std::move(list.files), common.dataset.exif_rotation.value_or(true)),
      common.levels.mapping());
  common.batch_size = std::min<int64_t>(common.batch_size, pictures->size());

  log_info("{} {} with {}", common.dataset.reads_boxes ? "Searching" : "Classifying",
           count_of(pictures->size(), "picture"), pretrained.checkpoint.prefix().string());
  LoadedModel model =
      load_for_inference(pretrained, common, stand_in_dataset(1), options.moving_average_decay,
                         *device, options.format.embeddings);
  log_if_best_scores_higher(options.checkpoint_path, pretrained.checkpoint);
  const ClassNames class_names =
      model.spec.part == ModelPart::kTrunk
          ? ClassNames()
          : class_names_to_print(options.labels_file, pretrained, model.spec);
  const std::unique_ptr<PredictionWriter> writer =
      make_task(model.spec)->prediction_writer(model.spec, class_names, options.format);
  print_result(writer->header());
  const int64_t unreadable =
      print_answers(*pictures, options, model, *writer) + list.problems.size();
  if (unreadable > 0) {
    fail("{} of {} could not be read; see the warnings above", with_commas(unreadable),
         count_of(pictures->size() + list.problems.size(), "input"));
  }
}

}  // namespace tic
