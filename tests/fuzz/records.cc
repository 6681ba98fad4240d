// TFRecord files, plain and compressed, and the Examples in them.

#include "base/error.h"
#include "data/datasets/record_example.h"
#include "io/crc32c.h"
#include "io/records/compressed_records.h"
#include "io/records/example.h"
#include "io/records/tfrecord.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/targets.h"
#include "tests/io/made_files.h"

namespace tic::fuzz {
namespace {

enum class Kind { kAsItIs, kToBeGzipped, kRecords, kHeaderThenBytes, kCount };

std::string framed(const Parts& records) {
  std::string file;
  for (const std::string& record : records) file += frame_record(record);
  return file;
}

// The length is any that the input starts with, and has the right checksum.
std::string with_sound_header(std::string_view input) {
  const std::string length(input.substr(0, sizeof(uint64_t)));
  return (length + to_bytes(masked_crc32c(length))).append(input.substr(length.size()));
}

std::string file_of(std::string_view input) {
  const auto kind = take_kind<Kind>(input);
  if (kind == Kind::kAsItIs) return std::string(input);
  if (kind == Kind::kRecords) return framed(split_parts(input));
  return kind == Kind::kToBeGzipped ? gzipped(with_sound_header(input)) : with_sound_header(input);
}

void read_example(const Record& record, RecordLocation place) {
  const StoredLabel label = stored_label(record, place, {});
  const auto [example, labels] = unpack_record(record, place, {}, RawImageShape{2, 2, 1});
  ensure(labels.front().numbers == label.numbers, "indexing and reading find the same label");
  if (!example.raw) return;
  const auto [height, width, channels] = *example.raw;
  ensure(example.bytes.size() == 1.0 * height * width * channels, "bare pixels fill their shape");
}

void read_plain(const InputFile& file) {
  for (int64_t offset = 0, number = 0; offset < file.size(); ++number) {
    const Record record = read_record(file, offset);
    ensure(frame_record(record.data) == file.read(offset, record.end - offset),
           "a record is all that lies between its offset and its end");
    read_example(record, {file.path(), number});
    offset = record.end;
  }
}

void read(std::string_view input) {
  const InputFile file(scratch().write("records", file_of(input)));
  const bool looks_like_records = starts_with_a_record(file);
  if (is_compressed(file)) {
    std::string plain;
    inflate_records(file, [&](std::string_view bytes) { plain += bytes; });
    read_plain(InputFile(scratch().write("inflated", plain)));
    ensure(looks_like_records || plain.empty(), "a file that can be read is recognised");
  } else {
    read_plain(file);
    ensure(looks_like_records || file.size() == 0, "a file that can be read is recognised");
  }
}

Inputs seeds() {
  using Strings = std::vector<std::string>;
  using Integers = std::vector<int64_t>;
  const std::string from_slim =
      read_record(InputFile(test_data("formats/imagenet/train-00000-of-00002")), 0).data;
  const std::string from_tfds =
      serialize_example({{"image", Strings{"picture"}}, {"label", Integers{3}}});
  const Example bare = {{"image/encoded", Strings{"abcd"}},
                        {"image/format", Strings{"raw"}},
                        {"image/class/label", Integers{1}}};
  Example sized = bare;
  sized.insert({{"image/height", Integers{1}},
                {"image/width", Integers{4}},
                {"image/channels", Integers{1}}});

  const std::string file = framed({from_tfds, serialize_example(bare)});
  const std::string unsealed = std::string(file).erase(sizeof(uint64_t), sizeof(uint32_t));
  return {input_of(Kind::kAsItIs, {file}),
          input_of(Kind::kAsItIs, {gzipped(file)}),
          input_of(Kind::kToBeGzipped, {unsealed}),
          input_of(Kind::kHeaderThenBytes, {unsealed}),
          input_of(Kind::kRecords, {from_slim}),
          input_of(Kind::kRecords, {from_tfds, serialize_example(bare), serialize_example(sized)})};
}

}  // namespace

const Target kRecords{"records", read, seeds};

}  // namespace tic::fuzz
