#include <utility>

#include "data/image/decode.h"
#include "io/pictures/picture_headers.h"
#include "io/text/labels.h"
#include "tests/data/convert/conversions.h"
#include "tests/io/downloads/made_archives.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The classes of scripts/recorders/record_devkit.py. A rank is a place among the sorted WordNet
// ids.
constexpr int kClasses = 1000;
int rank_of(int devkit_id) { return devkit_id * 337 % kClasses; }
std::string synset(int rank) { return fmt::format("n{:08}", 1'000'000 + rank); }
std::string words(int rank) { return fmt::format("thing {}, object", rank); }

std::string train_name(int rank, int k) { return fmt::format("{}_{}.JPEG", synset(rank), k); }
std::string validation_stem(int number) { return fmt::format("ILSVRC2012_val_{:08}", number); }

// Its classes have the devkit's first ids, and each has two pictures for training.
class ImageNet : public ConversionTest {
 protected:
  int devkit_id_of(int validation_number) const { return 1 + validation_number * 2 % classes; }
  int rank_of_validation(int number) const { return rank_of(devkit_id_of(number)); }
  static std::string picture(int rank) { return flat_jpeg(rank % 256); }

  std::vector<Member> class_pictures(int rank) const {
    std::vector<Member> members = {{train_name(rank, 10), picture(rank)},
                                   {train_name(rank, 9), picture(rank)}};
    for (Member& member : members) {
      if (odd_pictures.contains(member.name)) member.contents = odd_pictures.at(member.name);
    }
    return members;
  }

  // Backwards, as the real archive is in no order.
  std::vector<Member> validation_pictures() const {
    std::vector<Member> members;
    for (int number = validations; number >= 1; --number) {
      members.push_back({validation_stem(number) + ".JPEG", picture(rank_of_validation(number))});
    }
    return members;
  }

  std::vector<Member> devkit() const {
    std::string truth;
    for (int n = 1; n <= validations; ++n) truth += fmt::format("{}\n", devkit_id_of(n));
    const std::string data = "ILSVRC2012_devkit_t12/data/";
    return {{data + "meta.mat", read_file(test_data("convert/meta.mat"))},
            {data + "ILSVRC2012_validation_ground_truth.txt", truth}};
  }

  void write_archives() const {
    std::vector<Member> class_archives;
    for (int id = 1; id <= classes; ++id) {
      class_archives.push_back({synset(rank_of(id)) + ".tar", tar(class_pictures(rank_of(id)))});
    }
    folder.write("in/ILSVRC2012_img_train.tar", tar(class_archives));
    folder.write("in/ILSVRC2012_img_val.tar", tar(validation_pictures()));
    folder.write("in/ILSVRC2012_devkit_t12.tar.gz", tar_gz(devkit()));
  }

  void write_all(const std::string& place, const std::vector<Member>& members) const {
    for (const Member& member : members) folder.write(place + "/" + member.name, member.contents);
  }

  void write_class_folders(const std::string& place) const {
    for (int id = 1; id <= classes; ++id) {
      write_all(place + "/" + synset(rank_of(id)), class_pictures(rank_of(id)));
    }
  }

  static std::string names_file(char separator) {
    std::string text;
    for (int rank = 0; rank < kClasses; ++rank)
      text += synset(rank) + separator + words(rank) + "\n";
    return text;
  }

  void expect_as_from_archives(const std::string& source) const {
    write_archives();
    succeed(convert(subset));
    succeed(convert(subset + Words{"--source=" + source, "--dataset_dir=other"}));
    EXPECT_TRUE(contents("other") == contents());
  }

  void expect_slims_labels() const {
    const auto train = records_by_name("train-");
    const auto validation = records_by_name("validation-");
    ASSERT_EQ(train.size(), 2 * classes);
    ASSERT_EQ(validation.size(), validations);
    const auto expect_class = [&](const Example& example, int rank) {
      EXPECT_EQ(number_of(example, "image/class/label"), rank + 1);
      EXPECT_EQ(text_of(example, "image/class/synset"), synset(rank));
      EXPECT_EQ(text_of(example, "image/class/text"), words(rank));
      const auto odd = odd_pictures.find(text_of(example, "image/filename"));
      EXPECT_EQ(text_of(example, "image/encoded"),
                odd == odd_pictures.end() ? picture(rank) : odd->second);
    };
    for (int id = 1; id <= classes; ++id)
      expect_class(train.at(train_name(rank_of(id), 9)), rank_of(id));
    for (int n = 1; n <= validations; ++n) {
      expect_class(validation.at(validation_stem(n) + ".JPEG"), rank_of_validation(n));
    }
  }

  int classes = 5;
  int validations = 7;
  std::map<std::string, std::string> odd_pictures;
  const Words whole_set = {"--dataset_name=imagenet", "--source=in"};
  const Words subset = whole_set + Words{"--allow_subset"};
};

