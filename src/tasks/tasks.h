#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tasks/classification/options.h"
#include "tasks/task.h"

// The tasks that there are. Code outside this folder reaches them only through here.
namespace tic {

struct TaskOptions {
  ClassificationOptions classification;
};

// The model decides which. Options that depend on the data, such as class weights, count only if
// `training` is given.
std::shared_ptr<const Task> make_task(const ModelSpec& spec, const TaskOptions& options = {},
                                      const Dataset* training = nullptr);

}  // namespace tic
