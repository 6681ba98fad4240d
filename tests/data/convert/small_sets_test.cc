#include <set>

#include "data/datasets/open_dataset.h"
#include "io/archives/cifar.h"
#include "io/text/labels.h"
#include "tests/data/convert/conversions.h"
#include "tests/io/downloads/made_archives.h"
#include "tests/support/web_server.h"

namespace tic {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A picture's levels tell its label, their channel and their place.
uint8_t cifar_level(int label, int channel, int pixel) {
  return 20 * label + 7 * channel + pixel % 37;
}

std::string cifar_planes(int label) {
  std::string planes;
  for (int channel = 0; channel < 3; ++channel) {
    for (int pixel = 0; pixel < kCifarSide * kCifarSide; ++pixel) {
      planes += static_cast<char>(cifar_level(label, channel, pixel));
    }
  }
  return planes;
}

std::string binary_batch(char first, char second) {
  return first + cifar_planes(first) + second + cifar_planes(second);
}

// As Python 2's cPickle writes such a dict, with protocol 2.
std::string pickled_batch(char first, char second) {
  return "\x80\x02}q\x01(U\x0b"
         "batch_labelq\x02U\x05"
         "batchq\x03U\x06labelsq\x04]q\x05(K"s +
         first + "K" + second +
         "eU\x04"
         "dataq\x06"
         "cnumpy.core.multiarray\n_reconstruct\nq\x07"
         "cnumpy\nndarray\nq\x08K\x00\x85U\x01"
         "b\x87Rq\t(K\x01K\x02M\x00\x0c\x86"
         "cnumpy\ndtype\nq\nU\x02u1K\x00K\x01\x87Rq\x0b(K\x03U\x01|NNN"
         "J\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb\x89T\x00\x18\x00\x00"s +
         cifar_planes(first) + cifar_planes(second) +
         "tbU\tfilenamesq\x0c]q\r(U\x05"
         "a.pngq\x0eU\x05"
         "b.pngq\x0f"
         "eu.";
}

class SmallSets : public ConversionTest {
 protected:
  Words from_mirror(const std::string& name) const {
    return {"--dataset_name=" + name, "--mirror_url=" + server.url("/sets"), "--allow_subset"};
  }

  // Picture k has the label k % 10, and all its levels are k.
  static std::map<std::string, std::string> idx_files(uint32_t train, uint32_t test) {
    std::map<std::string, std::string> all;
    for (const auto& [split, count] : {std::pair("train"s, train), std::pair("t10k"s, test)}) {
      std::string pixels;
      std::string labels;
      for (uint32_t k = 0; k < count; ++k) {
        pixels.append(28 * 28, static_cast<char>(k));
        labels += static_cast<char>(k % 10);
      }
      all[split + "-images-idx3-ubyte.gz"] = gzipped(idx_bytes({count, 28, 28}, pixels));
      all[split + "-labels-idx1-ubyte.gz"] = gzipped(idx_bytes({count}, labels));
    }
    return all;
  }

  void serve_idx_files() {
    for (const auto& [name, bytes] : idx_files(30, 10)) server.put("/sets/" + name, bytes);
  }

  static std::string flower_archive(int photos) {
    const Words names = {"daisy", "dandelion", "roses", "sunflowers", "tulips"};
    std::vector<Member> members = {{"flower_photos/LICENSE.txt", "Free"}};
    for (int k = 0; k < photos; ++k) {
      members.push_back(
          {fmt::format("flower_photos/{}/{}.jpg", names[k % 5], k), flat_jpeg(k % 5)});
    }
    return tar_gz(members);
  }

  void expect_cifar(const std::string& split, const std::multiset<int64_t>& expected) const {
    std::multiset<int64_t> labels;
    for (const Example& example : records("cifar10_" + split)) {
      const int label = *labels.insert(number_of(example, "image/class/label"));
      EXPECT_EQ(text_of(example, "image/format"), "png");
      const Image image = pixels_of(example);
      ASSERT_EQ(image.size, (Size{32, 32}));
      for (int i = 0; i < kCifarPictureBytes; ++i) {
        ASSERT_EQ(image.levels[i], cifar_level(label, i % 3, i / 3));
      }
    }
    EXPECT_EQ(labels, expected);
  }

