#include "run/plan/choices.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/process/machine.h"
#include "base/text.h"
#include "data/datasets/classes.h"
#include "models/zoo/catalogue.h"
#include "run/plan/model_choice.h"

namespace tic {
namespace {

// Schedulers and people set OMP_NUM_THREADS to share a machine.
int default_compute_threads() {
  const char* variable = std::getenv("OMP_NUM_THREADS");
  const int asked = parse_number<int>(variable != nullptr ? variable : "").value_or(0);
  return asked > 0 ? std::min(asked, available_cores()) : available_cores();
}

const Preprocessing& preprocessing_of(const CommonOptions& options) {
  return options.changed_preprocessing != nullptr ? *options.changed_preprocessing
                                                  : preprocessing_named(options.preprocessing_name);
}

}  // namespace

CommonOptions with_choices_made(CommonOptions options, std::string_view size_flag) {
  use_given_model_file(options);
  if (options.model_name.empty()) options.model_name = "inception_v3";  // As in Slim.
  const Model& model = model_of(options);
  if (options.preprocessing_name.empty()) options.preprocessing_name = model.preprocessing;
  // Fails now, rather than after reading the data.
  const Preprocessing& named = preprocessing_named(options.preprocessing_name);
  if (options.preprocessing_changes != PreprocessingChanges()) {
    options.changed_preprocessing =
        std::make_shared<const Preprocessing>(changed(named, options.preprocessing_changes));
  }

  const ImageSize size = options.image_size.value_or(model.usual_input());
  if (size.shorter_side() < model.min_image_size) {
    fail_usage("--{}={} is too small for {}, whose windows would not fit. Use {} or more{}",
               size_flag, to_string(size), model.name, model.min_image_size,
               size.is_square() ? "" : " on each side");
  }
  options.image_size = size;

  // Input threads sleep while they are ahead, so one for each core costs nothing.
  if (!options.preprocessing_threads) {
    options.preprocessing_threads = available_cores();
    options.adds_preprocessing_threads = true;
  }
  options.devices.threads = options.devices.threads.value_or(default_compute_threads());
  return options;
}

int stand_in_classes(const CommonOptions& options) {
  if (options.file_model != nullptr && options.file_model->file->classes) {
    return std::max(*options.file_model->file->classes, 1);
  }
  if (options.dataset.labels_offset >= kImageNetClasses) {
    fail_usage("--labels_offset={} leaves none of the {} classes. Lower it",
               options.dataset.labels_offset, kImageNetClasses);
  }
  return kImageNetClasses - options.dataset.labels_offset;
}

DatasetInfo stand_in_dataset(int classes) {
  DatasetInfo info;
  info.add_label_target(numbered_names(classes));
  return info;
}

ModelSpec training_spec_for(const CommonOptions& options, const DatasetInfo& dataset) {
  const Model& model = model_of(options);
  std::vector<int> classes(model.heads().size());
  std::vector<bool> multi_label(classes.size());
  for (size_t head = 0; head < classes.size(); ++head) {
    // A stand-in has one target.
    const TargetInfo& target = dataset.targets[head < dataset.targets.size() ? head : 0];
    classes[head] = static_cast<int>(target.class_names.size());
    multi_label[head] = multi_label_of(options.dataset, head).value_or(target.is_multi_label);
  }
  return {.model = &model,
          .preprocessing = &preprocessing_of(options),
          .classes = std::move(classes),
          .batch_size = options.batch_size,
          .image_size = *options.image_size,
          .pixel_channels = dataset.channels,
          .grayscale = options.use_grayscale,
          .pixel_type = preprocessing_of(options).training_type,
          .multi_label = std::move(multi_label)};
}

ModelSpec inference_spec_for(const CommonOptions& options, const DatasetInfo& dataset) {
  ModelSpec spec = training_spec_for(options, dataset);
  spec.pixel_type = DType::kFloat32;
  return spec;
}

InputOptions input_for(const CommonOptions& options) {
  return {.preprocessing = &preprocessing_of(options),
          .image_size = *options.image_size,
          .batch_size = options.batch_size,
          .threads = *options.preprocessing_threads,
          .prefetch_batches = kPrefetchSteps * options.devices.clones,
          .adds_threads = options.adds_preprocessing_threads};
}

StepSettings plan_step(const TrainOptions& options, const DatasetInfo& dataset,
                       const Dataset* training) {
  ModelSpec spec = training_spec_for(options.common, dataset);
  if (options.cache_features) spec.part = ModelPart::kHeads;
  StepSettings step = step_for(spec, options.step, options.optimizer, options.trainable_scopes);
  step.placement = parse_placement(options.placement, options.common.devices.devices_per_clone,
                                   variables_of(step.spec));
  step.task = make_task(spec, options.task, training);
  return step;
}

}  // namespace tic
