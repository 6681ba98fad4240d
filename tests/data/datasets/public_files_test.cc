#include <gmock/gmock.h>

#include <cstdio>
#include <map>
#include <set>
#include <string>

#include "data/datasets/open_dataset.h"
#include "data/image/decode.h"
#include "tests/support/matchers.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

#ifdef TIC_WITH_OPENCV
constexpr bool kReadsBmpAndWebp = true;
#else
constexpr bool kReadsBmpAndWebp = false;
#endif

// Other people's pictures and records, against what TensorFlow and Pillow read from them.
class PublicFiles : public testing::Test {
 protected:
  void SetUp() override {
    const auto index = public_data("expected.json");
    if (!index) GTEST_SKIP() << kNoPublicData;
    expected = Json::parse(read_file(*index));
  }

  void expect_pixels(const Image& image, const Json& facts) const {
    EXPECT_EQ(image.size, (Size{facts["shape"][0], facts["shape"][1]}));
    const fs::path file =
        folder.write("pixels", std::string(image.levels.begin(), image.levels.end()));
    // NOLINTNEXTLINE(bugprone-command-processor): the path is the test's own.
    FILE* output = popen(fmt::format("sha256sum < '{}'", file.string()).c_str(), "r");
    std::string digits(16, ' ');
    digits.resize(std::fread(digits.data(), 1, digits.size(), output));
    pclose(output);
    EXPECT_EQ(Json(digits), facts["sha256"]);
  }

  void expect_labels(const Dataset& dataset, const Json& facts) const {
    ASSERT_EQ(dataset.size(), facts["records"]);
    std::map<std::string, int> counts;
    for (int64_t i = 0; i < dataset.size(); ++i) {
      const int64_t label = dataset.read(i).label();
      ++counts[std::to_string(label)];
      if (i < facts["first_labels"].size()) {
        EXPECT_EQ(label, facts["first_labels"][i]);
      }
    }
    EXPECT_EQ(Json(counts), facts["label_counts"]);
  }

  static DatasetOptions records(const std::string& name, const std::string& split) {
    return {.directory = *public_data("records/" + name), .split = split};
  }

  Json expected;
  TempFolder folder;
};

TEST_F(PublicFiles, PicturesHaveTheRecordedPixels) {
  for (const auto& file : fs::directory_iterator(*public_data("images"))) {
    SCOPED_TRACE(file.path());
    const Json& facts = expected.at("images/" + file.path().filename().string());
    const bool through_opencv = facts["format"] == "BMP" || facts["format"] == "WEBP";
    if (through_opencv && !kReadsBmpAndWebp) continue;
    const EncodedExample example{.bytes = read_file(file.path())};
    // TensorFlow refuses WebP, and misreads a BMP's palette.
    expect_pixels(decode_image(example, 3), facts[through_opencv ? "pillow" : "tf"]);
    if (facts["format"] != "JPEG") continue;
    expect_pixels(decode_image(example, 3, whole, JpegDct::kAccurate), facts["tf_accurate_dct"]);
  }
}

TEST_F(PublicFiles, OnlyThePhotoThatSaysSoIsTurned) {
  for (const auto& file : fs::directory_iterator(*public_data("images"))) {
    const Json& facts = expected.at("images/" + file.path().filename().string());
    if (!kReadsBmpAndWebp && (facts["format"] == "BMP" || facts["format"] == "WEBP")) continue;
    const Json& shape = facts["pillow"]["shape"];
    const bool is_on_its_side = facts.value("exif_orientation", 1) == 6;
    EXPECT_EQ(picture_size({.bytes = read_file(file.path()), .exif_rotation = true}),
              (Size{shape[is_on_its_side ? 1 : 0], shape[is_on_its_side ? 0 : 1]}))
        << file.path();
  }
}

TEST_F(PublicFiles, RecordsHaveTheRecordedLabelsAndPixels) {
  const std::map<std::string, std::string> split_of = {
      {"build_image_data/validation-00000-of-00001", "validation"},
      {"detection/pets_examples.record", "train"},
      {"imagenet_layout/train-00000-of-00008", "train"},
      {"imagenet_layout/validation-00000-of-00002", "validation"},
      {"mixed_formats/decode_image_test_case.tfrecord", "test"},
      {"slim_flowers/flowers_validation_00001-of-00005.tfrecord", "validation"},
      {"slim_mnist/mnist_test.tfrecord", "test"},
      {"slim_mnist/mnist_train.tfrecord", "train"},
      {"tfds_cifar10/cifar10_test.tfrecord", "test"},
      {"tfds_cifar10/cifar10_train.tfrecord", "train"}};
  for (const auto& [file, split] : split_of) {
    SCOPED_TRACE(file);
    const Json& facts = expected.at("records/" + file);
    DatasetOptions options = records(fs::path(file).parent_path(), split);
    if (file.starts_with("detection")) options.label_key = facts["label_key"];
    // Some are a few of their set's shards.
    if (file.find("-of-") != std::string::npos) options.split = "*" + split + "*";
    const auto dataset = open_dataset(options);
    expect_labels(*dataset, facts);
    expect_pixels(decode_image(dataset->read(0), 3), facts["first_image_tf"]);

    std::set<std::pair<int64_t, int64_t>> sizes;
    for (int64_t i = 0; i < dataset->size(); ++i) {
      const Size size = decode_image(dataset->read(i), 3).size;
      sizes.insert({size.height, size.width});
    }
    EXPECT_EQ(sizes.size(), facts["distinct_sizes"]);
    EXPECT_EQ(Json({sizes.begin()->first, sizes.rbegin()->first}), facts["height_range"]);
  }
}

TEST_F(PublicFiles, RecordsForDetectionListTheirKeys) {
  EXPECT_THAT([] { open_dataset(records("detection", "train")); },
              fails_with("record 0 (", "image/object/class/label", "--label_key"));
}

TEST_F(PublicFiles, RecordsInGzipAreReadButHoldNoPictureFiles) {
  const auto dataset = open_dataset(records("gzip", ""));
  expect_labels(*dataset, expected.at("records/gzip/validation-00000-of-00001.tfrecord.gz"));
  EXPECT_THAT([&] { decode_image(dataset->read(0), 3); }, fails_with("not a JPEG", "base64"));
}

TEST_F(PublicFiles, RecordsNumberedFromOneAreRecognised) {
  const fs::path original = *public_data("records/build_image_data");
  fs::create_symlink(fs::absolute(original / "validation-00000-of-00001"), folder / "validation-0");
  fs::copy(original / "mylabels.txt", folder / "labels.txt");
  DatasetOptions options{.directory = folder.path()};
  EXPECT_THAT([&] { open_dataset(options); },
              fails_with("from 0 to 32", "from 1 to 33", "numbered from 1", "--labels_offset=1"));
  options.labels_offset = 1;
  const auto dataset = open_dataset(options);
  EXPECT_EQ(dataset->info().num_classes(), 33);
  EXPECT_EQ(dataset->info().class_names().front(), "16");
  EXPECT_EQ(dataset->read(0).label(), 20);
}

}  // namespace
}  // namespace tic
