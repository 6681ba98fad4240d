#include <gmock/gmock.h>

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "data/image/decode.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

using testing::HasSubstr;

class LargeAugmentedRun : public ProgramTest {
 protected:
  static Words everything() {
    return {"--train_image_size=20x28",
            "--preprocessing_name=inception",
            "--interpolation=bicubic",
            "--min_crop_area=0.5",
            "--max_shift=2",
            "--auto_augment=rand",
            "--random_erase_prob=0.5",
            "--balanced_sampling"};
  }

  // Its pictures differ from edge to centre.
  std::string logits(const Words& flags) const {
    return succeed(Words{"predict", "--checkpoint_path=run", "--clone_on_cpu", "--json", "--logits",
                         test_data("preprocessing/small.png")} +
                   flags)
        .output;
  }

  Image sheet() const { return decode_image({.bytes = read_file(folder / "sheet.png")}, 3); }
};

TEST_F(LargeAugmentedRun, ResumesExactly) {
  EXPECT_THAT(succeed(lenet(4) + everything() + Words{"--train_dir=whole"}).log,
              HasSubstr("20 x 28 x 1"));
  succeed(lenet(2) + everything());
  succeed({"--flagfile=run/flags.txt", "--max_number_of_steps=4", "--num_preprocessing_threads=3"});
  EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("whole"));
}

TEST_F(LargeAugmentedRun, KeepsItsSizeAndFramingWhenResumedWithoutThem) {
  const Words framing = {"--train_image_size=12x16", "--interpolation=bilinear", "--nocrop"};
  succeed(lenet(2) + framing + Words{"--train_dir=whole"});
  succeed(lenet(1) + framing);
  succeed(lenet(2));
  EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("whole"));
  EXPECT_THAT(succeed({"eval", "--checkpoint_path=run", "--clone_on_cpu"}).log,
              HasSubstr("at 12x16 px"));
}

TEST_F(LargeAugmentedRun, PassesItsFramingOnToPredict) {
  succeed(mobilenet(0) + Words{"--model_name=lenet", "--train_image_size=8x12",
                               "--interpolation=bicubic", "--crop=false"});
  const std::string inherited = logits({});
  EXPECT_EQ(inherited, logits({"--eval_image_size=8x12", "--interpolation=bicubic", "--nocrop"}));
  EXPECT_NE(inherited, logits({"--interpolation=tensorflow"}));
  EXPECT_NE(inherited, logits({"--crop"}));
}

TEST_F(LargeAugmentedRun, IsChangedByEachFlag) {
  const Words flags = {"--seed=0",
                       "--mirror",
                       "--max_shift=1",
                       "--auto_augment=rand",
                       "--auto_augment=trivial",
                       "--random_erase_prob=1",
                       "--max_crop_area=0.5",
                       "--balanced_sampling"};
  std::set<std::string> results;
  for (const std::string& flag : flags) {
    succeed(lenet(3) + Words{"--train_image_size=12", flag});
    results.insert(checkpoint_bytes());
    fs::remove_all(folder / "run");
  }
  EXPECT_EQ(results.size(), flags.size());
}

TEST_F(LargeAugmentedRun, RefusesMistakenFlagsAndLeavesNoTrace) {
  const std::vector<std::pair<Words, std::string>> mistakes = {
      {{"--train_image_size=28x"}, "as in 96x128"},
      {{"--train_image_size=28x28x1"}, "as in 96x128"},
      {{"--train_image_size=0x28"}, "at least 1"},
      {{"--train_image_size=28x3"}, "4 or more on each side"},
      {{"--interpolation=bicubik"}, "Did you mean bicubic?"},
      {{"--auto_augment=rand-m9"}, "Choose from: none, rand, timm_rand, trivial"},
      {{"--rand_augment_magnitude=31"}, "at most 30"},
      {{"--random_erase_prob=25"}, "at most 1"},
      {{"--random_erase_fill=pixel"}, "Choose from: mean, noise"},
      {{"--min_crop_area=0.9", "--max_crop_area=0.5"}, "Set --min_crop_area lower"},
      {{"--max_crop_area=0.05"}, "Set --min_crop_area lower"},
      {{"--min_crop_area=0.9", "--nocrop"}, "--crop=false"},
      {{"--max_shift=28"}, "--max_shift=28"}};
  for (const auto& [flags, advice] : mistakes) {
    const Outcome outcome = run(lenet(1) + flags);
    EXPECT_EQ(outcome.status, 2) << flags[0];
    EXPECT_THAT(outcome.log, HasSubstr(advice));
    EXPECT_FALSE(fs::exists(folder / "run"));
  }
}

