#include "io/archives/idx.h"

#include <zlib.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <string_view>

#include "base/error.h"
#include "base/file_failure.h"
#include "base/process/activity.h"
#include "io/byte_fields.h"

namespace tic {
namespace {

// The array is held in memory. The largest set in this format, MNIST8M, takes 6 GiB.
constexpr int64_t kMaxBytes = int64_t{8} << 30;

// A file's bytes in order, inflated if it is gzipped.
class Stream {
 public:
  explicit Stream(const fs::path& path) : checked_(path), file_(gzopen(path.c_str(), "rbe")) {
    if (!file_) fail_to("read", path);
  }

  // Grows as bytes arrive, so that a false size in a header allocates nothing.
  std::string read_up_to(int64_t count) {
    constexpr int64_t kChunkBytes = 1 << 20;
    std::string chunk(std::min(count, kChunkBytes), '\0');
    std::string bytes;
    while (bytes.size() < count) {
      const Activity activity("reading", checked_.path().native());
      const int64_t wanted = std::min<int64_t>(chunk.size(), count - bytes.size());
      const int got = gzread(file_.get(), chunk.data(), wanted);
      check_status();
      if (got == 0) break;
      bytes.append(chunk, 0, got);
    }
    return bytes;
  }

  std::string read(int64_t count) {
    std::string bytes = read_up_to(count);
    if (bytes.size() < count) fail_because("is cut short");
    return bytes;
  }

  [[noreturn]] void fail_because(std::string_view problem) const {
    fail("{} {}. Download it again", checked_.path().string(), problem);
  }

 private:
  struct Closer {
    void operator()(gzFile file) const { gzclose(file); }
  };

  void check_status() const {
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail_to("read", checked_.path());
    if (status == Z_BUF_ERROR) fail_because("is cut short");
    if (status != Z_OK) fail_because("is damaged: it cannot be read to its end");
  }

  InputFile checked_;  // Refuses a folder or a pipe, on which zlib would wait for ever.
  std::unique_ptr<gzFile_s, Closer> file_;
};

int64_t read_number(Stream& stream, size_t bytes) {
  return big_endian_at(stream.read(bytes), 0, bytes);
}

Shape read_shape(Stream& stream) {
  constexpr int64_t kUnsignedBytes = 0x000008;
  if (read_number(stream, 3) != kUnsignedBytes) {
    stream.fail_because("is not an idx file of unsigned bytes: it does not start with 00 00 08");
  }
  Shape shape(read_number(stream, 1));
  int64_t elements = 1;
  for (int64_t& size : shape) {
    size = read_number(stream, 4);
    if (size == 0) stream.fail_because("holds an empty array");
    if (size > std::numeric_limits<int>::max() || size > kMaxBytes / elements) {
      stream.fail_because(fmt::format("claims an axis of {}, too long to hold in memory", size));
    }
    elements *= size;
  }
  return shape;
}

}  // namespace

IdxArray read_idx(const fs::path& path) {
  Stream stream(path);
  IdxArray array{.shape = read_shape(stream)};
  array.values = stream.read(element_count(array.shape));
  // Reading on to the end also makes zlib verify its checksum.
  if (!stream.read_up_to(1).empty()) {
    stream.fail_because(fmt::format("holds more than its shape, {}", to_string(array.shape)));
  }
  return array;
}

}  // namespace tic
