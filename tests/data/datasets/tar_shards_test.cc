#include <set>

#include "tests/data/datasets/dataset_test.h"
#include "tests/data/datasets/made_tar_shards.h"
#include "tests/data/datasets/stored_tags.h"

namespace tic {
namespace {

using testing::ElementsAre;

class WebDataset : public DatasetTest {
 protected:
  // One sample for each label, whose picture is the prefix and its number.
  void write(const std::string& prefix, const std::string& extension,
             const std::vector<std::string>& labels, size_t per_shard = 1000) const {
    std::vector<SampleFiles> samples;
    samples.reserve(labels.size());
    for (const std::string& label : labels) {
      samples.push_back({{"jpg", prefix + std::to_string(samples.size())}, {extension, label}});
    }
    write_tar_shards(folder, prefix, samples, per_shard);
  }

  std::vector<std::string> names(const std::string& split = "train") {
    return names_read_from(*open(split));
  }
};

TEST_F(WebDataset, OfTimmHasItsSplitsAndShards) {
  const std::string byte_order_mark = "\xef\xbb\xbf";
  write("pets-train", "cls", {"0", "2", "1\r\n", byte_order_mark + "2", "0"}, 2);
  write("pets-validation", "cls", {"1"});
  folder.write("labels.txt", "cat\ndog\nfish\n");
  folder.write("assets/logo.png", "");
  folder.write("figures/preview.png", "");
  for (int cached = 0; cached < 2; ++cached) {
    const auto train = open();
    EXPECT_EQ(train->info().layout, "WebDataset (pets)");
    EXPECT_THAT(train->shard_sizes(), ElementsAre(2, 2, 1));
    EXPECT_THAT(names(), ElementsAre("cat", "fish", "dog", "fish", "cat"));
    EXPECT_EQ(train->read(3).bytes, "pets-train3");
    EXPECT_EQ(train->read(3).stored_name, "000003.jpg");
    EXPECT_THAT(names(""), ElementsAre("dog"));
  }
  EXPECT_EQ(open("*-000[01].tar")->size(), 5);
  options.directory = folder / "pets-train-0001.tar";
  EXPECT_THAT(names(), ElementsAre("dog", "fish"));
}

TEST_F(WebDataset, MayHaveSplitFoldersUnderDataAndAnUnlabelledTest) {
  write("data/train/part", "cls.txt", {"0", "1"});
  write("data/val/part", "cls.txt", {"2"});
  write("data/test/part", "json", {"{}"});
  EXPECT_EQ(open()->info().num_classes(), 3);
  EXPECT_THAT(names("validation"), ElementsAre("2"));
}

TEST_F(WebDataset, OfImg2datasetNeedsItsLabelNamed) {
  folder.write("00000.parquet", "PAR1");
  folder.write("00000.tar",
               tar_shard({{{"jpg", "a"}, {"txt", "dog"}, {"json", R"({"m":{"id":1},"w":NaN})"}},
                          {{"jpg", "b"}, {"txt", "cat"}, {"json", R"({"m":{"id":0.0}})"}}}));
  EXPECT_THAT(opening(), fails_with("(000000.jpg)", "jpg, json, txt", "m, w", "--label_key"));
  options.label_key = "txt";
  EXPECT_THAT(names(), ElementsAre("dog", "cat"));
  options.label_key = "m.id";
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(1, 0));
  options.head_labels = {"", "txt"};
  EXPECT_THAT(names_read_from(*open(), 1), ElementsAre("dog", "cat"));
}

TEST_F(WebDataset, NumbersNamesOverAllSplitsOrByTheLabelFile) {
  write("train", "json",
        {R"({"label":"rose"})", R"({"label":"daisy"})", R"({"label":"sea pink"})"});
  write("test", "json", {R"({"label":"Rose"})"});
  EXPECT_THAT(open("test")->info().class_names(), ElementsAre("daisy", "rose", "sea pink"));
  EXPECT_THAT(read_labels_of(*open("test")), ElementsAre(1));
  folder.write("labels.txt", "rose\nsea pink\ndaisy\n");
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(0, 2, 1));
  folder.write("labels.txt", "rose\nsea pink\n");
  EXPECT_THAT(opening(), fails_with("record 1:", "lacks the class \"daisy\""));
}

TEST_F(WebDataset, HasTagsInArraysAndLines) {
  write("train", "json", {R"({"tags":["sea","blue sky"]})", R"({"tags":[]})"});
  EXPECT_THAT(names(), ElementsAre("blue sky+sea", ""));
  write("train", "json", {R"({"label":[2]})", R"({"label":[0]})"});
  EXPECT_TRUE(holds_tags(*open()));
  write("train", "cls", {"[1, 0, 1]", "[0, 1, 0]"});
  EXPECT_THAT(names(), ElementsAre("0+2", "1"));
  write("train", "cls", {"3 1", "2"});
  EXPECT_THAT(names(), ElementsAre("1+3", "2"));
  write("train", "labels.txt", {"sea\r\nblue sky\r\n", "sea"});
  EXPECT_THAT(names(), ElementsAre("blue sky+sea", "sea"));
}

TEST_F(WebDataset, AsksWhetherJoinedNamesAreTags) {
  write("train", "label", {"sea sky", "sea", "sky"});
  EXPECT_THAT(opening(), fails_with("\"sea sky\"", "--multi_label=true"));
  options.multi_label = true;
  EXPECT_THAT(names(), ElementsAre("sea+sky", "sea", "sky"));
  options.multi_label = false;
  EXPECT_THAT(names(), ElementsAre("sea sky", "sea", "sky"));
}

