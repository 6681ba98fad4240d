#include "models/pretrained/pretrained.h"

#include <optional>
#include <utility>

#include "base/folders.h"
#include "base/process/watchdog.h"
#include "io/downloads/locate.h"
#include "io/file_kinds.h"
#include "models/pretrained/hub_config.h"
#include "models/pretrained/pytorch_weights.h"

namespace tic {

Pretrained open_pretrained(const std::string& checkpoint_path) {
  std::optional<Watchdog::Pause> while_downloading(std::in_place);
  const CheckpointLocation location = locate_checkpoint(checkpoint_path);
  HubConfig config = read_hub_config(location, checkpoint_path);
  while_downloading.reset();
  const CheckpointReader stored(location.prefix());
  const bool is_imported =
      is_file(stored.prefix()) && kind_of_file(stored.prefix()) == FileKind::kSafetensors;
  const CheckpointReader checkpoint =
      is_imported ? import_pytorch_weights(stored, config.architecture) : stored;
  return {.checkpoint = checkpoint,
          .is_imported = is_imported,
          .input = std::move(config.input),
          .scaling_mismatch = std::move(config.scaling_mismatch),
          .is_multi_label = config.is_multi_label,
          .class_names = {std::move(config.class_names)}};
}

}  // namespace tic
