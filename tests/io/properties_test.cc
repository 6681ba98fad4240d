// What is written reads back, and no damage gives a crash or, past a checksum, a wrong value.

#include <functional>

#include "io/archives/idx.h"
#include "io/checkpoints/checkpoint.h"
#include "io/checkpoints/checkpoint_state.h"
#include "io/checkpoints/table.h"
#include "io/records/example.h"
#include "io/records/tfrecord.h"
#include "io/text/labels.h"
#include "io/text/quoting.h"
#include "tests/io/made_files.h"
#include "tests/support/property.h"
#include "tests/support/saved_text.h"

namespace tic {
namespace {

// Each shorter beginning, and each byte with its lowest bit, or all of them, flipped.
std::vector<std::string> damaged_copies(const std::string& bytes) {
  std::vector<std::string> copies;
  for (size_t at = 0; at < bytes.size(); ++at) {
    copies.push_back(bytes.substr(0, at));
    copies.push_back(with_byte_flipped(bytes, at));
    copies.emplace_back(bytes)[at] ^= 1;
  }
  return copies;
}

// Nothing if it fails with an Error. Any other exception fails the test.
template <typename Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error&) {
    return std::nullopt;
  }
}

void expect_damage_is_noticed(const TempFolder& folder, std::string_view file,
                              const std::function<std::string()>& read) {
  const std::string intact = read_file(folder / file);
  const std::string expected = read();
  for (const std::string& copy : damaged_copies(intact)) {
    folder.write(file, copy);
    ASSERT_EQ(unless_refused(read).value_or(expected), expected) << file;
  }
  folder.write(file, intact);
}

std::string text_of(const Tensor& tensor) {
  return {reinterpret_cast<const char*>(tensor.data()), tensor.type().bytes()};
}

std::string dump_checkpoint(const fs::path& prefix) {
  const CheckpointReader reader(prefix);
  std::string dump;
  for (const auto& [name, type] : reader.types()) {
    dump += name + to_string(type) + text_of(reader.read(name));
  }
  return dump;
}

TEST(RoundTrip, OfARecord) {
  const TempFolder folder;
  expect_property([&](const std::string& before, const std::string& data) {
    const InputFile file(folder.write("file", frame_record(before) + frame_record(data)));
    RC_ASSERT(read_record(file, read_record(file, 0).end).data == data);
  });
}

TEST(RoundTrip, OfAnExample) {
  expect_property([](const std::string& key, const std::vector<std::string>& strings,
                     const std::vector<float>& reals, const std::vector<int64_t>& integers) {
    const Example example = {{key, strings}, {"reals", reals}, {"integers", integers}};
    const bool same = parse_example(serialize_example(example)) == example;
    RC_ASSERT(same);
  });
}

TEST(RoundTrip, OfAQuotedString) {
  expect_property([](const std::string& text) { RC_ASSERT(unquote(quote(text)).value() == text); });
}

TEST(RoundTrip, OfALabelFile) {
  const TempFolder folder;
  folder.write("model.ckpt-0.index", "");  // Beside a checkpoint, names may be any bytes.
  expect_property([&](std::vector<std::string> names) {
    names.emplace_back("last");
    write_labels(folder / "labels.txt", names);
    RC_ASSERT(read_labels(folder / "labels.txt") == names);
  });
}

TEST(RoundTrip, OfATable) {
  const TempFolder folder;
  expect_property([&](const Table& table) {
    RC_ASSERT(read_table(folder.write("table", serialize_table(table))) == table);
  });
}

TEST(RoundTrip, OfACheckpoint) {
  const TempFolder folder;
  expect_property([&](const std::vector<uint8_t>& values, int64_t step) {
    const NamedTensors tensors = {{"bytes", Tensor::of(Shape(1, values.size()), values)},
                                  {"step", Tensor::scalar(step)}};
    write_checkpoint(folder / "model", tensors);
    const CheckpointReader reader(folder / "model");
    for (const auto& [name, tensor] : tensors) {
      RC_ASSERT(reader.read(name).shape() == tensor.shape());
      RC_ASSERT(text_of(reader.read(name)) == text_of(tensor));
    }
  });
}

