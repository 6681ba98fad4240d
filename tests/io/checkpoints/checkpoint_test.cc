#include "io/checkpoints/checkpoint.h"

#include <cmath>
#include <numeric>

#include "base/folders.h"
#include "io/checkpoints/table.h"
#include "tests/io/made_files.h"
#include "tests/support/matchers.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

using testing::ElementsAre;

constexpr std::string_view kData = "model.data-00000-of-00001";

template <typename T>
Tensor tensor_from(const Json& row) {
  return Tensor::of<T>(row["shape"].get<Shape>(), row["values"].get<std::vector<T>>());
}

NamedTensors recorded_tensors() {
  NamedTensors tensors;
  for (const Json& row : recorded("formats/index.json", "checkpoint_tensors")) {
    Tensor& tensor = tensors[row["name"]];
    if (row["dtype"] == "float32") tensor = tensor_from<float>(row);
    if (row["dtype"] == "float64") tensor = tensor_from<double>(row);
    if (row["dtype"] == "int32") tensor = tensor_from<int32_t>(row);
    if (row["dtype"] == "int64") tensor = tensor_from<int64_t>(row);
  }
  return tensors;
}

std::vector<std::byte> bytes_of(const Tensor& tensor) {
  return {tensor.data(), tensor.data() + tensor.type().bytes()};
}

class CheckpointFromTensorFlow : public testing::TestWithParam<const char*> {};

TEST_P(CheckpointFromTensorFlow, HasTheRecordedValues) {
  const CheckpointReader reader(test_data("formats") / GetParam() / "model.ckpt-7");
  EXPECT_EQ(reader.types().size(), 8);
  for (const auto& [name, expected] : recorded_tensors()) {
    EXPECT_EQ(reader.types().at(name), expected.type()) << name;
    EXPECT_EQ(bytes_of(reader.read(name)), bytes_of(expected)) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Layouts, CheckpointFromTensorFlow,
                         testing::Values("checkpoint_v1", "checkpoint_v1_sharded",
                                         "checkpoint_v1_partitioned", "checkpoint_v2",
                                         "checkpoint_v2_sharded", "checkpoint_v2_partitioned"));

class Checkpoint : public testing::Test {
 protected:
  Checkpoint() { write_checkpoint(prefix, {{"w", Tensor::of<float>({3}, {1, 2, 3})}}); }

  // Keeps the index's checksums right, which mere damage would not.
  void set_entry(const std::string& name, const std::string& message) const {
    Table table = read_table(index_file(prefix));
    table[name] = message;
    write_file(index_file(prefix), serialize_table(table));
  }

  void read_weights() const { CheckpointReader(prefix).read("w"); }

  TempFolder folder;
  fs::path prefix = folder / "model";
};

TEST_F(Checkpoint, IsWrittenByteForByteAsTensorFlowWritesIt) {
  write_checkpoint(prefix, recorded_tensors());
  const fs::path theirs = test_data("formats/checkpoint_v2/model.ckpt-7");
  EXPECT_EQ(read_file(index_file(prefix)), read_file(index_file(theirs)));
  EXPECT_EQ(read_file(folder / kData), read_file(data_file(theirs, 0, 1)));
}

TEST_F(Checkpoint, NamesADamagedTensor) {
  folder.write(kData, with_byte_flipped(read_file(folder / kData), 5));
  EXPECT_THAT([&] { read_weights(); }, fails_with(kData, "checksum of w"));
}

TEST_F(Checkpoint, ListsItsTensorsWithoutItsDataFile) {
  fs::remove(folder / kData);
  EXPECT_EQ(CheckpointReader(prefix).types().at("w"), floats({3}));
  EXPECT_THAT([&] { read_weights(); }, fails_with(kData, "is missing"));
}

TEST_F(Checkpoint, NamesATensorThatItLacks) {
  EXPECT_THAT([&] { CheckpointReader(prefix).read("b"); }, fails_with("no tensor named b"));
}

TEST_F(Checkpoint, LeavesOutStrings) {
  set_entry("text", "\x08\x07");  // Type 7.
  EXPECT_THAT(CheckpointReader(prefix).types(), ElementsAre(testing::Key("w")));
}

TEST_F(Checkpoint, DoesNotAllocateMoreThanItsDataFileHolds) {
  // float32 [2^32], of 2^34 bytes.
  set_entry("w", "\x08\x01\x12\x08\x12\x06\x08\x80\x80\x80\x80\x10\x28\x80\x80\x80\x80\x40");
  EXPECT_THAT([&] { read_weights(); }, fails_with("cut short", "17179869184"));
}

TEST_F(Checkpoint, RefusesATensorPastTheLimitOnOpening) {
  const std::string shape = "\x12\x08\x12\x06\x08\x81\x80\x80\x80\x10";  // [2^32 + 1]
  const auto is_refused = fails_with("w has the shape [4294967297]", "at most 4,294,967,296");
  set_entry("w", "\x08\x01" + shape);
  EXPECT_THAT([&] { const CheckpointReader reader(prefix); }, is_refused);

  const std::string contents = "\x0a\x11\x0a\x0f\x0a\x01w" + shape + "\x18\x01";
  const fs::path v1 = folder.write("v1", serialize_table({{"", contents}}));
  EXPECT_THAT([&] { const CheckpointReader reader(v1); }, is_refused);
}

TEST_F(Checkpoint, ShowsAZeroByteInANameInEachFormat) {
  const std::string name("a\0b", 3);
  set_entry(name, "\x08\x01");
  const std::string v1 = serialize_table({{"", "\x0a\x09\x0a\x07\x0a\x03" + name + "\x18\x01"}});
  const std::string safetensors = safetensors_bytes(R"({"a\u0000b":1})", "");
  for (const fs::path& path : {prefix, folder.write("v1", v1), folder.write("hub", safetensors)}) {
    EXPECT_THAT([&] { const CheckpointReader reader(path); },
                fails_with(R"("a\000b" holds a zero byte. Save or copy it again)"));
  }
}

TEST_F(Checkpoint, IsRemovedWithoutTouchingItsNeighbours) {
  for (const char* name :
       {"model.meta", "model.data-00001-of-00002", "model.txt", "model2.index"}) {
    folder.write(name, "");
  }
  remove_checkpoint(prefix);
  remove_checkpoint(prefix);
  EXPECT_FALSE(checkpoint_exists(prefix));
  EXPECT_THAT(list_folder(folder.path()).files, ElementsAre("model.txt", "model2.index"));
}

TEST_F(Checkpoint, NamesAMissingV1Shard) {
  fs::copy(test_data("formats/checkpoint_v1_sharded"), folder / "v1");
  fs::remove(folder / "v1/model.ckpt-7-00000-of-00003");
  EXPECT_THAT([&] { CheckpointReader(folder / "v1/model.ckpt-7"); },
              fails_with("model.ckpt-7-00000-of-00003 is missing"));
}

TEST_F(Checkpoint, SaysWhatAnotherKindOfFileIs) {
  const auto opening = [&](std::string_view name, std::string_view contents) {
    return [file = folder.write(name, contents)] { const CheckpointReader reader(file); };
  };
  EXPECT_THAT(opening("net.pth", "PK\x03\x04..."), fails_with("PyTorch pickle", "safetensors"));
  EXPECT_THAT(opening("net.H5", "\x89HDF"), fails_with("a Keras model"));
  EXPECT_THAT(opening("net.ckpt", "\n<!DOCTYPE html>"), fails_with("a web page"));
  EXPECT_THAT(opening("net.safetensors", "version https://git-lfs.github.com/spec/v1"),
              fails_with("git lfs pull"));
  EXPECT_THAT(opening("empty.ckpt", ""), fails_with("cut short, or no checkpoint"));
}

TEST(CheckpointOfAModel, IsTheSameInV1AndV2) {
  const CheckpointReader v1(test_data("formats/mobilenet_v1_025_v1/model.ckpt"));
  const CheckpointReader v2(test_data("formats/mobilenet_v1_025_v2/model.ckpt"));
  ASSERT_EQ(v1.types(), v2.types());
  for (const auto& [name, type] : v2.types()) {
    EXPECT_EQ(bytes_of(v1.read(name)), bytes_of(v2.read(name))) << name;
  }
}

std::vector<double> doubles_of(const Tensor& tensor) {
  if (tensor.type().dtype == DType::kInt64) {
    return {tensor.values<int64_t>().begin(), tensor.values<int64_t>().end()};
  }
  return {tensor.values<float>().begin(), tensor.values<float>().end()};
}

// To the seven digits that were recorded.
void expect_recorded_values(const Tensor& tensor, const Json& sample) {
  const std::vector<double> values = doubles_of(tensor);
  const double first = sample["first"];
  const double sum = sample["sum"];
  EXPECT_NEAR(values.front(), first, 1e-6 * std::abs(first));
  EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0), sum, 1e-6 * std::abs(sum));
}