TEST_F(WebDataset, GroupsFilesByTheirPathUpToTheFirstDot) {
  folder.write("train.tar", tar({{"README.md", "text"},
                                 {"__meta__/a.cls", "9"},
                                 {"v1.0/._a.jpg", "of the Finder"},
                                 {"v1.0/a.JPG", "first"},
                                 {"v2.0/a.cls", "1"},
                                 {"v1.0/a.mask.png", "mask"},
                                 {"v1.0/a.cls", "0"},
                                 {"././@LongLink", "v2.0/a.png", 'L'},
                                 {"cut", "second"},
                                 {"pax", "18 comment= path=\n19 path=v1.0/a.cls\n", 'x'},
                                 {"cut", "2"},
                                 {"v1.0/a.webp", "third"}}));
  EXPECT_THAT(contents_of(*open()), ElementsAre("first", "second", "third"));
  EXPECT_THAT(read_labels_of(*open()), ElementsAre(0, 1, 2));
  options.image_key = "mask.png";
  EXPECT_EQ(open()->read(0).bytes, "mask");
}

TEST_F(WebDataset, ReportsEachBadSample) {
  folder.write("train.tar", tar({{"0.jpg", "a"},
                                 {"0.cls", "1"},
                                 {"1.jpg", "b"},
                                 {"2.cls", "0"},
                                 {"3.jpg", "", '2', "0.jpg"},
                                 {"3.cls", "0"},
                                 {"4.jpg", "c"},
                                 {"4.png", "d"},
                                 {"4.cls", "0"},
                                 {"5.jpg", "e"},
                                 {"5.json", "{\"label\":"}}));
  for (int cached = 0; cached < 2; ++cached) {
    const auto dataset = open();
    ASSERT_EQ(dataset->size(), 6);
    int64_t index = 0;
    for (const char* reason : {"no label", "no picture", "link", "--image_key", "valid JSON"}) {
      ++index;
      EXPECT_THAT([&] { dataset->read(index); },
                  testing::ThrowsMessage<BadExample>(testing::HasSubstr(reason)));
      EXPECT_EQ(dataset->label(index), kUnknownLabel);
    }
  }
}

TEST_F(WebDataset, RefusesAShardThatIsMissingShortOrCompressed) {
  write("train", "cls", {"0", "1", "0", "1"}, 1);
  const std::string second = read_file(folder / "train-0001.tar");
  fs::remove(folder / "train-0001.tar");
  EXPECT_THAT(opening(), fails_with("Shards are missing", "number 1"));
  folder.write("train-0001.tar.gz", gzipped(second));
  EXPECT_THAT(opening(), fails_with("train-0001.tar.gz is compressed", "gunzip"));
  for (const size_t length : {0, 700, 1024, 2048}) {
    folder.write("train-0001.tar", second.substr(0, length));
    EXPECT_THAT(opening(), fails_with("train-0001.tar is cut short")) << length;
  }
  folder.write("train-0001.tar", second);
  EXPECT_EQ(open()->size(), 4);
  folder.write("_info.json",
               R"({"splits":{"train":{"filenames":["train-0000.tar","train-0004.tar"]}}})");
  EXPECT_THAT(opening(), fails_with("Shards are missing", "train-0004.tar"));
}

TEST_F(WebDataset, NoticesAShardThatChangesWhileItIsOpen) {
  write("train", "cls", {"0", "1"});
  const auto dataset = open();
  folder.write("train-0000.tar", tar_shard({{{"jpg", "other"}, {"cls", "1"}}}, 5));
  EXPECT_THAT([&] { dataset->read(0); }, fails_with("changed since it was indexed"));
}

TEST_F(WebDataset, HoldsOutByContents) {
  std::vector<std::string> labels(20, "0");
  labels.resize(40, "1");
  write("train", "cls", labels, 7);
  options.validation_fraction = 0.25;
  const std::vector<std::string> train = contents_of(*open());
  std::set<std::string> all(train.begin(), train.end());
  for (const std::string& held_out : contents_of(*open("validation"))) all.insert(held_out);
  EXPECT_EQ(all.size(), 40);
  EXPECT_THAT(class_counts(*open("validation")), ElementsAre(5, 5));
  EXPECT_EQ(train.size(), 30);
}

TEST_F(WebDataset, IsNotAnArchiveOfClassFolders) {
  const fs::path archive = folder.write("train.tar", tar({{"cat/1.jpg", "a"}, {"dog/1.jpg", "b"}}));
  EXPECT_THAT(opening(), fails_with("no WebDataset shard", "Unpack it", "--source"));
  options.directory = archive;
  EXPECT_THAT(opening(), fails_with("no WebDataset shard"));

  options = {.directory = folder.path(), .validation_fraction = 0};
  folder.write("train.tar", tar({{"cat/1.jpg", "a"}, {"cat/1.txt", "0 0.5 0.5 0.1 0.1"}}));
  EXPECT_THAT(opening(), fails_with("no label", "unpack it"));
  folder.write("cat/1.jpg", "a");
  folder.write("dog/1.jpg", "b");
  EXPECT_THAT(names(), ElementsAre("cat", "dog"));
}

}  // namespace
}  // namespace tic
