#include "tests/data/datasets/dataset_test.h"
#include "tests/io/made_files.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::Optional;

class IdxDataset : public DatasetTest {
 protected:
  IdxDataset() {
    folder.write("train-images-idx3-ubyte.gz", gzipped(idx_bytes({2, 2, 3}, "abcdefghijkl")));
    folder.write("train-labels-idx1-ubyte.gz", gzipped(idx_bytes({2}, "\2\1")));
    folder.write("t10k-images.idx3-ubyte", idx_bytes({1, 2, 3}, "mnopqr"));
    folder.write("t10k-labels.idx1-ubyte", idx_bytes({1}, "\4"));
  }
};

TEST_F(IdxDataset, GivesBareGreyPixels) {
  const auto dataset = open();
  EXPECT_EQ(dataset->info().channels, 1);
  EXPECT_THAT(contents_of(*dataset), ElementsAre("abcdef", "ghijkl"));
  EXPECT_THAT(read_labels_of(*dataset), ElementsAre(2, 1));
  EXPECT_THAT(dataset->read(0).raw, Optional(FieldsAre(2, 3, 1)));
}

TEST_F(IdxDataset, EvaluatesOnT10k) {
  EXPECT_EQ(open("")->info().split, "test");
  EXPECT_THAT(contents_of(*open("")), ElementsAre("mnopqr"));
}

TEST_F(IdxDataset, CountsClassesOverBothSplits) { EXPECT_EQ(open()->info().num_classes(), 5); }

TEST_F(IdxDataset, TakesItsClassesFromALabelFile) {
  folder.write("labels.txt", "shirt\nshoe\nbag\n");
  EXPECT_THAT(open()->info().class_names(), ElementsAre("shirt", "shoe", "bag"));
  EXPECT_THAT(opening("test"), fails_with("picture 0", "label is 4", "from 0 to 2"));
}

TEST_F(IdxDataset, NeedsOneLabelForEachPicture) {
  folder.write("t10k-labels.idx1-ubyte", idx_bytes({2}, "\1\1"));
  EXPECT_THAT(opening("test"), fails_with("has 1 picture", "has 2 labels"));
  fs::remove(folder / "t10k-labels.idx1-ubyte");
  EXPECT_THAT(opening("test"), fails_with("lacks t10k-labels-idx1-ubyte"));
}

TEST_F(IdxDataset, OpensDebiansFashionMnist) {
  options.directory = "/usr/share/datasets/fashion-mnist";
  if (!fs::exists(options.directory)) GTEST_SKIP() << "needs the package dataset-fashion-mnist";
  const auto dataset = open("test");
  EXPECT_EQ(dataset->size(), 10'000);
  EXPECT_EQ(dataset->info().num_classes(), 10);
  EXPECT_EQ(std::ranges::count(read_labels_of(*dataset), 9), 1'000);
}

}  // namespace
}  // namespace tic
