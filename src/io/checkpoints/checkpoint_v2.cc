#include "io/checkpoints/checkpoint_v2.h"

#include <memory>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/folders.h"
#include "io/checkpoints/checkpoint_files.h"
#include "io/checkpoints/checkpoint_index.h"
#include "io/checkpoints/slices.h"
#include "io/crc32c.h"

namespace tic {
namespace {

std::string_view bytes_of(const Tensor& tensor) {
  return {reinterpret_cast<const char*>(tensor.data()), tensor.type().bytes()};
}

Tensor read_piece(const fs::path& prefix, const CheckpointIndex& index, const std::string& name,
                  const TensorPiece& piece) {
  const fs::path path = data_file(prefix, piece.shard, index.num_shards);
  if (!is_file(path)) {
    fail("{} is missing, and holds the values of {}. Put it beside {}", path.string(), name,
         index_file(prefix).filename().string());
  }
  const InputFile file(path);
  const TensorType type{index.types.at(name).dtype, piece.shape};
  if (type.bytes() > file.size()) {
    fail("{} is cut short: it has {} bytes, but {} alone takes {}. Copy it again", path.string(),
         file.size(), name, type.bytes());
  }

  Tensor tensor(type, allocate_on_host(type.bytes()));
  file.read_into(piece.offset, type.bytes(), tensor.data());
  if (masked_crc32c(bytes_of(tensor)) != piece.checksum) {
    fail(
        "{} is damaged: the checksum of {}, at byte {}, is wrong. Copy it again, or use another "
        "checkpoint",
        path.string(), name, piece.offset);
  }
  return tensor;
}

}  // namespace

StoredTensors open_v2_checkpoint(const fs::path& prefix) {
  const auto index = std::make_shared<CheckpointIndex>(read_checkpoint_index(index_file(prefix)));
  const auto read = [prefix, index](const std::string& name) {
    std::vector<Slice> slices;
    for (const TensorPiece& piece : index->pieces.at(name)) {
      slices.push_back({piece.start, read_piece(prefix, *index, name, piece)});
    }
    return join_slices(index->types.at(name), slices, prefix, name);
  };
  return {index->types, read};
}

void write_checkpoint(const fs::path& prefix, const NamedTensors& tensors) {
  CheckpointIndex index;
  AtomicFile data(data_file(prefix, 0, index.num_shards));
  int64_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    const std::string_view bytes = bytes_of(tensor);
    data.write(bytes);
    index.types[name] = tensor.type();
    index.pieces[name] = {{.start = Shape(tensor.shape().size()),
                           .shape = tensor.shape(),
                           .offset = offset,
                           .checksum = masked_crc32c(bytes)}};
    offset += bytes.size();
  }

  // Both are written before either appears, so that a full disk spoils no earlier checkpoint.
  AtomicFile table(index_file(prefix));
  table.write(serialize_checkpoint_index(index));
  data.commit();
  table.commit();
}

}  // namespace tic
