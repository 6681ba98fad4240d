#include <cstdlib>
#include <functional>

#include "base/text.h"
#include "data/datasets/shard_gaps.h"
#include "tests/data/datasets/dataset_test.h"
#include "tests/data/datasets/made_records.h"
#include "tests/io/made_files.h"
#include "tests/support/property.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using ShardNames = DatasetTest;

TEST_F(ShardNames, MayBeAnyonesOwn) {
  const std::vector<Strings> first_second_and_validation = {
      {"pets-train.tfrecord-00000-of-00002", "pets-train.tfrecord-00001-of-00002",
       "pets-validation.tfrecord-00000-of-00001"},
      {"coco_train.record-00000-of-00002", "coco_train.record-00001-of-00002", "coco_val.record"},
      {"train_a.tfrecord", "train_b.tfrecord", "val_a.tfrecord"},
      {"train_data-00000-of-00002", "train_data-00001-of-00002", "val_data-00000-of-00001"},
      {"train00-2071.tfrec", "train01-2071.tfrec", "valid00-232.tfrec"},
      {"My Pets Training 1.bin", "My Pets Training 2.bin", "My Pets Validation.bin"},
      {"test_run.train.0", "test_run.train.1", "test_run.val.0"},
      {"train-0", "train-1", "validation.tfrecords"},
      {"train/part-0", "train/part-1", "Val/part-0"}};
  for (const Strings& names : first_second_and_validation) {
    const TempFolder own;
    for (int i = 0; i < 3; ++i) own.write(names[i], records_labelled({i}));
    options.directory = own.path();
    EXPECT_THAT(read_labels_of(*open("train")), ElementsAre(0, 1)) << names[0];
    EXPECT_THAT(read_labels_of(*open("")), ElementsAre(2)) << names[0];
  }
}

TEST_F(ShardNames, WithNoSplitAreAllTrainOrEachItsOwn) {
  folder.write("cats_0.tfrecords", records_labelled({0}));
  folder.write("dogs_0.tfrecords", records_labelled({1}));
  EXPECT_THAT(read_labels_of(*open("train")), ElementsAre(0, 1));
  EXPECT_THAT(read_labels_of(*open("dogs")), ElementsAre(1));
  EXPECT_THAT(opening(""), fails_with("no test or validation split", "its splits: cats, dogs"));
}

TEST_F(ShardNames, WithNoSplitAreNotAllTrainIfOneIsHeldOut) {
  folder.write("part-0.tfrecords", records_labelled({0}));
  folder.write("holdout.tfrecords", records_labelled({1}));
  EXPECT_THAT(opening("train"), fails_with("holdout.tfrecords", "--dataset_split_name='part*'"));
  EXPECT_THAT(read_labels_of(*open("part*")), ElementsAre(0));
  EXPECT_THAT(read_labels_of(*open("holdout")), ElementsAre(1));
}

TEST_F(ShardNames, OfTheWantedSplitAreNotLeftOut) {
  folder.write("train-0", records_labelled({0}));
  folder.write("more.train.tfrec", records_labelled({1}));
  folder.write("test-0", records_labelled({2}));
  EXPECT_THAT(opening("train"), fails_with("more.train.tfrec", "--dataset_split_name='*train*'"));
  EXPECT_THAT(read_labels_of(*open("*train*")), ElementsAre(1, 0));
  EXPECT_THAT(read_labels_of(*open("test")), ElementsAre(2));
}

TEST_F(ShardNames, MayNameAnUnusualSplit) {
  folder.write("svhn-train.tfrecord-00000-of-00001", records_labelled({0}));
  folder.write("svhn-extra.tfrecord-00000-of-00001", records_labelled({1}));
  EXPECT_THAT(read_labels_of(*open("train")), ElementsAre(0));
  EXPECT_THAT(read_labels_of(*open("extra")), ElementsAre(1));
}

TEST_F(ShardNames, MayBeChosenByAPattern) {
  folder.write("cats_train.tfrecord", records_labelled({0}));
  folder.write("dogs_test.tfrecord", records_labelled({1}));
  folder.write("dogs_train.tfrecord", records_labelled({2}));
  EXPECT_THAT(opening("train"), fails_with("more than one dataset", "'*train*'"));
  EXPECT_THAT(read_labels_of(*open("*train*")), ElementsAre(0, 2));
}

