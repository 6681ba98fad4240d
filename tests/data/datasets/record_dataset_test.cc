#include <sys/resource.h>

#include <future>
#include <thread>

#include "data/datasets/index_cache.h"
#include "tests/data/datasets/dataset_test.h"
#include "tests/data/datasets/made_records.h"
#include "tests/io/made_files.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::Optional;

constexpr std::string_view kShard = "pets_train.tfrecord";

std::string raw_record(const std::string& pixels, int64_t height, int64_t width) {
  return record_of({{"image/encoded", Strings{pixels}},
                    {"image/format", Strings{"RAW"}},
                    {"image/height", Integers{height}},
                    {"image/width", Integers{width}},
                    {"image/class/label", Integers{0}}});
}

using Records = DatasetTest;

TEST_F(Records, FromSlimReadTheSameNamedOrDetected) {
  options.directory = test_data("formats/flowers");
  for (const char* name : {"flowers", ""}) {
    options.name = name;
    const auto dataset = open("");
    const DatasetInfo& info = dataset->info();
    EXPECT_EQ(info.layout, "TFRecords (flowers)");
    EXPECT_EQ(info.split, "validation");
    EXPECT_EQ(info.num_classes(), 5);
    EXPECT_THAT(info.class_names(),
                ElementsAre("daisy", "dandelion", "roses", "sunflowers", "tulips"));
    EXPECT_EQ(info.channels, 3);
    EXPECT_THAT(info.bad_files, testing::IsEmpty());
    EXPECT_EQ(info.targets.size(), 1);
    EXPECT_THAT(read_labels_of(*dataset), ElementsAre(0, 2, 1, 3, 2, 4, 3, 0, 4, 1));
    EXPECT_THAT(dataset->shard_sizes(), ElementsAre(2, 2, 2, 2, 2));
    EXPECT_THAT(dataset->location(5), testing::EndsWith("_00002-of-00005.tfrecord, record 1"));
  }
}

TEST_F(Records, OfMnistAreGreyAndMayBeRaw) {
  options = {.directory = test_data("formats/mnist"), .name = "mnist"};
  const auto dataset = open();
  EXPECT_EQ(dataset->info().channels, 1);
  EXPECT_FALSE(dataset->read(0).raw.has_value());
  EXPECT_THAT(dataset->read(9).raw, Optional(FieldsAre(28, 28, 1)));
}

TEST_F(Records, OfMnistWithNoFormatOrSizeAreRaw) {
  folder.write("mnist_train.tfrecord", record_of({{"image/encoded", Strings{std::string(784, 'x')}},
                                                  {"image/class/label", Integers{0}}}));
  EXPECT_THAT(open()->read(0).raw, Optional(FieldsAre(28, 28, 1)));
}

TEST_F(Records, ThatAreRawMustFillTheirShape) {
  folder.write(kShard, raw_record("rgbrgb", 1, 2) + raw_record("rgbrg", 1, 2) +
                           raw_record("", int64_t{1} << 32, int64_t{1} << 32));
  const auto dataset = open();
  EXPECT_THAT(dataset->read(0).raw, Optional(FieldsAre(1, 2, 3)));
  EXPECT_THAT([&] { dataset->read(1); }, fails_with("record 1: ", "5 bytes", "1 x 2"));
  EXPECT_THAT([&] { dataset->read(2); }, fails_with("record 2: ", "image/height"));
}

TEST_F(Records, LoseTheBackgroundClassToAnOffset) {
  options = {.directory = test_data("formats/imagenet"), .name = "imagenet", .labels_offset = 1};
  const auto dataset = open();
  EXPECT_EQ(dataset->info().num_classes(), 1000);
  EXPECT_EQ(dataset->info().class_names().front(), "thing 1, object");
  EXPECT_THAT(read_labels_of(*dataset), ElementsAre(0, 999, 416, 127, 1, 998));
}

TEST_F(Records, GainAClassFromANegativeOffset) {
  folder.write(kShard, records_labelled({0, 1}));
  options.labels_offset = -1;
  EXPECT_EQ(open()->info().num_classes(), 3);
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(1, 2));
}

TEST_F(Records, AreDetectedUnderEachOfSlimsNamings) {
  for (const auto& [file, split] :
       std::map<std::string, std::string>{{"my_test_set_train_00000-of-00001.tfrecord", "train"},
                                          {"my_test_set_train.tfrecord", "train"},
                                          {"pets_extra_00000-of-00001.tfrecord", "extra"},
                                          {"pets_extra.tfrecord", "extra"},
                                          {"train-0", "train"},
                                          {"extra-00000-of-00001", "extra"},
                                          {"val.record-00000-of-00001", "val"}}) {
    folder.write(file, records_labelled({1}));
    EXPECT_EQ(open(split)->size(), 1) << file;
    EXPECT_THAT(opening("test"), fails_with("no test split")) << file;
    fs::remove(folder / file);
  }
}

