#include "io/checkpoints/checkpoint_index.h"

#include <optional>
#include <string_view>

#include "base/error.h"
#include "io/checkpoints/checkpoint_messages.h"
#include "io/checkpoints/stored_shape.h"
#include "io/checkpoints/table.h"

namespace tic {
namespace {

// TensorFlow's order-preserving form: n one bits and a zero, then the number, in n bytes in all.
std::string ordered_number(int64_t number) {
  int length = 1;
  while (number >> (7 * length - 1) != 0) ++length;
  const uint64_t marked = number | ((uint64_t{1} << length) - 1) << (7 * length);
  std::string bytes;
  for (int i = length - 1; i >= 0; --i) bytes += static_cast<char>(marked >> (8 * i));
  return bytes;
}

// Slices have entries of their own, under keys that start with a zero so that they sort first.
std::string slice_key(const std::string& name, const proto::TensorSlice& slice) {
  constexpr char kWholeAxis[] = "\x7f";  // The ordered form of -1.
  std::string key = '\0' + name + '\0' + '\1';
  if (slice.extents_size() > 0) key += '\1';
  key += static_cast<char>(slice.extents_size());
  for (const auto& extent : slice.extents()) {
    key += ordered_number(extent.start());
    key += extent.has_length() ? ordered_number(extent.length()) : kWholeAxis;
  }
  return key;
}

class IndexParser {
 public:
  explicit IndexParser(const fs::path& file) : file_(file), table_(read_table(file)) {}

  CheckpointIndex parse() const {
    const auto header = message_at<proto::BundleHeader>("", "the header");
    expect(header.num_shards() > 0, "the header", "counts no data files");
    expect(!header.big_endian(), "the header", "is from a big-endian machine");

    CheckpointIndex index{.num_shards = header.num_shards()};
    for (const auto& [name, value] : table_) {
      if (name.empty() || name.front() == '\0') continue;
      check_stored_name(name, file_);
      const auto entry = message_at<proto::BundleEntry>(name, name);
      const std::optional<DType> dtype = dtype_from(entry.dtype());
      if (!dtype) continue;
      const TensorType type{*dtype, shape_from(entry.shape())};
      check_stored_shape(type.shape, file_, name);
      index.types[name] = type;
      index.pieces[name] = pieces_of(name, type, entry);
    }
    return index;
  }

 private:
  void expect(bool holds, std::string_view subject, std::string_view problem) const {
    if (holds) return;
    fail("{} cannot be used: {} {}. Save or copy the checkpoint again", file_.string(), subject,
         problem);
  }

  template <typename Message>
  Message message_at(const std::string& key, std::string_view subject) const {
    const auto entry = table_.find(key);
    expect(entry != table_.end(), subject, "is missing");
    Message message;
    expect(message.ParseFromString(entry->second), subject, "is malformed");
    return message;
  }

  std::vector<TensorPiece> pieces_of(const std::string& name, const TensorType& type,
                                     const proto::BundleEntry& entry) const {
    if (entry.slices().empty()) return {piece_at(name, Shape(type.shape.size()), type, entry)};
    std::vector<TensorPiece> pieces;
    int64_t missing = type.elements();
    for (const proto::TensorSlice& slice : entry.slices()) {
      pieces.push_back(piece_of_slice(name, type, slice));
      missing -= element_count(pieces.back().shape);
      expect(missing >= 0, name, "has slices that overlap");
    }
    expect(missing == 0, name, "lacks some of its slices");
    return pieces;
  }

  TensorPiece piece_of_slice(const std::string& name, const TensorType& whole,
                             const proto::TensorSlice& slice) const {
    const std::optional<Box> box = box_from(slice, whole.shape);
    expect(box.has_value(), name, "has a slice outside its shape");
    return piece_at(name, box->start, {whole.dtype, box->shape},
                    message_at<proto::BundleEntry>(slice_key(name, slice), "a slice of " + name));
  }

  TensorPiece piece_at(const std::string& name, const Shape& start, const TensorType& type,
                       const proto::BundleEntry& entry) const {
    expect(entry.size() == type.bytes(), name, "has a size that does not fit its shape");
    return {start, type.shape, entry.shard(), entry.offset(), entry.masked_crc32c()};
  }

  fs::path file_;
  Table table_;
};

}  // namespace

CheckpointIndex read_checkpoint_index(const fs::path& file) { return IndexParser(file).parse(); }

std::string serialize_checkpoint_index(const CheckpointIndex& index) {
  proto::BundleHeader header;
  header.set_num_shards(index.num_shards);
  header.mutable_version()->set_producer(1);
  Table table = {{"", header.SerializeAsString()}};

  for (const auto& [name, type] : index.types) {
    ensure(!name.empty() && index.pieces.at(name).size() == 1, "a tensor is named, and whole");
    const TensorPiece& piece = index.pieces.at(name).front();
    proto::BundleEntry entry;
    entry.set_dtype(code_of(type.dtype));
    proto::TensorShape& shape = *entry.mutable_shape();
    for (const int64_t size : type.shape) shape.add_axes()->set_size(size);
    entry.set_shard(piece.shard);
    entry.set_offset(piece.offset);
    entry.set_size(type.bytes());
    entry.set_masked_crc32c(piece.checksum);
    table[name] = entry.SerializeAsString();
  }
  return serialize_table(table);
}

}  // namespace tic
