#include <map>

#include "data/datasets/open_dataset.h"
#include "tests/data/convert/conversions.h"
#include "tests/data/datasets/made_tar_shards.h"
#include "tests/data/datasets/stored_tags.h"

namespace tic {
namespace {

using NamesByPicture = std::map<std::string, std::string>;

class FromTarShards : public ConversionTest {
 protected:
  // Sample k has the picture flat_jpeg(10 * k).
  static std::vector<SampleFiles> samples(const std::string& extension, const Words& labels) {
    std::vector<SampleFiles> all;
    for (const std::string& label : labels) {
      all.push_back({{"jpg", flat_jpeg(10 * static_cast<int>(all.size()))}, {extension, label}});
    }
    return all;
  }

  void expect_converted(const std::string& split, size_t head, bool are_tags, const Words& names,
                        const Words& head_labels = {}) const {
    const auto dataset =
        open_dataset({.directory = folder / "out", .split = split, .head_labels = head_labels});
    EXPECT_EQ(holds_tags(*dataset, head), are_tags);
    const Words read = names_read_from(*dataset, head);
    NamesByPicture found;
    NamesByPicture expected;
    for (int k = 0; k < dataset->size(); ++k) found[dataset->read(k).bytes] = read[k];
    for (int k = 0; k < std::ssize(names); ++k) expected[flat_jpeg(10 * k)] = names[k];
    EXPECT_TRUE(found == expected) << testing::PrintToString(read);
  }
};

TEST_F(FromTarShards, EveryHeadReadsBackAsItWas) {
  write_tar_shards(folder, "set/train",
                   samples("json", {R"({"tags":["sea","sky"],"time":"day","faults":[]})",
                                    R"({"tags":[],"time":"night","faults":["blur"]})",
                                    R"({"tags":["sun"],"time":"day","faults":["blur","dust"]})"}),
                   2);
  write_tar_shards(folder, "set/test",
                   samples("json", {R"({"tags":["sky"],"time":"night","faults":["dust"]})"}));
  succeed(convert({"--source=set", "--other_label_keys=time,faults"}));
  const Words heads = {"", "time", "faults"};
  expect_converted("train", 0, true, {"sea+sky", "", "sun"}, heads);
  expect_converted("train", 1, false, {"day", "night", "day"}, heads);
  expect_converted("train", 2, true, {"", "blur", "blur+dust"}, heads);
  fs::remove(folder / "out/set_train_00000-of-00001.tfrecord");
  expect_converted("test", 0, true, {"sky"}, heads);
  expect_converted("test", 2, true, {"dust"}, heads);
}

TEST_F(FromTarShards, TheFirstTwoTagsDoNotBecomeAVector) {
  folder.write("one.tar", tar_shard(samples("json", Words(2, R"({"tags":["a","b"]})"))));
  succeed(convert({"--source=one.tar"}));
  expect_converted("train", 0, true, {"a+b", "a+b"});
}

using LargeTarShards = FromTarShards;

TEST_F(LargeTarShards, ResumeExactly) {
  Words labels(24);
  for (size_t k = 0; k < labels.size(); ++k) labels[k] = std::to_string(k % 3);
  write_tar_shards(folder, "set/train", samples("cls", labels), 5);
  const Words data = {"--dataset_dir=set", "--dataset_name=", "--validation_fraction=0.25"};
  succeed(tiny(3) + data);
  succeed(tiny(8) + data);
  expect_as_unbroken(tiny(8) + data);
}

}  // namespace
}  // namespace tic