TEST_F(ImageNet, IsNotScoredByNumberIfASubsetHasLabelsOfItsOwn) {
  folder.write("in/train/n01440764/n01440764_1.JPEG", picture(1));
  folder.write("in/train/n11939491/n11939491_1.JPEG", picture(2));
  succeed(convert(subset + Words{"--dataset_split_name=train"}));
  const Words imagenet = {"--dataset_name=imagenet", "--clone_on_cpu"};
  succeed(imagenet + Words{"--dataset_dir=" + test_data("formats/imagenet").string(),
                           "--model_name=lenet", "--train_image_size=8", "--train_dir=run",
                           "--learning_rate_decay_type=fixed", "--max_number_of_steps=0"});
  EXPECT_THAT(run(Words{"eval", "--checkpoint_path=run", "--dataset_dir=out",
                        "--dataset_split_name=train"} +
                  imagenet)
                  .log,
              has_all("only 3 classes", "not ImageNet's", "devkit"));
}

TEST_F(ImageNet, GoesFromTheArchivesToAScore) {
  // Otherwise validation would hold nothing but copies of what is trained on.
  for (int id = 1; id <= classes; ++id) {
    for (const int k : {9, 10})
      odd_pictures[train_name(rank_of(id), k)] = picture(rank_of(id)) + " ";
  }
  write_archives();
  succeed(convert(subset));
  expect_slims_labels();
  const Words names = read_labels(folder / "out/labels.txt");
  ASSERT_EQ(names.size(), 1001);
  EXPECT_EQ(names[0], "background");
  EXPECT_EQ(names[338], words(337));

  const Words data = {"--dataset_name=imagenet", "--dataset_dir=out", "--clone_on_cpu"};
  succeed(data + Words{"--model_name=mobilenet_v1_025", "--train_image_size=32", "--batch_size=4",
                       "--max_number_of_steps=3", "--train_dir=run"});
  EXPECT_EQ(checkpoint().at("MobilenetV1/Logits/Conv2d_1c_1x1/biases").values<float>().size(),
            1001);
  EXPECT_THAT(
      succeed(Words{"eval", "--checkpoint_path=run", "--dataset_split_name=validation"} + data)
          .output,
      has_all("eval/Accuracy", "eval/Recall_5"));
}

TEST_F(ImageNet, LargeMiniatureFillsSlimsShardsInAShuffledOrder) {
  classes = kClasses;
  validations = 300;
  write_archives();
  succeed(convert(subset));
  expect_slims_labels();

  const Words names = files();
  ASSERT_EQ(names.size(), 1 + 1024 + 128);
  EXPECT_THAT((Words{names[1], names[1024], names[1025], names.back()}),
              ElementsAre("train-00000-of-01024", "train-01023-of-01024",
                          "validation-00000-of-00128", "validation-00127-of-00128"));
  // In a random order, half of the labels are above the one before, give or take 13.
  int rises = 0;
  int64_t last = 0;
  for (const Example& example : records("train-")) {
    const int64_t label = number_of(example, "image/class/label");
    rises += label > std::exchange(last, label) ? 1 : 0;
  }
  EXPECT_NEAR(rises, 1000, 65);
}

TEST_F(ImageNet, TakesTheUnpackedFoldersAndTheClassesArchives) {
  write_class_folders("unpacked/train");
  const std::string half_unpacked = "unpacked/train/" + synset(rank_of(1));
  fs::remove(folder / half_unpacked / train_name(rank_of(1), 9));
  folder.write(half_unpacked + ".tar", tar(class_pictures(rank_of(1))));
  write_all("unpacked/val", validation_pictures());
  write_all("unpacked", devkit());
  expect_as_from_archives("unpacked");
}

TEST_F(ImageNet, TakesKagglesLayout) {
  write_class_folders("kaggle/ILSVRC/Data/CLS-LOC/train");
  write_all("kaggle/ILSVRC/Data/CLS-LOC/val", validation_pictures());
  std::string solution = "ImageId,PredictionString\n";
  for (int n = validations; n >= 1; --n) {
    solution +=
        fmt::format("{},{} 85 1 499 272 \n", validation_stem(n), synset(rank_of_validation(n)));
  }
  folder.write("kaggle/LOC_val_solution.csv", solution);
  folder.write("kaggle/LOC_synset_mapping.txt", names_file(' '));
  expect_as_from_archives("kaggle");
}

TEST_F(ImageNet, TakesValidationPicturesThatAreSortedIntoFolders) {
  write_class_folders("sorted/train");
  for (int n = 1; n <= validations; ++n) {
    const int rank = rank_of_validation(n);
    folder.write(fmt::format("sorted/val/{}/{}.JPEG", synset(rank), validation_stem(n)),
                 picture(rank));
  }
  folder.write("sorted/LOC_synset_mapping.txt", names_file(' '));
  expect_as_from_archives("sorted");
}