class PublishedCheckpoint : public testing::TestWithParam<const char*> {};

TEST_P(PublishedCheckpoint, HasWhatTensorFlowReadsOrSaysThatItsDataIsMissing) {
  const std::string file = fmt::format("checkpoints/{}", GetParam());
  if (!public_data(file)) GTEST_SKIP() << kNoPublicData;
  const Json expected = Json::parse(read_file(*public_data("expected.json"))).at(file);
  const CheckpointReader reader(prefix_of(*public_data(file)));

  int64_t elements = 0;
  for (const auto& [name, type] : reader.types()) elements += type.elements();
  EXPECT_EQ(reader.types().size(), expected["tensors"]);
  EXPECT_EQ(elements, expected["elements"]);

  for (const auto& sample : expected["sample"].items()) {
    SCOPED_TRACE(sample.key());
    EXPECT_EQ(reader.types().at(sample.key()).shape, sample.value()["shape"].get<Shape>());
    if (sample.value().contains("sum")) {
      expect_recorded_values(reader.read(sample.key()), sample.value());
    } else {
      EXPECT_THAT([&] { reader.read(sample.key()); }, fails_with(".data-0000", "is missing"));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Files, PublishedCheckpoint,
                         testing::Values("converted/mobilenet_v1_025_128.ckpt.index",
                                         "index_only/mobilenet_v2_1.4_224.ckpt.index",  // Snappy.
                                         "index_only/windows_train_dir/model.ckpt-327755.index",
                                         "slim_person_detection/model.ckpt-963849.index",
                                         "v1/regression.ckpt", "v1/traffic_signs/model.ckpt"));

}  // namespace
}  // namespace tic
