#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

// A TFRecord file is records end to end. Each is a length, its checksum, data and its checksum.
namespace tic {

constexpr int64_t kRecordHeaderBytes = 12;
constexpr int64_t kRecordFooterBytes = 4;
constexpr int64_t kMaxRecordBytes = int64_t{1} << 30;

struct Record {
  std::string data;
  int64_t end = 0;        // Where the next record starts, or the file ends.
  bool is_intact = true;  // Whether the data has the right checksum.
};

// Verifies both checksums. A failure names the file and the offset.
Record read_record(const InputFile& file, int64_t offset);

// Likewise, but damage to the data alone is no failure, since the next record can still be found.
Record read_record_even_if_damaged(const InputFile& file, int64_t offset);

// The length of a record's data. Nothing unless the bytes start with a valid header.
std::optional<uint64_t> record_length(std::string_view header);

// Fails for a length above kMaxRecordBytes.
void check_record_length(uint64_t length, const fs::path& file);

// The bytes to append to a file, to add a record to it.
std::string frame_record(std::string_view data);

}  // namespace tic