TEST_F(ShardNames, LeaveOutCopiesAndOtherPeoplesFiles) {
  const std::string records = records_labelled({1});
  for (const char* name : {"train-0", "train-0.bak", "events.out.tfevents.1.train"}) {
    folder.write(name, records);
  }
  folder.write("train-0.gz", gzipped(records));
  for (const char* name : {"train-0.index", "train-notes", "model.ckpt-7.data-00000-of-00001"}) {
    folder.write(name, "something else altogether");
  }
  EXPECT_EQ(open()->size(), 1);
}

Strings gaps_among(const Strings& names) { return find_shard_gaps({names.begin(), names.end()}); }

TEST(ShardGaps, AreNamedExactlyWhenSomeAreMissing) {
  expect_property([] {
    const int total = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(1, 9));
    Strings names;
    Strings missing;
    for (int i = 0; i < total; ++i) {
      if (*rc::gen::arbitrary<bool>()) {
        names.push_back(fmt::format("pets2_train_{:05}-of-{:05}.tfrecord", i, total));
      } else {
        missing.push_back(std::to_string(i));
      }
    }
    RC_PRE(!names.empty());
    const Strings warnings = gaps_among(names);
    RC_ASSERT(warnings.size() == (missing.empty() ? 0U : 1U));
    for (const std::string& warning : warnings) {
      RC_ASSERT(warning.find(" " + join(missing, ", ") + ". ") != std::string::npos);
    }
  });
}

TEST(ShardGaps, AllowForCountingFromOneAndForNoTotal) {
  EXPECT_THAT(gaps_among({"train-1-of-2", "train-2-of-2.gz"}), IsEmpty());
  EXPECT_THAT(gaps_among({"train-1-of-3", "train-3-of-3"}), ElementsAre(HasSubstr("number 2.")));
  EXPECT_THAT(gaps_among({"train_7.tfrec", "train_9.tfrec"}), ElementsAre(HasSubstr("number 8.")));
  EXPECT_THAT(gaps_among({"train_20240101.tfrec", "train_20240301.tfrec"}), IsEmpty());
  EXPECT_THAT(gaps_among({"train-0-of-999999999"}), ElementsAre(HasSubstr("999,999,990 more")));
}

TEST(ShardGaps, IncludeTheLeftoversOfAnotherConversion) {
  EXPECT_THAT(gaps_among({"train-0-of-1", "train-0-of-2", "train-1-of-2"}),
              ElementsAre(HasSubstr("count twice")));
}

class BadShards : public DatasetTest {
 protected:
  const std::string good = records_labelled({0, 1});
};

TEST_F(BadShards, GetTheCause) {
  folder.write("train-0", good);
  for (const auto& [bytes, cause] :
       std::map<std::string, std::string>{{good.substr(0, good.size() - 1), "cut short"},
                                          {gzipped(good).substr(0, 40), "cut short"},
                                          {with_byte_flipped(good, good.size() / 2), "is damaged"},
                                          {"<html>Not found</html>", "not a TFRecord file"},
                                          {frame_record("\xff"), "not a tf.train.Example"}}) {
    folder.write("train-1", bytes);
    EXPECT_THAT(opening(), fails_with("train-1", cause));
  }
}

TEST_F(BadShards, MayBeListedInstead) {
  folder.write("train-0", good.substr(0, good.size() - 1));
  folder.write("train-1", "<html>Not found</html>");
  folder.write("train-2", good);
  options.lists_bad_files = true;
  const auto dataset = open();
  EXPECT_THAT(read_labels_of(*dataset), ElementsAre(0, 0, 1));
  EXPECT_THAT(dataset->info().bad_files,
              ElementsAre(testing::FieldsAre(folder / "train-0", HasSubstr("cut short")),
                          testing::FieldsAre(folder / "train-1", HasSubstr("not a TFRecord"))));
  options.lists_bad_files = false;
  EXPECT_THAT(opening(), fails_with("train-0 is cut short"));
}

TEST_F(BadShards, ThatAreEmptyFailOnlyIfAllAre) {
  folder.write("train-0", "");
  folder.write("train-1.gz", gzipped(""));
  folder.write("notes.txt", "");
  EXPECT_THAT(opening(), fails_with("no examples", "matches train-*", "holds notes.txt, train-0"));
  folder.write("train-2", good);
  EXPECT_THAT(open()->shard_sizes(), ElementsAre(2));
  EXPECT_EQ(open()->info().bad_files.size(), 2);
}