// Up to four short axes.
Shape any_shape(int64_t shortest_axis) {
  const auto axis = rc::gen::resize(rc::kNominalSize, rc::gen::inRange<int64_t>(shortest_axis, 5));
  return *rc::gen::container<Shape>(*rc::gen::inRange(0, 5), axis);
}

std::string any_bytes(size_t count) {
  return *rc::gen::container<std::string>(count, rc::gen::arbitrary<char>());
}

TEST(RoundTrip, OfAnIdxFile) {
  const TempFolder folder;
  expect_property([&](bool is_gzipped) {
    const Shape shape = any_shape(1);
    const std::string values = any_bytes(element_count(shape));
    const std::string bytes = idx_bytes({shape.begin(), shape.end()}, values);
    const IdxArray array = read_idx(folder.write("file", is_gzipped ? gzipped(bytes) : bytes));
    RC_ASSERT(array.shape == shape);
    RC_ASSERT(array.values == values);
  });
}

TEST(RoundTrip, OfASafetensorsFile) {
  const std::vector<std::pair<std::string, DType>> dtypes = {{"F32", DType::kFloat32},
                                                             {"F64", DType::kFloat64},
                                                             {"I32", DType::kInt32},
                                                             {"I64", DType::kInt64},
                                                             {"U8", DType::kUint8}};
  const TempFolder folder;
  expect_property([&](const std::string& before, const std::string& after) {
    const auto [code, dtype] = *rc::gen::elementOf(dtypes);
    const TensorType type{dtype, any_shape(0)};
    const std::string values = any_bytes(type.bytes());
    const std::string header =
        fmt::format(R"({{"w":{{"dtype":"{}","shape":{},"data_offsets":[{},{}]}}}})", code,
                    to_string(type.shape), before.size(), before.size() + values.size());
    const CheckpointReader reader(
        folder.write("a.safetensors", safetensors_bytes(header, before + values + after)));
    RC_ASSERT(to_string(reader.read("w").type()) == to_string(type));
    RC_ASSERT(text_of(reader.read("w")) == values);
  });
}

TEST(RoundTrip, OfAStateFileHoweverItIsSavedAgain) {
  const TempFolder folder;
  expect_property([&](const std::vector<uint16_t>& steps) {
    const std::string name = *rc::gen::element<std::string>("model.ckpt", "my \"net\"", "猫: é");
    CheckpointState state{.latest = folder / name};
    for (const int step : steps) state.all.push_back(folder / fmt::format("{}-{}", name, step));
    write_checkpoint_state(folder.path(), state);
    const Saving saving = *rc::gen::elementOf(every_saving());
    folder.write("checkpoint", saved_as(read_file(folder / "checkpoint"), saving));

    const CheckpointState read = read_checkpoint_state(folder.path()).value();
    const bool same = read.latest == state.latest && read.all == state.all;
    RC_ASSERT(same);
  });
}

TEST(Damage, ToRecordsIsNoticed) {
  const TempFolder folder;
  const fs::path path = folder.write("file", frame_record("first") + frame_record("second"));
  expect_damage_is_noticed(folder, "file", [&] {
    const InputFile file(path);
    const Record first = read_record(file, 0);
    return first.data + read_record(file, first.end).data;
  });
}

TEST(Damage, ToAGzippedIdxFileIsNoticed) {
  const TempFolder folder;
  const fs::path path = folder.write("file", gzipped(idx_bytes({2, 3}, "abcdef")));
  expect_damage_is_noticed(folder, "file", [&] { return read_idx(path).values; });
}

TEST(Damage, ToAPlainIdxFileNeverChangesItsShape) {
  const TempFolder folder;
  const fs::path path = folder.write("file", idx_bytes({2, 3}, "abcdef"));
  expect_damage_is_noticed(folder, "file", [&] { return to_string(read_idx(path).shape); });
}

