#include <cerrno>
#include <csignal>
#include <set>

#include "data/datasets/open_dataset.h"
#include "data/image/decode.h"
#include "io/pictures/encode_picture.h"
#include "tests/data/convert/conversions.h"
#include "tests/io/made_files.h"

namespace tic {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Each example's label and pixels, as training gets them.
using Seen = std::multiset<std::pair<int64_t, std::vector<uint8_t>>>;

Seen seen_in(const fs::path& directory, const std::string& split) {
  const auto dataset = open_dataset({.directory = directory, .split = split});
  Seen seen;
  for (int64_t i = 0; i < dataset->size(); ++i) {
    const EncodedExample example = dataset->read(i);
    seen.emplace(example.label(), decode_image(example, dataset->info().channels).levels);
  }
  return seen;
}

class OwnDataset : public ConversionTest {
 protected:
  void SetUp() override { write_photos("photos", 20); }

  void expect_same_examples(const fs::path& source, const Words& splits) const {
    for (const std::string& split : splits) {
      EXPECT_TRUE(seen_in(folder / "out", split) == seen_in(source, split)) << split;
    }
  }

  const Words photos = {"--source=photos", "--examples_per_shard=15"};
};

TEST_F(OwnDataset, ClassFoldersKeepTheirSplitsLabelsAndPixels) {
  succeed(convert(photos));
  EXPECT_THAT(files(), ElementsAre("labels.txt", "photos_train_00000-of-00003.tfrecord",
                                   "photos_train_00001-of-00003.tfrecord",
                                   "photos_train_00002-of-00003.tfrecord",
                                   "photos_validation_00000-of-00001.tfrecord"));
  EXPECT_EQ(read_file(folder / "out/labels.txt"), "0:dark\n1:light\n");
  expect_same_examples(folder / "photos", {"train", "validation"});

  const Example example = records_by_name("photos_").at("light/3.png");
  EXPECT_EQ(text_of(example, "image/encoded"), read_file(folder / "photos/light/3.png"));
  EXPECT_EQ(text_of(example, "image/format"), "png");
  EXPECT_EQ(number_of(example, "image/height"), 12);
}

TEST_F(OwnDataset, RecordsAndIdxFilesAreReadToo) {
  succeed(convert({"--source=" + test_data("formats/flowers").string(), "--dataset_name=mine"}));
  expect_same_examples(test_data("formats/flowers"), {"train", "validation"});

  fs::remove_all(folder / "out");
  folder.write("digits/train-images-idx3-ubyte", idx_bytes({2, 2, 2}, "abcdefgh"));
  folder.write("digits/train-labels-idx1-ubyte", idx_bytes({2}, "\1\0"s));
  succeed(convert({"--source=digits"}));
  expect_same_examples(folder / "digits", {"train"});
}

TEST_F(OwnDataset, TheThreadsChangeNoByte) {
  succeed(convert(photos + Words{"--num_threads=1"}));
  succeed(convert(photos + Words{"--num_threads=5", "--dataset_dir=other"}));
  EXPECT_TRUE(contents() == contents("other"));
}

TEST_F(OwnDataset, AListsOtherColumnsServeSeveralHeads) {
  folder.write("photos/train.csv",
               "file,label,size/kind\ndark/1.png,cat,big\nlight/2.png,dog,tiny\n"
               "light/3.png,cat,small\n");
  folder.write("photos/test.csv", "file,label,size/kind\ndark/4.png,dog,small\n");
  succeed(convert({"--source=photos/train.csv", "--other_label_keys=size/kind"}));

  const auto test = open_dataset({.directory = folder / "out", .head_labels = {"", "size/kind"}});
  EXPECT_THAT(test->info().class_names(), ElementsAre("cat", "dog"));
  EXPECT_THAT(test->info().class_names(1), ElementsAre("big", "small", "tiny"));
  ASSERT_EQ(test->size(), 1);
  EXPECT_EQ(test->read(0).label(), 1);
  EXPECT_EQ(test->read(0).label(1), 1);
  EXPECT_EQ(number_of(records_by_name("dataset_train").at("light/2.png"), "size/kind"), 2);
}

TEST_F(OwnDataset, AFlawedSplitIsNeverDroppedInSilence) {
  folder.write("photos/train.csv", "file,label\ndark/1.png,cat\nlight/2.png,dog\n");
  folder.write("photos/test.csv", "file\ndark/4.png\n");
  EXPECT_THAT(refusal({"--source=photos/train.csv"}),
              has_all("test.csv", "--dataset_split_name=train"));
  succeed(convert({"--source=photos/train.csv", "--dataset_split_name=train"}));
}

TEST_F(OwnDataset, OnlyLargerPicturesShrinkAndTheyKeepTheirShape) {
  folder.write("photos/dark/wide.jpg", flat_jpeg(90, {40, 100}));
  std::vector<uint8_t> stripes(64 * 32);
  for (size_t i = 0; i < stripes.size(); i += 2) stripes[i] = 200;
  folder.write("photos/dark/tall.png", encode_png(stripes, {64, 32}, 1));
  succeed(convert(photos + Words{"--max_shorter_side=16"}));

  const auto stored = records_by_name("photos_");
  EXPECT_EQ(text_of(stored.at("dark/1.png"), "image/encoded"),
            read_file(folder / "photos/dark/1.png"));
  const Example& wide = stored.at("dark/wide.jpg");
  EXPECT_EQ(text_of(wide, "image/format"), "jpg");
  EXPECT_EQ(number_of(wide, "image/width"), 40);
  EXPECT_EQ(pixels_of(wide).size, (Size{16, 40}));
  const Image tall = pixels_of(stored.at("dark/tall.png"), 1);
  ASSERT_EQ(tall.size, (Size{32, 16}));
  EXPECT_EQ(tall.row(16)[8], 100);  // The stripes are averaged, not sampled.
}

TEST_F(OwnDataset, PhotosAreStoredUpright) {
  const std::string turned_right =
      "\xff\xe1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  folder.write("photos/dark/phone.jpg", flat_jpeg(90, {8, 24}).insert(2, turned_right));
  succeed(convert(photos));
  EXPECT_EQ(pixels_of(records_by_name("photos_").at("dark/phone.jpg")).size, (Size{24, 8}));
}

TEST_F(OwnDataset, BadPicturesAreNamedAndLeftOutUpToALimit) {
  const Words flags = photos + Words{"--validation_fraction=0"};
  folder.write("photos/dark/torn.jpg", flat_jpeg(0).substr(0, 200));
  folder.write("photos/dark/empty.jpg", "");
  EXPECT_THAT(refusal(flags), has_all("torn.jpg", "empty.jpg", "--max_bad_examples is 1"));
  EXPECT_TRUE(fs::is_empty(folder / "out"));
  EXPECT_THAT(succeed(convert(flags + Words{"--max_bad_examples=2"})).log,
              has_all("torn.jpg", "empty.jpg", "train lacks 2 bad examples"));
  EXPECT_EQ(records("photos_train").size(), 40);
}

TEST_F(OwnDataset, NothingIsReplacedUnasked) {
  folder.write("out/labels.txt", "mine\nyours\n");
  folder.write("out/notes.txt", "Keep");
  EXPECT_THAT(refusal(photos), has_all("labels.txt", "--overwrite"));
  succeed(convert(photos + Words{"--overwrite"}));
  const auto before = contents();
  EXPECT_THAT(refusal(photos), has_all("photos_train_00000", "--overwrite"));
  EXPECT_THAT(refusal(photos + Words{"--dataset_name=pets", "--overwrite"}),
              HasSubstr("another dataset"));
  EXPECT_THAT(refusal({"--source=out", "--overwrite"}, 2), HasSubstr("a folder of their own"));
  EXPECT_TRUE(contents() == before);

  succeed(convert({"--source=photos", "--validation_fraction=0", "--overwrite"}));
  EXPECT_THAT(files(),
              ElementsAre("labels.txt", "notes.txt", "photos_train_00000-of-00001.tfrecord"));
}

TEST_F(OwnDataset, AKilledRunShowsNothingAndARerunWorks) {
  succeed(convert(photos + Words{"--dataset_dir=unbroken"}));
  EXPECT_EQ(start(convert(photos), "kill write photos_validation 2").wait().status, 128 + SIGKILL);
  EXPECT_THAT(files(), IsEmpty());
  succeed(convert(photos));
  EXPECT_TRUE(contents() == contents("unbroken"));
  EXPECT_FALSE(fs::exists(folder / "out/.converting"));
}

TEST_F(OwnDataset, ARerunFinishesAMoveThatWasKilled) {
  succeed(convert(photos + Words{"--dataset_dir=unbroken"}));
  EXPECT_EQ(start(convert(photos), "kill rename out/photos_ 2").wait().status, 128 + SIGKILL);
  EXPECT_THAT(succeed(convert(photos)).log, HasSubstr("interrupted conversion"));
  EXPECT_TRUE(contents() == contents("unbroken"));
}

TEST_F(OwnDataset, AFullDiskLeavesTheOldShards) {
  succeed(convert(photos));
  const auto before = contents();
  begin_trouble();
  const Outcome outcome = start(convert(photos + Words{"--overwrite", "--seed=1"}),
                                fmt::format("fail write photos_validation {}", ENOSPC))
                              .wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, HasSubstr("No space left"));
  EXPECT_TRUE(contents() == before);
  EXPECT_FALSE(fs::exists(folder / "out/.converting"));
}

TEST_F(OwnDataset, ASecondRunIsKeptOutAndASignalClearsAwayTheFirst) {
  begin_trouble();
  RunningProgram first = start(convert(photos), "hang write photos_validation");
  first.wait_for_log("Converting validation");
  EXPECT_THAT(refusal(photos), HasSubstr("another conversion"));
  first.send(SIGTERM);
  first.wait_for_log("Clearing away");
  end_trouble();
  EXPECT_EQ(first.wait().status, 128 + SIGTERM);
  EXPECT_TRUE(fs::is_empty(folder / "out"));
}

}  // namespace
}  // namespace tic
