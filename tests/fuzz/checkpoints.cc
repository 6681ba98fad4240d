// TensorFlow's checkpoints, V1 and V2, and the state file that lists them.

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "io/checkpoints/checkpoint.h"
#include "io/checkpoints/checkpoint_state.h"
#include "io/checkpoints/table.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/targets.h"

namespace tic::fuzz {
namespace {

enum class Kind { kV1File, kV1Shards, kV1Layout, kV2Index, kStateFile, kCount };

// From keys and values in turn.
std::string table_of(std::span<const std::string> parts) {
  Table table;
  for (size_t key = 0; key + 1 < parts.size(); key += 2) table[parts[key]] = parts[key + 1];
  return serialize_table(table);
}

Parts parts_of_table(const fs::path& file) {
  Parts parts;
  for (const auto& [key, value] : read_table(file)) parts.insert(parts.end(), {key, value});
  return parts;
}

void read_every_tensor(const fs::path& prefix) {
  const CheckpointReader reader(prefix);
  for (const auto& [name, type] : reader.types()) {
    ensure(reader.read(name).type() == type, "a tensor has the type that is listed for it");
  }
}

// Each list of tensors, which has the empty key, starts a shard. There are two at most.
void read_v1_shards(const Parts& parts) {
  size_t cut = std::min<size_t>(2, parts.size());
  while (cut + 1 < parts.size() && !parts[cut].empty()) cut += 2;
  if (cut + 1 >= parts.size()) return read_every_tensor(scratch().write("v1", table_of(parts)));
  scratch().write("sharded/v1-00000-of-00002", table_of(std::span(parts).first(cut)));
  scratch().write("sharded/v1-00001-of-00002", table_of(std::span(parts).subspan(cut)));
  read_every_tensor(scratch() / "sharded/v1");
}

// Protocol Buffers' wire format. The fields' numbers are those in checkpoint.proto.
std::string varint(uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

std::string field(int id, int64_t number) { return varint(id << 3) + varint(number); }

std::string field(int id, const std::string& bytes) {
  return varint(id << 3 | 2) + varint(bytes.size()) + bytes;
}

// Few mutations of a message leave one that parses, so here each byte is a number instead: first a
// tensor's axes, then for each slice its start and length on each. Every slice is full of floats.
void read_v1_layout(const Parts& parts) {
  constexpr int64_t kMostValues = 4096;
  std::string axes;
  for (const int8_t size : parts.front()) axes += field(2, field(1, size));
  Table table = {{"", field(1, field(1, field(1, "w") + field(2, axes) + field(3, 1)))}};

  for (const std::string& part : std::span(parts).subspan(1)) {
    std::string box;
    int64_t values = 1;
    for (size_t at = 0; at + 1 < part.size(); at += 2) {
      const auto length = static_cast<int8_t>(part[at + 1]);
      box += field(1, field(1, static_cast<int8_t>(part[at])) + field(2, length));
      values = std::min(values * std::abs(length), kMostValues);
    }
    const std::string floats = field(5, std::string(values * sizeof(float), 'x'));
    table.emplace(std::to_string(table.size()),
                  field(2, field(1, "w") + field(2, box) + field(3, floats)));
  }
  read_every_tensor(scratch().write("v1", serialize_table(table)));
}

// The values stay as TensorFlow wrote them, so their checksums hold wherever the slices are put.
void read_v2_index(const Parts& parts) {
  static const fs::path prefix = [] {
    fs::copy(test_data("formats/checkpoint_v2_sharded"), scratch() / "v2");
    fs::copy(data_file(test_data("formats/checkpoint_v2_partitioned/model.ckpt-7"), 0, 1),
             scratch() / "v2");
    return scratch() / "v2/model.ckpt-7";
  }();
  scratch().write("v2/model.ckpt-7.index", table_of(parts));
  read_every_tensor(prefix);
}

void read_state_file(std::string_view text) {
  const fs::path folder = scratch().write("state/checkpoint", text).parent_path();
  const std::optional<CheckpointState> state = read_checkpoint_state(folder);
  ensure(state && !state->latest.empty(), "a state file that is read names a checkpoint");
}

void read(std::string_view input) {
  const auto kind = take_kind<Kind>(input);
  if (kind == Kind::kV1File) read_every_tensor(scratch().write("v1", input));
  if (kind == Kind::kV1Shards) read_v1_shards(split_parts(input));
  if (kind == Kind::kV1Layout) read_v1_layout(split_parts(input));
  if (kind == Kind::kV2Index) read_v2_index(split_parts(input));
  if (kind == Kind::kStateFile) read_state_file(input);
}

Inputs seeds() {
  const auto prefix = [](const std::string& layout) {
    return test_data("formats/checkpoint_" + layout + "/model.ckpt-7");
  };
  Parts two_shards = parts_of_table(prefix("v1_sharded") += "-00000-of-00003");
  const Parts second = parts_of_table(prefix("v1_sharded") += "-00002-of-00003");
  two_shards.insert(two_shards.end(), second.begin(), second.end());
  return {input_of(Kind::kV1File, {read_file(prefix("v1"))}),
          input_of(Kind::kV1Shards, parts_of_table(prefix("v1"))),
          input_of(Kind::kV1Shards, parts_of_table(prefix("v1_partitioned"))),
          input_of(Kind::kV1Shards, two_shards),
          input_of(Kind::kV1Layout, {{2}, {0, 1}, {1, 1}}),
          input_of(Kind::kV1Layout, {{2, 3}, {0, 2, 0, 1}, {0, 2, 1, 2}}),
          input_of(Kind::kV2Index, parts_of_table(index_file(prefix("v2_partitioned")))),
          input_of(Kind::kV2Index, parts_of_table(index_file(prefix("v2_sharded")))),
          input_of(Kind::kStateFile, {read_file(test_data("formats/checkpoint_v2/checkpoint"))}),
          input_of(Kind::kStateFile, {R"(model_checkpoint_path: "C:\\r\303\xa9\\model-1.index")"})};
}

}  // namespace

const Target kCheckpoints{"checkpoints", read, seeds};

}  // namespace tic::fuzz