TEST_F(Records, OfTwoSetsNeedAName) {
  folder.write("mnist_train.tfrecord", records_labelled({1}));
  folder.write("cifar10_train.tfrecord", records_labelled({2}));
  EXPECT_THAT(opening(), fails_with("more than one dataset", "--dataset_name"));
  options.name = "cifar10";
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(2));
}

TEST_F(Records, CountClassesOverAllSplits) {
  folder.write(kShard, records_labelled({0, 1}));
  folder.write("pets_test_0.tfrecord", records_labelled({3}));
  EXPECT_THAT(open()->info().class_names(), ElementsAre("0", "1", "2", "3"));
}

TEST_F(Records, OfANamedSetHaveSlimsClassCount) {
  folder.write("train.record-0", records_labelled({0}));
  folder.write("val.record-0", records_labelled({2}));
  options.name = "visualwakewords";
  EXPECT_EQ(open()->info().num_classes(), 2);
  EXPECT_THAT(opening("val"), fails_with("label is 2", "from 0 to 1", "Drop --dataset_name"));
}

TEST_F(Records, WithALabelOutOfRangeAreRefusedWithTheCure) {
  folder.write(kShard, records_labelled({1, 0, 2}));
  options.labels_offset = 1;
  EXPECT_THAT(opening(), fails_with(kShard, "record 1:", "from 1 to 2", "Lower --labels_offset"));
  options.labels_offset = 3;
  EXPECT_THAT(opening(), fails_with("leaves none of the dataset's 3 classes"));
  options.labels_offset = 0;
  folder.write("labels.txt", "cat\ndog\n");
  EXPECT_THAT(opening(), fails_with("record 2:", "from 0 to 1", "Add the missing classes"));
}

TEST_F(Records, NumberedFromOneAreRecognisedAndTheCureWorksForEverySplit) {
  folder.write(kShard, records_labelled({1, 3, 2}));
  folder.write("pets_test.tfrecord", records_labelled({1}));
  folder.write("labels.txt", "cat\ndog\nfish\n");
  EXPECT_THAT(opening(), fails_with("from 0 to 2", "numbered from 1", "Use --labels_offset=1"));
  options.labels_offset = 1;
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(0, 2, 1));
  EXPECT_THAT(open("test")->info().class_names(), ElementsAre("cat", "dog", "fish"));
  folder.write("labels.txt", "unused\ncat\ndog\nfish\n");
  EXPECT_THAT(open("test")->info().class_names(), ElementsAre("cat", "dog", "fish"));
}

