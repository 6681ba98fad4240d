#include "tests/data/convert/conversions.h"

#include "base/folders.h"
#include "data/image/decode.h"
#include "io/pictures/encode_picture.h"
#include "io/records/tfrecord.h"

namespace tic {

std::string flat_jpeg(int level, Size size) {
  return encode_jpeg(std::vector<uint8_t>(size.area() * 3, level), size, 3, /*quality=*/90);
}

std::string text_of(const Example& example, std::string_view key) {
  return std::get<std::vector<std::string>>(example.at(std::string(key))).at(0);
}

int64_t number_of(const Example& example, std::string_view key) {
  return std::get<std::vector<int64_t>>(example.at(std::string(key))).at(0);
}

Image pixels_of(const Example& example, int channels) {
  return decode_image({.bytes = text_of(example, "image/encoded")}, channels);
}

std::string ConversionTest::refusal(const Words& flags, int status) const {
  const Outcome outcome = run(convert(flags));
  EXPECT_EQ(outcome.status, status) << outcome.log;
  return outcome.log;
}

Words ConversionTest::files(const std::string& name) const {
  return list_folder(folder / name).files;
}

std::map<std::string, std::string> ConversionTest::contents(const std::string& name) const {
  std::map<std::string, std::string> all;
  for (const std::string& file : files(name)) all[file] = read_file(folder / name / file);
  return all;
}

std::vector<Example> ConversionTest::records(std::string_view prefix) const {
  std::vector<Example> examples;
  for (const std::string& name : files()) {
    if (!name.starts_with(prefix)) continue;
    const InputFile file(folder / "out" / name);
    for (int64_t offset = 0; offset < file.size();) {
      const Record record = read_record(file, offset);
      examples.push_back(parse_example(record.data).value());
      offset = record.end;
    }
  }
  return examples;
}

std::map<std::string, Example> ConversionTest::records_by_name(std::string_view prefix) const {
  std::map<std::string, Example> named;
  for (const Example& example : records(prefix)) {
    EXPECT_TRUE(named.emplace(text_of(example, "image/filename"), example).second);
  }
  return named;
}

}  // namespace tic