TEST_F(BadShards, HaveBadExamplesWhereTheNextRecordCanStillBeFound) {
  const std::string no_label =
      record_of({{"image/encoded", Strings{"x"}}, {"image/filename", Strings{"a\n.jpg"}}});
  folder.write("train-0", with_byte_flipped(good, 20) + no_label + frame_record("\xff") + good);
  for (const char* cache : {"cold", "warm"}) {
    const auto dataset = open();
    ASSERT_EQ(dataset->size(), 6) << cache;
    for (const auto& [index, cause] : std::map<int, std::string>{
             {0, "train-0, record 0: the record is damaged"},
             {2, "train-0, record 2 (a\\012.jpg): image/class/label or label should hold"},
             {3, "train-0, record 3: the record is not a tf.train.Example"}}) {
      EXPECT_THAT(std::bind_front(&Dataset::read, dataset.get(), index),
                  testing::ThrowsMessage<BadExample>(HasSubstr(cause)));
    }
    EXPECT_EQ(dataset->read(5).label(), 1);
  }
}

TEST_F(BadShards, ThatVanishAreNoBadExamples) {
  folder.write("train-0", good);
  const auto dataset = open();
  fs::remove(folder / "train-0");
  EXPECT_THAT([&] { dataset->read(0); }, fails_with("train-0, record 0: ", "No such file"));
  EXPECT_THAT([&] { dataset->read(0); }, testing::Not(testing::Throws<BadExample>()));
}

class CompressedShards : public DatasetTest {
 protected:
  CompressedShards() { setenv("XDG_CACHE_HOME", cache.path().c_str(), /*replace=*/1); }
  ~CompressedShards() override { setenv("XDG_CACHE_HOME", usual_cache.c_str(), /*replace=*/1); }

  std::vector<fs::path> copies() const {
    std::vector<fs::path> files;
    for (const auto& entry :
         fs::recursive_directory_iterator(cache_folder() / "inflated_records")) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
    return files;
  }

  const std::string usual_cache = std::getenv("XDG_CACHE_HOME");
  TempFolder cache;
};

TEST_F(CompressedShards, ReadAsPlainOnesWhateverTheirNames) {
  folder.write("pets_train_0.tfrecord.gz", gzipped(records_labelled({0, 1}, "a")));
  folder.write("pets_train_1.tfrecord", zlib_compressed(records_labelled({2}, "b")));
  folder.write("pets_train_2.tfrecord.gz", records_labelled({3}, "c"));
  const auto dataset = open();
  EXPECT_THAT(read_labels_of(*dataset), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(contents_of(*dataset), ElementsAre("a", "a", "b", "c"));
  EXPECT_THAT(dataset->location(1), testing::EndsWith("pets_train_0.tfrecord.gz, record 1"));
}

TEST_F(CompressedShards, AreInflatedOnceAndAgainWhenTheyChange) {
  folder.write("train-0", gzipped(records_labelled({0, 1})));
  open();
  const auto long_ago = fs::last_write_time(copies().at(0)) - std::chrono::hours(1);
  fs::last_write_time(copies().at(0), long_ago);
  open();
  EXPECT_EQ(fs::last_write_time(copies().at(0)), long_ago);

  folder.write("train-0", gzipped(records_labelled({2, 1, 0, 3})));
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(2, 1, 0, 3));
  EXPECT_EQ(copies().size(), 1);
}

TEST_F(CompressedShards, AreInflatedAgainWhenReplacedByOthersOfTheSameSizeAndTime) {
  const auto stored = [](const Integers& labels) {
    return zlib_compressed(records_labelled(labels), Z_NO_COMPRESSION);
  };
  const fs::path shard = folder.write("train-0", stored({0, 1}));
  const fs::file_time_type modified = fs::last_write_time(shard);
  open();
  folder.write("train-0", stored({1, 0}));
  fs::last_write_time(shard, modified);
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(1, 0));
}

TEST_F(CompressedShards, LeaveNoCopyIfTheyAreDamaged) {
  folder.write("train-0", gzipped(records_labelled({0, 1})).substr(0, 40));
  EXPECT_THAT(opening(), fails_with("cut short"));
  EXPECT_THAT(copies(), IsEmpty());
}

TEST_F(CompressedShards, AreReadEvenIfTheCacheCannotBeWritten) {
  folder.write("train-0", gzipped(records_labelled({0, 1})));
  cache.write("train_image_classifier", "in the way");
  const fs::path usual_temporary = fs::temp_directory_path();
  setenv("TMPDIR", cache.path().c_str(), /*replace=*/1);
  EXPECT_NO_THROW(EXPECT_THAT(read_labels_of(*open()), ElementsAre(0, 1)));
  setenv("TMPDIR", usual_temporary.c_str(), /*replace=*/1);
}

}  // namespace
}  // namespace tic