TEST_F(Records, MayHaveAMillionClassesAtMost) {
  folder.write(kShard, records_labelled({999'999}));
  options.labels_offset = -1;
  EXPECT_THAT(opening(), fails_with("1,000,001 classes", "the limit is 1,000,000"));
}

TEST_F(Records, WithAnAbsurdLabelAreRefused) {
  folder.write(kShard, records_labelled({0, INT64_MAX}));
  folder.write("pets_test.tfrecord", records_labelled({-1}));
  EXPECT_THAT(opening("train"), fails_with("record 1:", "a real class"));
  EXPECT_THAT(opening("test"), fails_with("label is -1", "a real class"));
}

TEST_F(Records, FromTfdsNeedNoFlags) {
  const std::string png = "\x89PNG" + std::string(28 * 28 - 4, 'x');  // As long as bare pixels.
  folder.write("mnist-train.tfrecord-00000-of-00001",
               record_of({{"image", Strings{png}}, {"label", Integers{1}}}));
  folder.write("label.labels.txt", "zero\none\n");
  folder.write("dataset_info.json", "{}");
  const auto dataset = open();
  EXPECT_THAT(dataset->info().class_names(), ElementsAre("zero", "one"));
  EXPECT_THAT(dataset->read(0), FieldsAre(png, testing::Eq(std::nullopt), testing::SizeIs(1), false,
                                          "", 0, testing::_));
  EXPECT_EQ(dataset->read(0).label(), 1);
}

TEST_F(Records, WithOtherKeysListThemUntilTheyAreNamed) {
  folder.write(kShard, record_of({{"image_raw", Strings{"rgbrgb"}},
                                  {"height", Integers{1}},
                                  {"width", Integers{2}},
                                  {"fine", Integers{7}},
                                  {"coarse", Integers{3}}}));
  EXPECT_THAT(opening(), fails_with("record 0:", "image/encoded", "--image_key",
                                    "keys are: coarse, fine, height, image_raw, width"));
  options.image_key = "image_raw";
  EXPECT_THAT(opening(), fails_with("image/class/label", "is missing", "--label_key"));
  options.label_key = "image_raw";
  EXPECT_THAT(opening(),
              fails_with("image_raw should hold one integer", "but holds something else"));
  options.label_key = "fine";
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(7));
  options.label_key = "coarse";
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(3));
  EXPECT_THAT(open()->read(0).raw, Optional(FieldsAre(1, 2, 3)));
}

TEST_F(Records, OfAMissingSplitShowThePatternAndTheOthers) {
  options.directory = test_data("formats/flowers");
  EXPECT_THAT(opening("test"), fails_with("flowers_test_*.tfrecord", "flowers_train_00000",
                                          "its splits: train, validation"));
}

TEST_F(Records, HoldNothingOutBesideTheirOwnValidation) {
  options = {.directory = test_data("formats/flowers"), .validation_fraction = 0.1};
  EXPECT_THAT(opening(), fails_with("train, validation"));
}

TEST_F(Records, MayLieInMoreShardsThanFilesMayBeOpen) {
  Integers labels(100);
  for (int i = 0; i < labels.size(); ++i) {
    labels[i] = i;
    folder.write(fmt::format("train-{:05}-of-00100", i), records_labelled({i}));
  }
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit tight{64, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &tight), 0);
  EXPECT_NO_THROW(EXPECT_EQ(read_labels_of(*open()), labels));
  setrlimit(RLIMIT_NOFILE, &usual);
}

TEST_F(Records, MayBeReadFromSeveralThreads) {
  options.directory = test_data("formats/cifar10");
  const auto dataset = open();
  std::vector<std::future<Integers>> readers(4);
  for (auto& reader : readers) {
    reader = std::async(std::launch::async, [&] { return read_labels_of(*dataset); });
  }
  for (auto& reader : readers) EXPECT_THAT(reader.get(), ElementsAre(6, 8, 4, 6, 1, 4, 3, 6, 0, 7));
}

class IndexCache : public DatasetTest {
 protected:
  IndexCache() { open(); }

  // Changes the labels and the time, but not the size.
  void relabel(const Integers& labels, std::chrono::seconds later) {
    const fs::file_time_type modified = fs::last_write_time(shard);
    folder.write(kShard, records_labelled(labels));
    fs::last_write_time(shard, modified + later);
  }

  fs::path shard = folder.write(kShard, records_labelled({0, 1}));
  fs::path cache = cache_slot_for(InputFile(shard)).file;
};

TEST_F(IndexCache, SparesReadingAShardThatIsUnchanged) {
  const auto long_ago = fs::last_write_time(cache) - std::chrono::hours(1);
  fs::last_write_time(cache, long_ago);
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(0, 1));
  EXPECT_EQ(fs::last_write_time(cache), long_ago);
}

TEST_F(IndexCache, IsNotTrustedOverAShardThatChangesWhileItIsOpen) {
  const auto dataset = open();
  relabel({0, 5}, std::chrono::seconds(0));
  EXPECT_THAT([&] { dataset->read(1); }, fails_with("changed since it was indexed"));
}

TEST_F(IndexCache, IsRebuiltForAnotherShardOfTheSameSizeAndTime) {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Change times tick coarsely.
  relabel({0, 5}, std::chrono::seconds(0));
  EXPECT_EQ(open()->info().num_classes(), 6);
}

TEST_F(IndexCache, IsRebuiltWhenTheShardChanges) {
  relabel({0, 5}, std::chrono::seconds(1));
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(0, 5));
}

TEST_F(IndexCache, IsRebuiltWhicheverByteIsDamaged) {
  const std::string intact = read_file(cache);
  for (size_t at = 0; at < intact.size(); ++at) {
    write_file(cache, at % 2 == 0 ? with_byte_flipped(intact, at) : intact.substr(0, at));
    ASSERT_THAT(read_labels_of(*open()), ElementsAre(0, 1));
    ASSERT_EQ(read_file(cache), intact);
  }
}

TEST_F(IndexCache, IsSkippedIfItCannotBeWritten) {
  fs::remove(cache);
  make_folders(cache / "in the way");
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(0, 1));
}

}  // namespace
}  // namespace tic
