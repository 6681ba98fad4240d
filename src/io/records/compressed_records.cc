#include "io/records/compressed_records.h"

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/file_failure.h"
#include "io/records/tfrecord.h"

namespace tic {
namespace {

constexpr int64_t kBytesPerRead = 1 << 17;
constexpr int64_t kBytesPerWrite = 1 << 20;

// What a compressed file inflates to, in order. Files that `cat` has joined count as one.
class Inflater {
 public:
  explicit Inflater(const InputFile& file) : file_(file) {
    constexpr int kGzipOrZlib = 32;
    ensure(inflateInit2(&stream_, MAX_WBITS + kGzipOrZlib) == Z_OK, "zlib starts");
  }
  ~Inflater() { inflateEnd(&stream_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  // Returns fewer bytes only at the end of the file.
  std::string read_up_to(int64_t count) {
    std::string bytes(count, '\0');
    stream_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    stream_.avail_out = count;
    while (stream_.avail_out > 0 && (has_input() || is_within_stream_)) inflate_some();
    bytes.resize(count - stream_.avail_out);
    return bytes;
  }

  std::string read(int64_t count) {
    std::string bytes = read_up_to(count);
    if (bytes.size() < count) fail_cut_short();
    return bytes;
  }

  [[noreturn]] void fail_cut_short() const {
    fail("{} is cut short: its compressed records end too soon. Copy or convert it again",
         file_.path().string());
  }

 private:
  bool has_input() {
    if (stream_.avail_in == 0 && offset_ < file_.size()) {
      input_ = file_.read(offset_, std::min(kBytesPerRead, file_.size() - offset_));
      offset_ += input_.size();
      stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
      stream_.avail_in = input_.size();
    }
    return stream_.avail_in > 0;
  }

  void inflate_some() {
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) fail_cut_short();
    if (status != Z_OK && status != Z_STREAM_END) {
      fail("{} is damaged: it cannot be inflated ({}). Copy or convert it again",
           file_.path().string(), stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    is_within_stream_ = status == Z_OK;
    if (status == Z_STREAM_END) inflateReset(&stream_);
  }

  const InputFile& file_;
  int64_t offset_ = 0;
  std::string input_;
  z_stream stream_{};
  bool is_within_stream_ = false;
};

std::string first_header(const InputFile& file) {
  return file.read(0, std::min(file.size(), kRecordHeaderBytes));
}

// RFC 1950: the method is 8, and the first two bytes make a multiple of 31.
bool starts_as_zlib(std::string_view bytes) {
  if (bytes.size() < 2) return false;
  const uint8_t first = bytes[0];
  const uint8_t second = bytes[1];
  return (first & 0x8f) == Z_DEFLATED && (first * 256 + second) % 31 == 0;
}

uint64_t checked_length(std::string_view header, int64_t record, const fs::path& path) {
  const std::optional<uint64_t> length = record_length(header);
  if (!length && record == 0) {
    fail("{} is compressed, but what it holds is not a TFRecord file. Move it out of the folder",
         path.string());
  }
  if (!length) {
    fail("{} is damaged: the header of record {} has the wrong checksum. Copy or convert it again",
         path.string(), record);
  }
  check_record_length(*length, path);
  return *length;
}

}  // namespace

bool is_compressed(const InputFile& file) {
  const std::string start = first_header(file);
  // A plain file starts with a length, which may be any two bytes.
  return !record_length(start) && (start.starts_with("\x1f\x8b") || starts_as_zlib(start));
}

bool starts_with_a_record(const InputFile& file) {
  if (!is_compressed(file)) return record_length(first_header(file)).has_value();
  try {
    return record_length(Inflater(file).read(kRecordHeaderBytes)).has_value();
  } catch (const FileFailure&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

void inflate_records(const InputFile& file, const std::function<void(std::string_view)>& write) {
  Inflater inflater(file);
  for (int64_t record = 0;; ++record) {
    const std::string header = inflater.read_up_to(kRecordHeaderBytes);
    if (header.empty()) return;
    if (header.size() < kRecordHeaderBytes) inflater.fail_cut_short();
    int64_t left = checked_length(header, record, file.path()) + kRecordFooterBytes;
    write(header);
    for (; left > 0; left -= kBytesPerWrite) write(inflater.read(std::min(left, kBytesPerWrite)));
  }
}

}  // namespace tic
