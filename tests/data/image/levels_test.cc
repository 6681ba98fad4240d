#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <map>
#include <regex>
#include <string>
#include <utility>

#include "data/datasets/choose_levels.h"
#include "data/datasets/open_dataset.h"
#include "data/datasets/shared_dataset.h"
#include "data/image/decode.h"
#include "io/records/example.h"
#include "io/records/tfrecord.h"
#include "tests/data/image/made_levels.h"
#include "tests/support/program.h"

namespace tic {
namespace {

using testing::HasSubstr;

using MakeFile = std::function<std::string(int index)>;

class MadeFiles final : public Dataset {
 public:
  MadeFiles(int64_t size, MakeFile make) : size_(size), make_(std::move(make)) {}

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return size_; }
  std::string location(int64_t index) const override { return std::to_string(index); }
  EncodedExample read(int64_t index) const override {
    ++reads_;
    return {make_(static_cast<int>(index))};
  }
  int reads() const { return reads_; }

 private:
  DatasetInfo info_;
  int64_t size_;
  MakeFile make_;
  mutable std::atomic<int> reads_ = 0;
};

std::string range_of(const MakeFile& make) {
  return to_string(choose_levels({}, MadeFiles(100, make)).range.value());
}

MakeFile pngs_between(int low, int high) {
  return [=](int index) { return squares_between(low, high, index).png(); };
}

TEST(LevelRange, IsWhatThePicturesUseUnlessThatIsWide) {
  EXPECT_EQ(range_of(pngs_between(0, 1023)), "0,1023");
  EXPECT_EQ(range_of(pngs_between(0, 16383)), "0,16383");
  EXPECT_EQ(range_of(pngs_between(29000, 29300)), "29000,29300");
  EXPECT_EQ(range_of(pngs_between(9000, 40000)), "0,65535");
  EXPECT_EQ(range_of(pngs_between(10, 90)), "0,65535");  // These have 8 bits.
  EXPECT_EQ(range_of(pngs_between(700, 700)), "0,65535");
}

TEST(LevelRange, IgnoresBadPixelsLinesFramesAndFiles) {
  const auto damaged = [](int index) {
    if (index == 10) throw BadExample("it is gone");
    if (index == 20) return std::string("<html>");
    if (index == 30) return squares_between(0, 65535, 0).png();
    MadePicture picture = squares_between(7000, 7400, index);
    picture.level = [clean = picture.level](int y, int x, int channel) {
      if (x == 7) return 0;
      return y % 6 < 2 && x % 12 < 2 ? 65535 : clean(y, x, channel);
    };
    return picture.png();
  };
  EXPECT_EQ(range_of(damaged), "7000,7400");
}

TEST(LevelRange, KeepsThinLinesOnAFlatGround) {
  const MadePicture line{
      {24, 24}, 1, 16, [](int y, int /*x*/, int /*channel*/) { return y == 4 ? 100 : 900; }};
  EXPECT_EQ(range_of([&](int /*index*/) { return line.png(); }), "100,900");
}

TEST(LevelRange, IsFoundInAFewOfAMillionPictures) {
  const MadeFiles shallow(1'000'000, pngs_between(0, 255));
  choose_levels({}, shallow);
  EXPECT_EQ(shallow.reads(), 32);

  // The last class is the warmest.
  const MadeFiles deep(1'000'000, [](int index) {
    return squares_between(500, index < 900'000 ? 600 : 800, 0).png();
  });
  EXPECT_EQ(choose_levels({}, deep).range, (LevelRange{500, 800}));
  EXPECT_EQ(deep.reads(), 256);
  EXPECT_EQ(choose_levels({.range = LevelRange{1, 2}}, deep).range, (LevelRange{1, 2}));
  EXPECT_EQ(deep.reads(), 256);
}

class LargeRunWithLevels : public ProgramTest {
 protected:
  // The validation split has pictures of its own.
  void write_set(const std::string& name, const MakeFile& make) const {
    for (int index = 0; index < 12; ++index) {
      folder.write(fmt::format("{}/{}/{}/{}.png", name, index < 8 ? "train" : "validation",
                               index % 2, index),
                   make(index));
    }
  }

  // The same squares: each 8-bit level is `step` levels of 16 bits, from `low` on.
  static MakeFile deepened(int low, int step) {
    return [=](int index) {
      MadePicture picture = squares_between(0, 255, index);
      picture.bits = 16;
      picture.level = [=, shallow = picture.level](int y, int x, int channel) {
        const int level = shallow(y, x, channel);
        return level == 0 ? low : low + (level + 1) * step - 1;
      };
      return picture.png();
    };
  }

  // With a train_dir named after the dataset.
  Outcome train(const std::string& name, int steps, const Words& flags = {}) const {
    return succeed(lenet(steps) +
                   Words{"--dataset_dir=" + name, "--train_dir=run_" + name, "--train_image_size=8",
                         "--preprocessing_name=resize", "--eval_every_n_steps=2"} +
                   flags);
  }

  std::string logits(const std::string& run, const std::string& file,
                     const Words& flags = {}) const {
    const std::string line = succeed(Words{"predict", "--checkpoint_path=" + run, "--clone_on_cpu",
                                           "--json", "--logits", file} +
                                     flags)
                                 .output;
    return line.substr(line.find("\"logits\""));
  }

  std::string scores(const std::string& run) const {
    return succeed({"eval", "--checkpoint_path=" + run, "--clone_on_cpu", "--json"}).output;
  }

  std::string text(const std::string& file) const { return read_file(folder / file); }

  // The pixels of the training split by file name, as a new run would decode them.
  std::map<std::string, std::vector<uint8_t>> trained_pixels(const std::string& name) const {
    std::unique_ptr<Dataset> split = open_dataset({.directory = folder / name, .split = "train"});
    const LevelMapping levels = choose_levels({}, *split).mapping();
    split = with_levels(std::move(split), levels);
    std::map<std::string, std::vector<uint8_t>> pixels;
    for (int64_t index = 0; index < split->size(); ++index) {
      const EncodedExample example = split->read(index);
      const fs::path file = split->info().is_loose ? split->location(index) : example.stored_name;
      pixels[file.filename()] = decode_image(example, 3).levels;
    }
    return pixels;
  }
};

TEST_F(LargeRunWithLevels, TrainsScoresPredictsAndPreviewsAsOnEightBits) {
  write_set("eight", pngs_between(0, 255));
  write_set("thermal", deepened(7000, 2));
  train("eight", 2);
  EXPECT_THAT(train("thermal", 2).log, HasSubstr("the levels 7000 to 7511"));
  EXPECT_TRUE(checkpoint_bytes("run_thermal") == checkpoint_bytes("run_eight"));
  // It has validation's probabilities, and thumbnails of its mistakes.
  const std::string evaluation = text("run_thermal/best/eval/evaluation.json");
  EXPECT_TRUE(std::regex_replace(evaluation, std::regex("thermal/"), "eight/") ==
              text("run_eight/best/eval/evaluation.json"));
  EXPECT_EQ(scores("run_thermal"), scores("run_eight"));
  EXPECT_EQ(logits("run_thermal/best", "thermal/train/0/0.png"),
            logits("run_eight/best", "eight/train/0/0.png"));
  for (const std::string name : {"eight", "thermal"}) {
    succeed({"inspect", "--preview_file=" + name + ".png", "--dataset_dir=" + name,
             "--model_name=lenet"});
  }
  EXPECT_TRUE(text("thermal.png") == text("eight.png"));
}

TEST_F(LargeRunWithLevels, KeepsItsRangeOnResumingAndFindsAnotherForFineTuning) {
  write_set("set", deepened(0, 16));
  train("set", 1);
  write_set("set", deepened(0, 4));
  train("set", 2);
  EXPECT_THAT(text("run_set/flags.txt"), HasSubstr("--level_range=0,4095\n"));
  train("set", 1, {"--train_dir=tuned", "--checkpoint_path=run_set"});
  EXPECT_THAT(text("tuned/flags.txt"), HasSubstr("--level_range=0,1023\n"));
  train("set", 3, {"--level_range=5,900"});
  EXPECT_EQ(logits("run_set", "set/train/0/0.png"),
            logits("run_set", "set/train/0/0.png", {"--level_range=5,900"}));
  EXPECT_THAT(run(lenet(1) + Words{"--level_range=9,9"}).log, HasSubstr("as in 0,4095"));
}

TEST_F(LargeRunWithLevels, FromBeforeTheFlagsKeepsTheHighByteAndDropsAlpha) {
  write_set("set", [](int index) {
    return (index % 4 < 2 ? squares_between(0, 4095, index) : drawing_in(index, 1)).png();
  });
  const Words as_before = {"--level_range=0,65535", "--composite_alpha=false"};
  train("set", 4, as_before + Words{"--train_dir=whole"});
  train("set", 2, as_before);
  const std::regex new_flags(".*--(level_range|composite_alpha).*\n");
  folder.write("run_set/flags.txt", std::regex_replace(text("run_set/flags.txt"), new_flags, ""));
  for (const std::string file : {"set/train/0/0.png", "set/train/0/2.png"}) {
    const std::string inherited = logits("run_set", file);
    EXPECT_EQ(inherited, logits("run_set", file, as_before));
    EXPECT_NE(inherited, logits("run_set", file, {"--level_range=0,4095", "--composite_alpha"}));
  }
  train("set", 3);
  train("set", 4);
  EXPECT_TRUE(checkpoint_bytes("run_set") == checkpoint_bytes("whole"));
}

TEST_F(LargeRunWithLevels, TrainsOnDrawingsAsOnTheirCopiesOnGray) {
  const auto drawing = [](int index) { return drawing_in(index % 2 * 255, index); };
  write_set("drawn", [&](int index) { return drawing(index).png(); });
  write_set("flat", [&](int index) {
    return MadePicture{{24, 24},
                       1,
                       8,
                       [level = drawing(index).level](int y, int x, int /*c*/) {
                         return std::lround(128 + (level(y, x, 0) - 128) * level(y, x, 3) / 255.0);
                       }}
        .png();
  });
  train("drawn", 2);
  train("flat", 2);
  EXPECT_TRUE(checkpoint_bytes("run_drawn") == checkpoint_bytes("run_flat"));
  EXPECT_EQ(scores("run_drawn"), scores("run_flat"));
  EXPECT_EQ(logits("run_drawn", "drawn/train/1/1.png"), logits("run_drawn", "flat/train/1/1.png"));
}

TEST_F(LargeRunWithLevels, DropsAlphaInRecordsAndThenInPredictionsToo) {
  std::string shard;
  for (int64_t label = 0; label < 4; ++label) {
    const Example example = {{"image/encoded", std::vector{drawing_in(9, 1).png()}},
                             {"image/class/label", std::vector{label % 2}}};
    shard += frame_record(serialize_example(example));
  }
  folder.write("records/train.tfrecord", shard);
  const auto records =
      with_levels(open_dataset({.directory = folder / "records", .split = "train"}),
                  {.composites_alpha = true});
  EXPECT_THAT(decode_image(records->read(0), 3).levels, testing::Each(9));
  train("records", 1, {"--eval_every_n_steps=0"});
  EXPECT_THAT(text("run_records/flags.txt"), HasSubstr("--composite_alpha=false\n"));
}

TEST_F(LargeRunWithLevels, GetsTheSamePixelsFromConvertedShards) {
  write_set("set", [](int index) {
    const MadePicture deep = squares_between(7000, 7400, index, index == 1 ? 3 : 1);
    if (index == 2) return png_with_exif(deep.png(), exif_bytes(6));
    if (index == 3) return drawing_in(0, 1).png();
    if (index == 4) return drawing_in(7400, 1, /*bits=*/16).png();
    return index < 2 ? deep.netpbm() : deep.png();
  });
  succeed({"convert", "--source=set", "--dataset_dir=shards"});
  auto converted = trained_pixels("shards");
  auto loose = trained_pixels("set");
  // Compositing before or after scaling rounds differently.
  EXPECT_THAT(converted["4.png"], testing::Pointwise(testing::FloatNear(1), loose["4.png"]));
  converted.erase("4.png");
  loose.erase("4.png");
  EXPECT_TRUE(converted == loose);

  succeed({"convert", "--source=set", "--dataset_dir=small", "--max_shorter_side=12"});
  const auto small = open_dataset({.directory = folder / "small", .split = "train"});
  EXPECT_EQ(choose_levels({}, *small).range, (LevelRange{7000, 7400}));
}

}  // namespace
}  // namespace tic
