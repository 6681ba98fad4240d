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

// Each task's score_name, for those who read a run's files with no task at hand.
constexpr std::string_view kScoreNames[] = {"accuracy"};

// Options that depend on the data, such as class weights, count only if `training` is given.
std::shared_ptr<const Task> make_task(const TaskOptions& options = {},
                                      const Dataset* training = nullptr);

}  // namespace tic
