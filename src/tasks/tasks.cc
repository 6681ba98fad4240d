#include "tasks/tasks.h"

#include "tasks/classification/class_weights.h"
#include "tasks/classification/classification.h"

namespace tic {

std::shared_ptr<const Task> make_task(const TaskOptions& options, const Dataset* training) {
  const ClassificationOptions& own = options.classification;
  return make_classification(own, training != nullptr
                                      ? class_weights_for(own.class_weights, *training)
                                      : std::vector<float>());
}

}  // namespace tic
