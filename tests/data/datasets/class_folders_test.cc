#include "data/datasets/stored_split.h"
#include "tests/data/datasets/dataset_test.h"

namespace tic {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::EndsWith;

class ClassFolders : public DatasetTest {
 protected:
  // Each file holds its own path, so that a test can see which one it was given.
  void add(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) folder.write(path, path);
  }

  void add_pets(int count, const std::string& parent = "") {
    for (const char* pet : {"cat", "dog"}) {
      for (int i = 0; i < count; ++i) {
        const std::string path = fmt::format("{}/{}.jpg", pet, i);
        folder.write(parent + path, path);
      }
    }
  }
};

TEST_F(ClassFolders, AreNumberedInByteOrder) {
  add({"b/1.jpg", "a/2.jpg", "a/10.jpg", "Z/1.jpg", "é é/1.jpg"});
  options.validation_fraction = 0;
  const auto dataset = open();
  EXPECT_THAT(dataset->info().class_names(), ElementsAre("Z", "a", "b", "é é"));
  EXPECT_THAT(contents_of(*dataset),
              ElementsAre("Z/1.jpg", "a/10.jpg", "a/2.jpg", "b/1.jpg", "é é/1.jpg"));
  EXPECT_THAT(read_labels_of(*dataset), ElementsAre(0, 1, 1, 2, 3));
}

TEST_F(ClassFolders, SkipWhatIsNotAPicture) {
  add({"a/1.JPG", "a/._1.JPG", "a/Thumbs.db", "b/deep/er/1.png", ".git/1.png", "docs/a.txt",
       "cover.jpg", "train-list.txt"});
  options.validation_fraction = 0;
  EXPECT_THAT(open()->info().class_names(), ElementsAre("a", "b"));
  EXPECT_THAT(contents_of(*open()), ElementsAre("a/1.JPG", "b/deep/er/1.png"));
}

TEST_F(ClassFolders, CountPicturesThatCannotBeDecodedUnlessTheyWereConverted) {
  add({"a/1.HEIC", "a/1.jpg", "a/2.heic", "b/1.avif"});
  options.validation_fraction = 0;
  EXPECT_THAT(contents_of(*open()), ElementsAre("a/1.jpg", "a/2.heic", "b/1.avif"));
}

