#include "training/run_folder.h"

#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint_state.h"
#include "run/train_dir/run_description.h"
#include "training/train_summary.h"

namespace tic {
namespace {

TrainDir::Options folder_options(const fs::path& train_dir, const RunRequest& request,
                                 const RunPlan& plan) {
  return {.folder = train_dir,
          .max_to_keep = plan.options.max_to_keep,
          .resumed = request.weight_source.resumed,
          .first_step = plan.start.step,
          .validates = plan.data.validation != nullptr,
          .checkpoint_to_keep = request.checkpoint_to_keep};
}

}  // namespace

RunFolder::RunFolder(const std::string& train_dir) {
  if (is_folder(train_dir)) lock_.emplace(train_dir);
}

fs::path RunFolder::claim_new_folder(const TrainOptions& options) {
  fs::path train_dir = options.train_dir;
  if (train_dir.empty()) {
    train_dir = make_run_folder(options.common.model_name);
    log_info("Saving to {}. To resume: {}", train_dir.string(), flags_to_resume(train_dir));
  }
  lock_.emplace(train_dir);
  if (latest_checkpoint(train_dir)) {
    fail("another job saved to {} while this one was starting. Start again to resume from there",
         train_dir.string());
  }
  return train_dir;
}

TrainDir& RunFolder::open(const RunRequest& request, const RunPlan& plan) {
  const fs::path train_dir =
      lock_ ? fs::path(plan.options.train_dir) : claim_new_folder(plan.options);
  log_changes(plan);
  folder_.emplace(folder_options(train_dir, request, plan));
  RunDescription description = plan.description;
  description.record.chosen.add({"train_dir", fs::absolute(train_dir)});
  store(description, train_dir);
  return *folder_;
}

void RunFolder::update_finished(const RunRequest& request, const RunPlan& plan) {
  folder_.emplace(folder_options(plan.options.train_dir, request, plan));
  store_data_of(plan.description, plan.options.train_dir);
}

std::string flags_to_resume(const fs::path& train_dir) {
  return "--train_dir=" + shell_quoted(train_dir.string());
}

}  // namespace tic
