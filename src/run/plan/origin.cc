#include "run/plan/origin.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "data/datasets/class_folders.h"
#include "models/pretrained/recognition.h"
#include "run/plan/open_checkpoint.h"
#include "run/plan/shared_checkpoint.h"

namespace tic {
namespace {

Origin find_origin(TrainOptions& options, const std::optional<ResumePoint>& resumed) {
  if (resumed) return {open_checkpoint(resumed->checkpoint, options.common), resumed};
  const std::string& checkpoint_path = options.fine_tuning.checkpoint_path;
  if (checkpoint_path.empty()) return {};
  return {open_checkpoint(checkpoint_path, options.common, CheckpointUse::kToFineTune)};
}

}  // namespace

Origin open_origin(TrainOptions& options, const std::optional<ResumePoint>& resumed,
                   const Cluster& cluster) {
  Origin origin = cluster.is_chief() ? find_origin(options, resumed) : Origin();
  take_chiefs_choices(cluster, options.common);
  return origin;
}

}  // namespace tic