TEST_F(LargeAugmentedRun, IsPreviewedFromItsFlagFile) {
  succeed(lenet(0) + everything() + Words{"--batch_size=6"});
  const Words preview = {"inspect", "--preview_file=sheet.png", "--json"};
  EXPECT_THAT(succeed(preview + lenet(0) + everything() + Words{"--batch_size=6"}).output,
              has_all("\"examples\":6", "\"columns\":3"));
  const Image given = sheet();
  succeed(preview + Words{"--flagfile=run/flags.txt"});
  EXPECT_TRUE(sheet().levels == given.levels);
  succeed(preview + Words{"--flagfile=run/flags.txt", "--seed=1"});
  EXPECT_FALSE(sheet().levels == given.levels);
}

class Preview : public LargeAugmentedRun {
 protected:
  // Of one flat picture, which fills the sheet.
  Image show(const std::string& preprocessing) const {
    succeed({"inspect", "--preview_file=sheet.png", "--dataset_dir=photos", "--batch_size=1",
             "--model_name=lenet", "--train_image_size=100x120", "--validation_fraction=0",
             "--preprocessing_name=" + preprocessing});
    return sheet();
  }
};

TEST_F(Preview, UndoesTheScalingButNotTheJitter) {
  for (const char* file : {"photos/a/1.png", "photos/b/1.png"}) {
    fs::create_directories((folder / file).parent_path());
    fs::copy_file(test_data("preprocessing/flat.png"), folder / file);
  }
  const Image original = decode_image({.bytes = read_file(folder / "photos/a/1.png")}, 3);
  const auto first_pixel = [](const Image& image) {
    return std::vector(image.row(0), image.row(0) + 3);
  };
  EXPECT_EQ(show("vgg").size, (Size{100, 120}));
  EXPECT_EQ(first_pixel(sheet()), first_pixel(original));
  EXPECT_EQ(first_pixel(show("timm")), first_pixel(original));
  EXPECT_NE(first_pixel(show("inception")), first_pixel(original));
}

TEST_F(Preview, RepeatsPicturesOnlyAsTheWholeStepDoes) {
  const auto classes_with = [&](const std::string& clones) {
    const Words flags = {"--preview_file=sheet.png", "--json", "--batch_size=3", clones,
                         "--repeated_augmentation=3"};
    const std::vector<std::string> names =
        Json::parse(succeed(Words{"inspect"} + lenet(1) + flags).output)["class_names"];
    return std::set(names.begin(), names.end()).size();
  };
  EXPECT_EQ(classes_with("--num_clones=1"), 1);
  EXPECT_EQ(classes_with("--num_clones=3"), 3);
}

TEST_F(Preview, NeedsADatasetAndThePngsName) {
  EXPECT_THAT(run({"inspect", "--preview_file=sheet.png"}).log, HasSubstr("--dataset_dir"));
  EXPECT_THAT(run(Words{"inspect", "--preview_file=flags.txt"} + lenet(1)).log, HasSubstr(".png"));
  EXPECT_THAT(run({"inspect", "--max_shift=2"}).log, HasSubstr("--preview_file"));
}

}  // namespace
}  // namespace tic
