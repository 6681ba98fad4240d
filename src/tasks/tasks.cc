#include "tasks/tasks.h"

#include "tasks/classification/class_weights.h"
#include "tasks/classification/classification.h"
#include "tasks/detection/detection.h"

namespace tic {

std::shared_ptr<const Task> make_task(const ModelSpec& spec, const TaskOptions& options,
                                      const Dataset* training) {
  const ClassificationOptions& own = options.classification;
  if (spec.model->detector != nullptr) {
    if (own == ClassificationOptions()) return make_detection(spec);
    fail_usage(
        "--loss, --label_smoothing, --class_weights, --mixup_alpha and --cutmix_alpha are for "
        "classifiers. Leave them out: a detector's loss is in its config");
  }
  return make_classification(own, training != nullptr
                                      ? class_weights_for(own.class_weights, *training)
                                      : std::vector<float>());
}

}  // namespace tic