  WebServer server;
  ScopedVariable cache{"XDG_CACHE_HOME", folder / "cache"};
};

TEST_F(SmallSets, MnistIsDownloadedUnderSlimsCommandName) {
  serve_idx_files();
  server.plan({{.cut_after = 40}});
  succeed(Words{"download_and_convert_data", "--dataset_dir=out"} + from_mirror("mnist"));
  EXPECT_THAT(files(), ElementsAre("labels.txt", "mnist_test.tfrecord", "mnist_train.tfrecord"));
  EXPECT_EQ(read_labels(folder / "out/labels.txt")[6], "six");

  std::set<int> seen;
  for (const Example& example : records("mnist_train")) {
    const Image image = pixels_of(example, 1);
    const uint8_t k = image.levels[0];
    EXPECT_EQ(image.levels, std::vector<uint8_t>(28 * 28, k));
    EXPECT_EQ(number_of(example, "image/class/label"), k % 10);
    seen.insert(k);
  }
  EXPECT_EQ(seen.size(), 30);
  EXPECT_EQ(open_dataset({.directory = folder / "out", .name = "mnist"})->size(), 10);
}

TEST_F(SmallSets, FashionMnistStandsInForMnistButIsNotTakenForIt) {
  serve_idx_files();
  succeed(convert(from_mirror("fashion_mnist")));
  const auto dataset = open_dataset({.directory = folder / "out"});
  EXPECT_EQ(dataset->info().channels, 1);
  EXPECT_EQ(dataset->info().class_names()[9], "Ankle boot");
  EXPECT_THAT(refusal(from_mirror("mnist")), has_all("already holds", "--overwrite"));
}

TEST_F(SmallSets, FilesInTheDatasetDirAreUsedAndKept) {
  for (const auto& [name, bytes] : idx_files(3, 2)) folder.write("out/" + name, bytes);
  succeed(convert(from_mirror("mnist")));
  EXPECT_EQ(records("mnist_test").size(), 2);
  EXPECT_EQ(files().size(), 4 + 3);
  EXPECT_THAT(server.requests(), IsEmpty());
}

TEST_F(SmallSets, ShardsThatSlimMadeAreLeftAlone) {
  fs::copy(test_data("formats/flowers"), folder / "out");
  const auto before = contents();
  EXPECT_THAT(succeed(convert(from_mirror("flowers"))).log, HasSubstr("already holds"));
  EXPECT_TRUE(contents() == before);
  EXPECT_THAT(server.requests(), IsEmpty());
}

TEST_F(SmallSets, LargeFlowersHaveSlimsCountsAndFileNames) {
  server.put("/sets/flower_photos.tgz", flower_archive(3670));
  succeed(convert(from_mirror("flowers") + Words{"--noallow_subset"}));
  EXPECT_EQ(files(), list_folder(test_data("formats/flowers")).files);
  EXPECT_EQ(records("flowers_train").size(), 3320);
  EXPECT_EQ(records("flowers_validation").size(), 350);
  EXPECT_EQ(records_by_name("flowers_").size(), 3670);
}

TEST_F(SmallSets, TheSeedDoesNotMoveFlowersBetweenSplits) {
  folder.write("flowers.tgz", flower_archive(40));
  const Words flags = from_mirror("flowers") + Words{"--source=flowers.tgz", "--overwrite"};
  succeed(convert(flags));
  const auto validation = records_by_name("flowers_validation");
  const auto train = records("flowers_train");
  ASSERT_EQ(validation.size(), 4);
  for (const Example& example : train) {
    EXPECT_EQ(text_of(example, "image/encoded"),
              flat_jpeg(number_of(example, "image/class/label")));
  }
  succeed(convert(flags + Words{"--seed=1"}));
  EXPECT_TRUE(records_by_name("flowers_validation") == validation);
  EXPECT_FALSE(records("flowers_train") == train);
}

TEST_F(SmallSets, Cifar10IsDownloadedAsItsBinaryArchive) {
  server.put("/sets/cifar-10-binary.tar.gz",
             tar_gz({{"cifar-10-batches-bin/data_batch_1.bin", binary_batch(0, 9)},
                     {"cifar-10-batches-bin/data_batch_2.bin", binary_batch(4, 4)},
                     {"cifar-10-batches-bin/test_batch.bin", binary_batch(1, 2)}}));
  EXPECT_THAT(refusal(from_mirror("cifar10") + Words{"--noallow_subset"}),
              has_all("4 pictures for train, not 50,000", "2 pictures for test, not 10,000"));
  succeed(convert(from_mirror("cifar10")));
  EXPECT_EQ(server.requests().size(), 1);
  EXPECT_THAT(files(),
              ElementsAre("cifar10_test.tfrecord", "cifar10_train.tfrecord", "labels.txt"));
  expect_cifar("train", {0, 4, 4, 9});
  expect_cifar("test", {1, 2});
}

TEST_F(SmallSets, Cifar10IsTakenFromItsPythonArchive) {
  folder.write("out/cifar-10-python.tar.gz",
               tar_gz({{"cifar-10-batches-py/data_batch_1", pickled_batch(6, 0)},
                       {"cifar-10-batches-py/test_batch", pickled_batch(3, 8)}}));
  succeed(convert(from_mirror("cifar10")));
  expect_cifar("train", {0, 6});
  expect_cifar("test", {3, 8});
}

TEST_F(SmallSets, ACifarBatchThatIsCutShortAnywhereIsRefused) {
  const std::string whole = pickled_batch(1, 2);
  for (size_t length = 0; length < whole.size(); length += length < 200 ? 7 : 499) {
    EXPECT_THROW(read_cifar_batch(folder.write("batch", whole.substr(0, length))), Error) << length;
  }
  EXPECT_THROW(read_cifar_batch(folder.write("batch.bin", binary_batch(1, 2).substr(1))), Error);
}

TEST_F(SmallSets, MistakesSayWhatToDo) {
  EXPECT_THAT(refusal(from_mirror("flowers")), has_all("flower_photos.tgz", "404", "--source"));
  EXPECT_THAT(refusal(from_mirror("flower"), 2), HasSubstr("Did you mean flowers?"));
  EXPECT_THAT(refusal(from_mirror("mnist") + Words{"--dataset_split_name=validation"}, 2),
              HasSubstr("train, test"));
  EXPECT_THAT(refusal(from_mirror("flowers") + Words{"--validation_fraction=0.2"}, 2),
              HasSubstr("has its own splits"));
  EXPECT_THAT(files(), IsEmpty());
}

using ArchivedDataset = ConversionTest;

TEST_F(ArchivedDataset, LosesNoLinkedPicture) {
  folder.write("linked.tar", tar({{"a/1.jpg", flat_jpeg(0)},
                                  {"b/1.jpg", flat_jpeg(255)},
                                  {"notes.txt", "", '2', "elsewhere.txt"},
                                  {"b/2.jpg", "", '2', "1.jpg"}}));
  EXPECT_THAT(refusal({"--source=linked.tar", "--validation_fraction=0"}),
              has_all("holds the link b/2.jpg", "Unpack the archive yourself"));
}

}  // namespace
}  // namespace tic
