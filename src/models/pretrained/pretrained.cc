#include "models/pretrained/pretrained.h"

#include <optional>
#include <utility>

#include "base/process/watchdog_pause.h"
#include "io/checkpoints/file_kinds.h"
#include "io/downloads/locate.h"
#include "models/pretrained/hub_config.h"
#include "models/pretrained/model_card.h"
#include "models/pretrained/pytorch_weights.h"

namespace tic {

namespace {

void take_timms_roundings(HubConfig& config) {
  config.network.layer_norm_epsilon = kLayerNormEpsilon;
  std::string& crop_mode = config.input.choices.changes.crop_mode;
  if (crop_mode == "center_floor") crop_mode.clear();
  if (crop_mode == "squash_floor") crop_mode = "squash";
}

}  // namespace

Pretrained open_pretrained(const std::string& checkpoint_path, CheckpointUse use,
                           bool may_pad_otherwise) {
  std::optional<WatchdogPause> while_unpacking(std::in_place);
  const CheckpointLocation location = locate_checkpoint(checkpoint_path);
  while_unpacking.reset();
  HubConfig config = read_hub_config(location, checkpoint_path, may_pad_otherwise);
  if (use == CheckpointUse::kToFineTune) take_timms_roundings(config);
  const CheckpointReader stored(location.prefix());
  log_licence(location, checkpoint_path);
  const bool is_imported = is_safetensors(stored.prefix());
  ImportedWeights weights =
      is_imported ? import_pytorch_weights(stored, config.network) : ImportedWeights{stored};
  return {.checkpoint = std::move(weights.network),
          .is_imported = is_imported,
          .hub_commit = location.hub_commit,
          .input = std::move(config.input.choices),
          .input_mismatch = std::move(config.input.mismatch),
          .wrappers_tensors = std::move(weights.wrappers_tensors),
          .is_multi_label = config.is_multi_label,
          .is_regression = config.is_regression,
          .class_names = {std::move(config.class_names)}};
}

}  // namespace tic
