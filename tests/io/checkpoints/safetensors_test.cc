#include <cmath>

#include "io/checkpoints/checkpoint.h"
#include "tests/io/made_files.h"
#include "tests/support/matchers.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::ElementsAre;

class Safetensors : public testing::Test {
 protected:
  CheckpointReader open(const std::string& header, std::string_view values) const {
    return CheckpointReader(folder.write("model.safetensors", safetensors_bytes(header, values)));
  }

  TempFolder folder;
};

// The library itself wrote this file.
TEST_F(Safetensors, GivesEachKindOfFloatAsFloat32) {
  const CheckpointReader reader(test_data("formats/types.safetensors"));
  for (const char* name : {"f32", "f16", "bf16"}) {
    EXPECT_EQ(reader.types().at(name), floats({2, 3}));
    EXPECT_THAT(floats_of(reader.read(name)), ElementsAre(0.5, -2, 1.25, 0, 96, -0.0078125));
  }
  EXPECT_EQ(reader.read("count").values<int64_t>()[0], 7);
  EXPECT_EQ(reader.read("empty").type(), floats({0, 3}));
  EXPECT_FALSE(reader.types().contains("mask"));
}

TEST_F(Safetensors, WidensTheEdgesOfFloat16) {
  const uint16_t bits[] = {0x0001, 0x03ff, 0x0400, 0x3555, 0x7bff, 0xfc00, 0x7e00};
  const CheckpointReader reader =
      open(R"({"w":{"dtype":"F16","shape":[7],"data_offsets":[0,14]}})", to_bytes(bits));
  EXPECT_THAT(floats_of(reader.read("w")), ElementsAre(0x1p-24, 0x3ffp-24, 0x1p-14, 0.333251953125,
                                                       65504, -INFINITY, testing::IsNan()));
}

TEST_F(Safetensors, IsKnownByItsContents) {
  fs::copy(test_data("formats/types.safetensors"), folder / "download");
  EXPECT_TRUE(CheckpointReader(folder / "download").types().contains("f32"));
}

TEST_F(Safetensors, IsRefusedAtOnceWhenCutShort) {
  EXPECT_THAT([&] { open(R"({"w":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}})", "1234"); },
              fails_with("model.safetensors", "cut short", "w lies outside"));
}

TEST_F(Safetensors, RefusesATensorPastTheLimitOnOpening) {
  EXPECT_THAT(
      [&] { open(R"({"w":{"dtype":"U8","shape":[65536,65537],"data_offsets":[0,0]}})", ""); },
      fails_with("w has the shape [65536, 65537]", "at most 4,294,967,296 values"));
}

TEST_F(Safetensors, RefusesEntriesThatCannotBe) {
  for (const std::string entry : {
           R"({"dtype":"F32","shape":[3],"data_offsets":[0,4]})",
           R"({"dtype":"F32","shape":[-1,-1],"data_offsets":[0,4]})",
           R"({"dtype":"F32","shape":[4294967296,4294967296],"data_offsets":[0,0]})",
           R"({"dtype":"F32","shape":[1],"data_offsets":[-4,0]})",
           R"({"dtype":"F32","shape":[1],"data_offsets":[0,18446744073709551615]})",
           R"({"dtype":"F32","shape":[1.5],"data_offsets":[0,4]})",
           R"({"dtype":32,"shape":[1],"data_offsets":[0,4]})",
           R"([1])",
       }) {
    EXPECT_THAT([&] { open("{\"w\":" + entry + "}", "1234"); }, fails_with("is damaged")) << entry;
  }
}

}  // namespace
}  // namespace tic
