#include "io/checkpoints/table.h"

#include <google/protobuf/io/coded_stream.h>
#include <leveldb/env.h>
#include <leveldb/iterator.h>
#include <leveldb/table.h>
#include <leveldb/table_builder.h>

#include <memory>
#include <new>
#include <string_view>

#include "base/error.h"
#include "base/folders.h"
#include "io/bytes.h"

namespace tic {
namespace {

constexpr uint64_t kMagic = 0xdb4775248b80fb57;
constexpr int kFooterBytes = 48;
constexpr size_t kBlockTrailerBytes = 5;  // A type and a checksum.

// LevelDB reads and writes through these two, so that no exception has to pass through it.
class StringSource : public leveldb::RandomAccessFile {
 public:
  explicit StringSource(std::string_view bytes) : bytes_(bytes) {}

  leveldb::Status Read(uint64_t offset, size_t count, leveldb::Slice* result,
                       char* /*scratch*/) const override {
    // A count below a trailer's comes from a block size so large that it wrapped round.
    if (count < kBlockTrailerBytes || offset > bytes_.size() || count > bytes_.size() - offset) {
      return leveldb::Status::Corruption("a block lies outside the file");
    }
    *result = {bytes_.data() + offset, count};
    return leveldb::Status::OK();
  }

 private:
  std::string_view bytes_;
};

struct StringSink : leveldb::WritableFile {
  leveldb::Status Append(const leveldb::Slice& more) override {
    bytes.append(more.data(), more.size());
    return leveldb::Status::OK();
  }
  leveldb::Status Close() override { return leveldb::Status::OK(); }
  leveldb::Status Flush() override { return leveldb::Status::OK(); }
  leveldb::Status Sync() override { return leveldb::Status::OK(); }

  std::string bytes;
};

// No checksum covers the footer, and LevelDB allocates whatever size it finds there.
bool footer_points_inside(std::string_view bytes) {
  constexpr int kNumbers = 4;  // An offset and a size, for the meta block and for the index block.
  const auto* footer = reinterpret_cast<const uint8_t*>(bytes.data() + bytes.size() - kFooterBytes);
  google::protobuf::io::CodedInputStream varints(footer, kFooterBytes);
  for (int i = 0; i < kNumbers; ++i) {
    uint64_t number = 0;
    if (!varints.ReadVarint64(&number) || number > bytes.size()) return false;
  }
  return true;
}

leveldb::Status parse_table(std::string_view bytes, const VisitEntry& visit) {
  if (!footer_points_inside(bytes)) return leveldb::Status::Corruption("bad footer");

  StringSource source(bytes);
  leveldb::Options options;
  options.paranoid_checks = true;  // Verifies the index block, which locates all the others.
  leveldb::Table* opened = nullptr;
  leveldb::Status status = leveldb::Table::Open(options, &source, bytes.size(), &opened);
  const std::unique_ptr<leveldb::Table> table(opened);
  if (!status.ok()) return status;

  leveldb::ReadOptions read_options;
  read_options.verify_checksums = true;
  const std::unique_ptr<leveldb::Iterator> entry(table->NewIterator(read_options));
  for (entry->SeekToFirst(); entry->Valid(); entry->Next()) {
    visit({entry->key().data(), entry->key().size()},
          {entry->value().data(), entry->value().size()});
  }
  return entry->status();  // Iterating skips a damaged block in silence.
}

}  // namespace

bool is_table(const fs::path& path) {
  if (!is_file(path)) return false;
  const InputFile file(path);
  return file.size() >= kFooterBytes &&
         file.read(file.size() - sizeof(kMagic), sizeof(kMagic)) == to_bytes(kMagic);
}

void visit_table(const fs::path& path, const VisitEntry& visit) {
  if (!is_table(path)) {
    fail("{} is cut short, or another kind of file: it does not end as a table does. Copy it again",
         path.string());
  }
  leveldb::Status status;
  try {
    status = parse_table(read_file(path), visit);
  } catch (const std::bad_alloc&) {
    // LevelDB does not show us the sizes in the index block before it uses them.
    status = leveldb::Status::Corruption("a block is too large");
  }
  if (!status.ok()) fail("{} is damaged ({}). Copy it again", path.string(), status.ToString());
}

Table read_table(const fs::path& path) {
  Table entries;
  visit_table(path,
              [&](std::string_view key, std::string_view value) { entries.emplace(key, value); });
  return entries;
}

std::string serialize_table(const Table& table) {
  leveldb::Options options;
  options.compression = leveldb::kNoCompression;
  StringSink sink;
  leveldb::TableBuilder builder(options, &sink);
  for (const auto& [key, value] : table) builder.Add(key, value);
  ensure(builder.Finish().ok(), "a table can be built in memory");
  return sink.bytes;
}

}  // namespace tic
