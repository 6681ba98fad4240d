#include "io/records/tfrecord.h"

#include "base/error.h"
#include "base/text.h"
#include "io/bytes.h"
#include "io/crc32c.h"

namespace tic {
namespace {

std::string with_checksum(std::string_view bytes) {
  return std::string(bytes) + to_bytes(masked_crc32c(bytes));
}

bool ends_with_its_checksum(std::string_view bytes) {
  const size_t length = bytes.size() - sizeof(uint32_t);
  return masked_crc32c(bytes.substr(0, length)) == from_bytes<uint32_t>(bytes.substr(length));
}

[[noreturn]] void fail_cut_short(const InputFile& file, int64_t offset) {
  fail(
      "{} is cut short: it ends at byte {}, inside the record at byte {}. Copy or convert it again",
      file.path().string(), file.size(), offset);
}

[[noreturn]] void fail_damaged(const InputFile& file, int64_t offset) {
  fail("{} is damaged: the checksum of the record at byte {} is wrong. Copy or convert it again",
       file.path().string(), offset);
}

// A bad first header more often means another kind of file than a damaged one.
[[noreturn]] void fail_foreign(const InputFile& file) {
  fail(
      "{} is not a TFRecord file: the checksum of the record at byte 0 is wrong. Move it out of "
      "the folder, or copy it again",
      file.path().string());
}

}  // namespace

Record read_record(const InputFile& file, int64_t offset) {
  Record record = read_record_even_if_damaged(file, offset);
  if (!record.is_intact) fail_damaged(file, offset);
  return record;
}

Record read_record_even_if_damaged(const InputFile& file, int64_t offset) {
  if (file.size() - offset < kRecordHeaderBytes + kRecordFooterBytes) fail_cut_short(file, offset);
  const std::optional<uint64_t> length = record_length(file.read(offset, kRecordHeaderBytes));
  if (!length && offset == 0) fail_foreign(file);
  if (!length) fail_damaged(file, offset);

  const int64_t start = offset + kRecordHeaderBytes;
  const uint64_t room = file.size() - start - kRecordFooterBytes;
  if (*length > room) fail_cut_short(file, offset);
  check_record_length(*length, file.path());

  Record record{.data = file.read(start, *length + kRecordFooterBytes)};
  record.is_intact = ends_with_its_checksum(record.data);
  record.end = start + record.data.size();
  record.data.resize(*length);
  return record;
}

std::optional<uint64_t> record_length(std::string_view header) {
  if (header.size() < kRecordHeaderBytes) return std::nullopt;
  if (!ends_with_its_checksum(header.substr(0, kRecordHeaderBytes))) return std::nullopt;
  return from_bytes<uint64_t>(header);
}

void check_record_length(uint64_t length, const fs::path& file) {
  if (length <= kMaxRecordBytes) return;
  fail("{} has a record of {}, and the limit is {}. Convert it again, with one picture a record",
       file.string(), format_bytes(length), format_bytes(kMaxRecordBytes));
}

std::string frame_record(std::string_view data) {
  return with_checksum(to_bytes<uint64_t>(data.size())) + with_checksum(data);
}

}  // namespace tic
