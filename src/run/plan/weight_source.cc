#include "run/plan/weight_source.h"

#include <algorithm>
#include <utility>

#include "run/plan/open_checkpoint.h"
#include "run/plan/shared_checkpoint.h"

namespace tic {
namespace {

WeightSource find_weight_source(TrainOptions& options, const std::optional<ResumePoint>& resumed) {
  if (resumed) return {open_checkpoint(resumed->checkpoint, options.common), resumed};
  const std::string& checkpoint_path = options.fine_tuning.checkpoint_path;
  if (checkpoint_path.empty()) return {};
  return {open_checkpoint(checkpoint_path, options.common, CheckpointUse::kToFineTune)};
}

}  // namespace

WeightSource open_weight_source(TrainOptions& options, const std::optional<ResumePoint>& resumed,
                                const Cluster& cluster) {
  WeightSource weight_source =
      cluster.is_chief() ? find_weight_source(options, resumed) : WeightSource();
  broadcast_choices(cluster, options.common);
  return weight_source;
}

}  // namespace tic