TEST_F(ClassFolders, CountAPhotoOnceAndSkipNoneThatHasNoCopy) {
  add({"a/1.heic", "a/1.avif", "a/1.DNG", "a/2.HEIC", "a/2.HEIC.jpeg", "a/3.ppm", "a/3.TIF",
       "b/1.jpg", "b/1.png", "b/2.CR3", "b/3.psd", "b/4.jxl", "b/4.pgm"});
  options.validation_fraction = 0;
  const auto dataset = open();
  std::vector<std::string> names(dataset->size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = fs::path(dataset->location(i)).filename();
  EXPECT_THAT(names, ElementsAre("1.heic", "2.HEIC.jpeg", "3.TIF", "1.jpg", "1.png", "2.CR3",
                                 "3.psd", "4.pgm"));
  EXPECT_THROW(dataset->read(5), BadExample);
}

TEST_F(ClassFolders, RefuseAClassOfRawFilesButPassOverOtherFolders) {
  add({"a/1.jpg", "a/1.NEF", "b/1.jpg", "annotations/1.xml", "best/model.ckpt-1.index"});
  options.validation_fraction = 0;
  EXPECT_THAT(open()->info().class_names(), ElementsAre("a", "b"));
  add({"c/1.NEF"});
  EXPECT_THAT(opening(), fails_with("1.NEF", "Export them as JPEG"));
}

TEST_F(ClassFolders, AreNotMadeOfSplitsWithOtherNames) {
  add({"things/bullet_train/1.jpg", "things/test_tube/1.jpg"});
  options = {.directory = folder / "things", .validation_fraction = 0};
  EXPECT_THAT(open()->info().class_names(), ElementsAre("bullet_train", "test_tube"));
  add_pets(1, "pets/seg_train/seg_train/");
  add_pets(1, "pets/seg_test/seg_test/");
  options.directory = folder / "pets";
  EXPECT_THAT(open()->info().class_names(), ElementsAre("cat", "dog"));
}

TEST_F(ClassFolders, DoNotLeaveOutASplitWithAnotherName) {
  add_pets(1, "train/");
  add_pets(1, "train_old/");
  add({"test_images/1.jpg"});
  EXPECT_EQ(open()->size(), 2);
  add_pets(1, "validate/");
  EXPECT_EQ(open("validation")->size(), 2);
}

TEST_F(ClassFolders, FindPicturesByTheirContentWhateverTheName) {
  for (const char* name : {"a/IMG_1", "a/IMG_1.bak", "b/photo.jpg?w=600", "b/scan.dat"}) {
    folder.write(name, "\xff\xd8\xff"s + name);
  }
  add({"a/README", "b/notes.dat"});
  folder.write("test-results", "A stray file, and no shard");
  options.validation_fraction = 0;
  EXPECT_THAT(contents_of(*open()),
              ElementsAre(EndsWith("a/IMG_1"), EndsWith("w=600"), EndsWith("scan.dat")));
}

TEST_F(ClassFolders, FollowLinksButNotInCircles) {
  add({"set/a/1.jpg", "elsewhere/2.jpg"});
  fs::create_directory_symlink("../elsewhere", folder / "set/b");
  fs::create_directory_symlink(".", folder / "set/a/self");
  fs::create_directory_symlink("../..", folder / "set/a/up");
  fs::create_directory_symlink("knot", folder / "set/a/knot");
  options = {.directory = folder / "set", .validation_fraction = 0};
  EXPECT_THAT(contents_of(*open()), ElementsAre("set/a/1.jpg", "elsewhere/2.jpg"));
}

TEST_F(ClassFolders, HoldOutATenthByDefault) {
  add_pets(20);
  EXPECT_EQ(open("")->info().split, "validation");
  EXPECT_THAT(read_labels_of(*open("")), ElementsAre(0, 0, 1, 1));
  EXPECT_EQ(open("train")->size(), 36);
}

TEST_F(ClassFolders, UnderTrainHoldOutNothingUnlessAsked) {
  add_pets(20, "train/");
  EXPECT_EQ(open("train")->size(), 40);
  EXPECT_THAT(opening(""), fails_with("{test,validation}/<class>/*", "holds train/",
                                      "only the split train", "--validation_fraction"));
  options.validation_fraction = 0.1;
  EXPECT_THAT(read_labels_of(*open("validation")), ElementsAre(0, 0, 1, 1));
}

TEST_F(ClassFolders, RefuseASecondValidationSplit) {
  add({"train/a/1.jpg", "val/b/1.jpg"});
  options.validation_fraction = 0.2;
  EXPECT_THAT(opening(), fails_with("--validation_fraction", "train, val", "=0"));
}

TEST_F(ClassFolders, SpareOneOfTwoPicturesButNotAnOnlyOne) {
  add_pets(1);
  EXPECT_THAT(opening("validation"), fails_with("no class has two different pictures"));
  add_pets(2);
  for (const double fraction : {0.0001, 0.9999}) {
    options.validation_fraction = fraction;
    EXPECT_THAT(read_labels_of(*open("train")), ElementsAre(0, 1));
    EXPECT_THAT(read_labels_of(*open("validation")), ElementsAre(0, 1));
  }
}

TEST_F(ClassFolders, KeepTheirIdsWhereASplitLacksAClass) {
  add({"Train/a/1.jpg", "Train/c/1.jpg", "valid/b/1.jpg", "valid/c/1.jpg"});
  options.split = "train";
  EXPECT_THAT(read_labels_of(*open_stored_split(options)), ElementsAre(0, 2));
  EXPECT_THAT(read_labels_of(*open("validation")), ElementsAre(1, 2));
}

TEST_F(ClassFolders, EvaluateOnTestUnlessItHasNoClasses) {
  add({"train/a/1.jpg", "val/b/1.jpg", "test/unlabelled.jpg"});
  EXPECT_EQ(open("")->info().split, "val");
  add({"test/a/1.jpg", "test/b/1.jpg"});
  EXPECT_EQ(open("")->info().split, "test");
}

TEST_F(ClassFolders, MayHaveAClassCalledTrain) {
  add({"car/1.jpg", "train/1.jpg", "train/steam/1.jpg"});
  EXPECT_THAT(open()->info().class_names(), ElementsAre("car", "train"));
}

TEST_F(ClassFolders, AreNotMadeOfUnsortedSplits) {
  add({"train/cat.1.jpg", "test/1.jpg"});
  EXPECT_THAT(opening(), fails_with("not sorted by class"));
}

TEST_F(ClassFolders, NoticeADirectoryOneLevelTooHigh) {
  add_pets(2, "photos/");
  EXPECT_THAT(opening(), fails_with("only one class folder, photos", "--dataset_dir"));
}

TEST_F(ClassFolders, NameAPictureThatHasGone) {
  add({"train/a/1.jpg", "train/b/1.jpg"});
  const auto dataset = open();
  fs::remove(folder / "train/b/1.jpg");
  EXPECT_THAT([&] { dataset->read(1); },
              testing::ThrowsMessage<BadExample>(testing::StartsWith(folder / "train/b/1.jpg")));
}

TEST_F(ClassFolders, RefuseAHugeFileWithoutReadingIt) {
  add({"train/a/1.jpg", "train/b/1.jpg"});
  fs::resize_file(folder / "train/b/1.jpg", int64_t{64} << 30);
  EXPECT_THAT([&] { open()->read(1); }, testing::ThrowsMessage<BadExample>(
                                            testing::HasSubstr("limit for a picture is 1.0 GiB")));
}

TEST_F(ClassFolders, OpenTensorFlowsFlowerPhotos) {
  const auto photos = public_data("flowers/flower_photos");
  if (!photos) GTEST_SKIP() << kNoPublicData;
  options.directory = *photos;
  EXPECT_THAT(open()->info().class_names(),
              ElementsAre("daisy", "dandelion", "roses", "sunflowers", "tulips"));
  EXPECT_EQ(open("train")->size() + open("validation")->size(), 700);
}

}  // namespace
}  // namespace tic
