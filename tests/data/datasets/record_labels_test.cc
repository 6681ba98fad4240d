#include "base/file_version.h"
#include "data/datasets/index_cache.h"
#include "tests/data/datasets/dataset_test.h"
#include "tests/data/datasets/made_records.h"
#include "tests/data/datasets/stored_tags.h"
#include "tests/io/made_files.h"

namespace tic {
namespace {

using testing::ElementsAre;

class RecordLists : public DatasetTest {
 protected:
  fs::path write(const std::string& split, const std::vector<Integers>& labels,
                 const std::string& key = "image/class/label") const {
    std::string records;
    for (const Integers& list : labels) {
      records += record_of({{"image/encoded", Strings{"x"}}, {key, list}});
    }
    return folder.write("pets_" + split + ".tfrecord", records);
  }
};

TEST_F(RecordLists, OfAnyLengthAreTags) {
  write("train", {{2, 0}, {}, {1}, {0, 1}, {1, 1, 1}, {3, 1, 2}});
  folder.write("labels.txt", "a\nb\nc\nd\n");
  for (int cached = 0; cached < 2; ++cached) {
    const auto dataset = open();
    EXPECT_TRUE(holds_tags(*dataset));
    EXPECT_THAT(names_read_from(*dataset), ElementsAre("a+c", "", "b", "a+b", "b", "b+c+d"));
    EXPECT_THAT(class_counts(*dataset), ElementsAre(2, 4, 2, 1));
    EXPECT_EQ(dataset->label(1), kUnknownLabel);
  }
  options.multi_label = false;
  EXPECT_THAT(opening(), fails_with("record 0 has 2 labels", "--multi_label=true"));
}

TEST_F(RecordLists, InOneSplitMakeTagsOfTheOthers) {
  write("train", {{0, 2}, {1}});
  write("test", {{1}, {0}});
  EXPECT_TRUE(holds_tags(*open("test")));
  folder.write("labels.txt", "a\nb\nc\n");
  EXPECT_TRUE(holds_tags(*open("test")));
  write("test", {{0, 1}});  // Alone, it would be a vector.
  EXPECT_THAT(names_read_from(*open("test")), ElementsAre("a+b"));
}

TEST_F(RecordLists, OfZerosAndOnesOfOneLengthAreVectors) {
  write("train", {{1, 0, 1, 0}, {0, 0, 0, 0}, {0, 1, 0, 0}});
  EXPECT_THAT(names_read_from(*open()), ElementsAre("0+2", "", "1"));
  EXPECT_EQ(open()->info().num_classes(), 4);
  write("train", {{1, 0}, {1, 1}, {0, 1}});
  EXPECT_THAT(names_read_from(*open()), ElementsAre("0", "0+1", "1"));
  write("train", {{1, 0, 1}, {0, 0, 1}, {0, 1}});
  EXPECT_THAT(opening(), fails_with("record 2:", "not 3 zeros and ones"));
}

TEST_F(RecordLists, ThatAreOneHotAreClasses) {
  write("train", {{0, 0, 1}, {1, 0, 0}});
  EXPECT_FALSE(holds_tags(*open()));
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(2, 0));
  folder.write("pets_train.tfrecord",
               record_of({{"image", Strings{"x"}}, {"label", std::vector<float>{0, 1, 0}}}));
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(1));
}

TEST_F(RecordLists, ThatMayBeMistakesNeedTheFlag) {
  for (const Integers& odd : {Integers{}, Integers{0, 2}}) {
    std::vector<Integers> labels(200, {2});
    labels[7] = odd;
    write("train", labels);
    options.multi_label.reset();
    EXPECT_THAT(opening(), fails_with("record 7 has", "1 of 200", "--multi_label=false"));
    options.multi_label = false;
    EXPECT_THROW(open()->read(7), BadExample);
    EXPECT_EQ(open()->label(7), kUnknownLabel);
    options.multi_label = true;
    EXPECT_EQ(open()->tags(7).size(), odd.size());
  }
}

TEST_F(RecordLists, OfBoxesAreReadOnlyIfTheirKeyIsNamed) {
  write("train", {{1, 1, 3}, {2}, {1, 1, 1}}, "image/object/class/label");
  EXPECT_THAT(opening(), fails_with("is missing", "image/object/class/label", "--label_key"));
  options.label_key = "image/object/class/label";
  options.labels_offset = 1;
  EXPECT_THAT(names_read_from(*open()), ElementsAre("1+3", "2", "1"));
  EXPECT_THAT(open()->tags(0), ElementsAre(0, 2));
}

TEST_F(RecordLists, AreNotHiddenByAnIndexOfVersion2) {
  const InputFile shard(write("train", {{1}, {0, 2}}));
  const auto [path, size, modified, changed] = version_of(shard);
  const fs::path cache = cache_slot_for(shard).file;
  make_folders(cache.parent_path());
  write_file(cache, frame_record(fmt::format("2 {} {} {} {}\n\n", size, modified, changed, path)) +
                        frame_record(to_bytes(int64_t{0}) + to_bytes(int64_t{1}) +
                                     to_bytes(read_record(shard, 0).end) + to_bytes(INT64_MIN)));
  EXPECT_THAT(names_read_from(*open()), ElementsAre("1", "0+2"));
}

using OwnSetName = DatasetTest;

TEST_F(OwnSetName, ChoosesShardsNamedAsSlimsAre) {
  folder.write("satellite_train_00000-of-00002.tfrecord", records_labelled({0, 1}));
  folder.write("satellite_train_00001-of-00002.tfrecord", records_labelled({1}));
  folder.write("satellite_validation_00000-of-00001.tfrecord", records_labelled({2}));
  folder.write("satellite_v2_train_00000-of-00001.tfrecord", records_labelled({9}));
  options.name = "satellite";
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(0, 1, 1));
  EXPECT_THAT(open()->info().class_names(), ElementsAre("0", "1", "2"));
  EXPECT_EQ(open("*train*")->size(), 3);
  folder.write("labels.txt", "0:field\n1:road\n2:water\n3:wood\n");
  EXPECT_THAT(names_read_from(*open("validation")), ElementsAre("water"));
  EXPECT_EQ(open()->info().num_classes(), 4);

  options.name = "satelite";
  EXPECT_THAT(opening(), fails_with("satelite_<split>_*.tfrecord", "Did you mean satellite?"));
  options.name = "flower";
  EXPECT_THAT(opening(), fails_with("Did you mean flowers?"));
  folder.write("flower_train_0.tfrecord", records_labelled({3}));
  EXPECT_THAT(names_read_from(*open()), ElementsAre("wood"));
}

TEST(Parquet, IsNamedWhereverItLies) {
  for (const char* name : {"train-00000-of-00001.parquet", "data/train-00000-of-00001.parquet",
                           "default/train/0000.parquet", "train-00000-of-00001", "pets.pq"}) {
    const TempFolder folder;
    const fs::path file = folder.write(name, "PAR1 columns and a footer PAR1");
    for (const fs::path& given : {folder.path(), file}) {
      const DatasetOptions options{.directory = given, .split = "train"};
      EXPECT_THAT([&] { open_dataset(options); }, fails_with(name, "is a Parquet file", "shards"));
    }
  }
}

}  // namespace
}  // namespace tic
