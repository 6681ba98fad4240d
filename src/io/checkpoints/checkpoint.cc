#include "io/checkpoints/checkpoint.h"

#include "base/error.h"
#include "base/folders.h"
#include "io/checkpoints/file_kinds.h"
#include "io/checkpoints/safetensors_index.h"

namespace tic {
namespace {

StoredTensors open_any_format(const fs::path& prefix) {
  require_checkpoint(prefix);
  if (is_file(index_file(prefix))) return open_v2_checkpoint(prefix);
  if (!is_file(prefix)) return open_v1_checkpoint(prefix);

  const FileKind kind = kind_of_file(prefix);
  if (kind == FileKind::kTable) return open_v1_checkpoint(prefix);
  if (kind == FileKind::kSafetensors) return open_safetensors(prefix);
  if (kind == FileKind::kSafetensorsIndex) return open_sharded_safetensors(prefix);
  fail("{} {}", prefix.string(), why_it_is_no_checkpoint(prefix));
}

}  // namespace

CheckpointReader::CheckpointReader(const fs::path& prefix)
    : CheckpointReader(prefix, open_any_format(prefix)) {}

Tensor CheckpointReader::read(const std::string& name) const {
  if (!types().contains(name)) {
    fail("{} has no tensor named {}. Check that it is a checkpoint of this model", prefix_.string(),
         name);
  }
  return tensors_.read(name);
}

}  // namespace tic