TEST_F(ImageNet, TakesSlimsListsAndOneSplitAlone) {
  std::string list;  // All the classes, in the devkit's order.
  for (int id = 1; id <= kClasses; ++id) list += synset(rank_of(id)) + "\r\n";
  folder.write("in/imagenet_2012_validation_synset_labels.txt", list);
  folder.write("in/imagenet_metadata.txt", "n00001740\tentity\n" + names_file('\t'));
  write_all("in/validation", validation_pictures());
  succeed(convert(subset + Words{"--dataset_split_name=val"}));

  const Example third = records_by_name("validation-").at(validation_stem(3) + ".JPEG");
  EXPECT_EQ(number_of(third, "image/class/label"), rank_of(3) + 1);
  EXPECT_EQ(text_of(third, "image/class/text"), words(rank_of(3)));
  EXPECT_THAT(records("train-"), IsEmpty());
}

TEST_F(ImageNet, AddsASplitToTheOneThatIsThere) {
  write_archives();
  succeed(convert(subset + Words{"--dataset_split_name=validation"}));
  succeed(convert(subset + Words{"--dataset_split_name=train"}));
  expect_slims_labels();
}

TEST_F(ImageNet, MakesRgbJpegsOfThePngAndCmykFiles) {
  odd_pictures = {{train_name(rank_of(1), 9), read_file(test_data("preprocessing/flat.png"))},
                  {train_name(rank_of(2), 9), read_file(test_data("preprocessing/cmyk.jpg"))}};
  ASSERT_TRUE(has_four_inks(odd_pictures.at(train_name(rank_of(2), 9))));
  write_archives();
  succeed(convert(subset + Words{"--jpeg_quality=100"}));

  const auto train = records_by_name("train-");
  for (const auto& [name, original] : odd_pictures) {
    const Example& example = train.at(name);
    EXPECT_EQ(text_of(example, "image/format"), "JPEG");
    const std::string stored = text_of(example, "image/encoded");
    EXPECT_EQ(picture_format(stored), "JPEG");
    EXPECT_FALSE(has_four_inks(stored));
    const Image before = decode_image({.bytes = original}, 3, whole, JpegDct::kAccurate);
    const Image after = decode_image({.bytes = stored}, 3, whole, JpegDct::kAccurate);
    ASSERT_EQ(after.size, before.size);
    // At quality 100, only the roundings of YCbCr and of the DCT are lost.
    for (size_t i = 0; i < after.levels.size(); ++i)
      ASSERT_NEAR(after.levels[i], before.levels[i], 4);
  }
}

TEST_F(ImageNet, ChecksTheCounts) {
  write_archives();
  EXPECT_THAT(refusal(whole_set),
              has_all("ground_truth.txt", "7 pictures", "50,000", "--allow_subset"));

  write_class_folders("few/train");
  EXPECT_THAT(
      refusal(whole_set + Words{"--source=few", "--dataset_split_name=train"}),
      has_all("10 pictures for train, not 1,281,167", "5 classes, not 1,000", "--allow_subset"));
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(ImageNet, SaysWhatIsMissingOrBroken) {
  odd_pictures = {{train_name(rank_of(3), 9), picture(0).substr(0, 300)}};
  write_archives();
  EXPECT_THAT(refusal(subset), has_all(train_name(rank_of(3), 9), "--max_bad_examples is 0"));

  const fs::path train = folder / "in/ILSVRC2012_img_train.tar";
  fs::resize_file(train, fs::file_size(train) / 2);
  EXPECT_THAT(refusal(subset), has_all("ILSVRC2012_img_train.tar is cut short"));

  fs::remove(train);
  EXPECT_THAT(refusal(subset), has_all("has no ILSVRC2012_img_train.tar", "--dataset_split_name"));

  fs::remove(folder / "in/ILSVRC2012_devkit_t12.tar.gz");
  EXPECT_THAT(refusal(subset + Words{"--dataset_split_name=validation"}),
              HasSubstr("nothing gives the class of"));
  EXPECT_TRUE(fs::is_empty(folder / "out"));
}

TEST_F(ImageNet, ShrinksItsOwnShards) {
  write_archives();
  succeed(convert(subset + Words{"--dataset_dir=full"}));
  succeed(convert(subset + Words{"--source=full", "--max_shorter_side=4"}));
  const Example example = records_by_name("train-").at(train_name(rank_of(2), 9));
  EXPECT_EQ(number_of(example, "image/class/label"), rank_of(2) + 1);
  EXPECT_EQ(pixels_of(example).size, (Size{4, 4}));
}

}  // namespace
}  // namespace tic