TEST(Damage, ToACheckpointIsNoticed) {
  const TempFolder folder;
  fs::copy(test_data("formats/checkpoint_v2_partitioned"), folder.path());
  for (const char* file : {"model.ckpt-7.index", "model.ckpt-7.data-00000-of-00001"}) {
    expect_damage_is_noticed(folder, file,
                             [&] { return dump_checkpoint(folder / "model.ckpt-7"); });
  }
}

// As from a faulty writer: the table's checksums are right, but what it holds is not.
TEST(Damage, InsideACheckpointsEntriesNeverGivesWrongValues) {
  const TempFolder folder;
  fs::copy(test_data("formats/checkpoint_v2_partitioned"), folder.path());
  const fs::path prefix = folder / "model.ckpt-7";
  const auto read = [&] { return text_of(CheckpointReader(prefix).read("Net/fc/weights")); };
  const std::string expected = read();
  const Table intact = read_table(index_file(prefix));
  for (const auto& [key, value] : intact) {
    for (const std::string& copy : damaged_copies(value)) {
      Table table = intact;
      table[key] = copy;
      folder.write("model.ckpt-7.index", serialize_table(table));
      ASSERT_EQ(unless_refused(read).value_or(expected), expected);
    }
  }
}

TEST(Damage, ToAV1CheckpointIsNoticed) {
  const TempFolder folder;
  fs::copy(test_data("formats/checkpoint_v1_sharded"), folder.path());
  expect_damage_is_noticed(folder, "model.ckpt-7-00002-of-00003",
                           [&] { return dump_checkpoint(folder / "model.ckpt-7"); });
}

// V1 has no checksum but the table's, so a faulty writer can change values. Sizes must still hold.
TEST(Damage, SlowInsideAV1CheckpointsEntriesNeverChangesAShape) {
  const TempFolder folder;
  const Table intact = read_table(test_data("formats/checkpoint_v1_partitioned/model.ckpt-7"));
  const auto read = [&] { return CheckpointReader(folder / "v1").read("Net/fc/weights").type(); };
  for (const auto& [key, value] : intact) {
    for (const std::string& copy : damaged_copies(value)) {
      Table table = intact;
      table[key] = copy;
      folder.write("v1", serialize_table(table));
      ASSERT_EQ(unless_refused(read).value_or(floats({70, 2})), floats({70, 2}));
    }
  }
}

TEST(Damage, ToASafetensorsHeaderNeverGivesWrongValues) {
  const TempFolder folder;
  const std::string values = "abcdefghijklmnopqrstuvwx";
  const std::string intact =
      safetensors_bytes(R"({"w":{"dtype":"F32","shape":[2,3],"data_offsets":[0,24]}})", "");
  const auto read = [&] { return text_of(CheckpointReader(folder / "a.safetensors").read("w")); };
  for (const std::string& copy : damaged_copies(intact)) {
    folder.write("a.safetensors", copy + values);
    ASSERT_EQ(unless_refused(read).value_or(values), values);
  }
}

TEST(Damage, ToAnExampleGivesNothingOrAWellFormedOne) {
  const Example intact = {{"image", std::vector<std::string>{"pixels"}},
                          {"label", std::vector<int64_t>{300}}};
  for (const std::string& copy : damaged_copies(serialize_example(intact))) {
    const std::optional<Example> example = parse_example(copy);
    if (!example) continue;
    EXPECT_EQ(parse_example(serialize_example(*example)), example);
  }
}

TEST(Damage, ToALabelFileIsRefusedOrStillNamesAClass) {
  const TempFolder folder;
  for (const std::string& copy : damaged_copies("0:cat\n1:\"\\x41\\101\"\n")) {
    EXPECT_NE(unless_refused([&] { return read_labels(folder.write("labels", copy)).size(); }), 0);
  }
}

TEST(Damage, ToAStateFileNeverLeadsToAnotherCheckpoint) {
  const TempFolder folder;
  fs::copy(test_data("formats/checkpoint_v2"), folder.path());
  expect_damage_is_noticed(folder, "checkpoint", [&] { return find_checkpoint(folder.path()); });
}

}  // namespace
}  // namespace tic
