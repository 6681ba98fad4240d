#include "tools/inspect/inspect.h"

#include "base/log.h"
#include "base/process/machine.h"
#include "data/datasets/boxes/open_boxes.h"
#include "data/datasets/open_dataset.h"
#include "run/plan/choices.h"
#include "tools/inspect/inspect_parts.h"

namespace tic {
namespace {

std::vector<Description> describe_all(InspectOptions options) {
  CommonOptions& common = options.common;
  if (!common.model_name.empty() || !common.model_file.empty() ||
      !common.pipeline_config_path.empty()) {
    common = with_choices_made(common, "train_image_size");
  }

  std::vector<Description> parts;
  DatasetInfo data;
  if (!common.dataset.directory.empty() || !common.dataset.name.empty()) {
    DatasetOptions checking = common.dataset;
    checking.lists_bad_files = true;
    if (common.model_name.empty() && checking.label_key.empty()) {
      checking.reads_boxes = !checking.label_map_path.empty() || !checking.train_records.empty() ||
                             seems_to_hold_boxes(checking.directory);
    }
    const std::unique_ptr<Dataset> dataset = open_dataset(checking);
    data = dataset->info();
    parts.push_back(describe_dataset(*dataset, checking,
                                     common.preprocessing_threads.value_or(available_cores())));
  }
  if (options.num_classes || data.targets.empty()) {
    data.targets =
        stand_in_dataset(options.num_classes ? *options.num_classes : stand_in_classes(common))
            .targets;
  }
  if (!options.checkpoint_path.empty()) {
    parts.push_back(describe_checkpoint(options.checkpoint_path));
  }
  if (!common.model_name.empty()) parts.push_back(describe_model(options, data));
  if (!common.model_name.empty() && !options.checkpoint_path.empty()) {
    if (const auto fit = describe_fit(options, data)) parts.push_back(*fit);
  }
  if (parts.empty()) parts.push_back(list_models(data));
  return parts;
}

void print(const std::vector<Description>& parts, bool as_json) {
  Description all;
  for (const Description& part : parts) {
    all.text += (all.text.empty() ? "" : "\n") + part.text;
    all.json.update(part.json);
    all.failure += part.failure;
  }
  // The names of files and tensors need not be valid UTF-8.
  constexpr auto kReplace = nlohmann::ordered_json::error_handler_t::replace;
  print_result(as_json ? all.json.dump(-1, ' ', false, kReplace) + "\n" : all.text);
  if (!all.failure.empty()) fail("{}", all.failure);
}

}  // namespace

void inspect(const InspectOptions& options) { print(describe_all(options), options.json); }

void preview(const InspectOptions& options, const TrainOptions& training) {
  print({write_preview(training, options.preview_file)}, options.json);
}

}  // namespace tic
