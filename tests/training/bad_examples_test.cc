#include "tests/data/datasets/made_records.h"
#include "tests/io/made_files.h"
#include "tests/io/pictures/made_pictures.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

using testing::HasSubstr;

class MessyData : public ProgramTest {
 protected:
  static Words training(int steps) {
    return mobilenet(steps) + Words{"--dataset_dir=data", "--train_image_size=32"};
  }

  std::string good(const Integers& labels) const { return records_labelled(labels, jpeg); }

  static std::string bad(const std::string& name) {
    return record_of({{"image/encoded", Strings{"<html>"}},
                      {"image/filename", Strings{name}},
                      {"image/class/label", Integers{0}}});
  }

  const std::string jpeg = read_file(test_data("preprocessing/landscape_420.jpg"));
};

TEST_F(MessyData, IsTrainedOnUpToTheLimit) {
  folder.write("data/train-0", good({0, 1, 0}) + bad("a.jpg") + good({1, 0, 1}) + bad("b.jpg"));
  const Outcome stopped = run(training(4));
  EXPECT_EQ(stopped.status, 1);
  EXPECT_THAT(stopped.log, has_all("2 bad examples", "--max_bad_examples is 1"));

  EXPECT_THAT(succeed(training(4) + Words{"--max_bad_examples=2", "--train_dir=other"}).log,
              has_all("train-0, record 3 (a.jpg): this is not a JPEG", "record 7 (b.jpg)",
                      "Replaced 2 bad examples"));
}

TEST_F(MessyData, ResumesToTheWeightsOfAnUnbrokenRunOnPlainRecords) {
  const std::string records = good({0, 1, 0}) + bad("a.jpg") + good({1});
  folder.write("data/train-0", records);
  succeed(training(5) + Words{"--train_dir=unbroken", "--num_preprocessing_threads=1"});
  folder.write("data/train-0", gzipped(records));
  succeed(training(2) + Words{"--num_preprocessing_threads=3"});
  succeed(training(5) + Words{"--input_cache_mb=0"});
  EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("unbroken"));
}

TEST_F(MessyData, IsScoredAsIfTheBadExamplesWereNotThere) {
  folder.write("data/train-0", good({0, 1, 1}));
  folder.write("data/test-0", bad("a.jpg") + good({0, 1}) + bad("b.jpg") + good({1}));
  folder.write("data/val-0", bad("c.jpg"));
  succeed(training(0));
  const Words eval = {"eval", "--checkpoint_path=run", "--json", "--batch_size=2",
                      "--max_bad_examples=2"};
  const Outcome outcome = succeed(eval);
  EXPECT_THAT(outcome.log, has_all("record 3 (b.jpg)", "scored on 3 of 5 pictures"));
  Json scores = Json::parse(outcome.output);
  EXPECT_EQ(scores["bad_examples"], 2);
  EXPECT_EQ(scores["examples_in_split"], 5);
  const Json clean = Json::parse(succeed(eval + Words{"--dataset_split_name=train"}).output);
  for (const char* key : {"examples", "accuracy", "recall_5", "loss", "per_class"}) {
    EXPECT_EQ(scores[key], clean[key]) << key;
  }

  EXPECT_EQ(run(eval + Words{"--max_bad_examples=1"}).status, 1);
  const Outcome nothing = run(eval + Words{"--dataset_split_name=val"});
  EXPECT_EQ(nothing.status, 1);
  EXPECT_THAT(nothing.log, HasSubstr("none of the 1 example could be scored"));
}

TEST_F(MessyData, UnderOtherKeysIsScoredFromTheTrainDirAlone) {
  const std::string record = record_of({{"photo", Strings{jpeg}}, {"kind", Integers{1}}});
  folder.write("data/train.tfrecords", record + record);
  folder.write("data/test.tfrecords", record + record);
  succeed(training(0) + Words{"--image_key=photo", "--label_key=kind"});
  EXPECT_EQ(Json::parse(succeed({"eval", "--checkpoint_path=run", "--json"}).output)["examples"],
            2);
}

TEST_F(MessyData, IsListedByInspectWhichThenExitsWithOne) {
  folder.write("data/train-0-of-4", good({0, 1}) + bad("a.jpg"));
  folder.write("data/train-1-of-4", good({1}) + good({1}).substr(0, 100));
  folder.write("data/train-3-of-4", "");
  const Outcome outcome = run({"inspect", "--dataset_dir=data", "--json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("lacks number 2", "1 bad example and 2 bad files"));
  const Json report = Json::parse(outcome.output);
  EXPECT_EQ(report["examples"], 4);
  EXPECT_EQ(report["problems"][0]["example"], "data/train-0-of-4, record 2 (a.jpg)");
  EXPECT_THAT(report["bad_files"][0]["message"], HasSubstr("train-1-of-4 is cut short"));
  EXPECT_THAT(report["bad_files"][1]["message"], HasSubstr("train-3-of-4 is empty"));
}

TEST_F(MessyData, IsFoundByInspectAmongTheHeldOutPicturesToo) {
  write_photos("data", 20);
  const auto bad_examples = [&] {
    return Json::parse(run({"inspect", "--dataset_dir=data", "--json"}).output)["bad_examples"];
  };
  EXPECT_EQ(bad_examples(), 0);
  for (int k = 0; k < 40; ++k) folder.write(fmt::format("data/dark/{}.jpg", k), "");
  EXPECT_EQ(bad_examples(), 40);
}

TEST_F(MessyData, IsTurnedUprightInFoldersAndInRecordsOnRequest) {
  const std::string on_its_side = jpeg_with_exif(jpeg, exif_bytes(6));
  folder.write("loose/train/a/1.jpg", on_its_side);
  folder.write("loose/train/b/1.jpg", on_its_side);
  folder.write("data/train-0", records_labelled({0, 1}, on_its_side));
  const auto is_landscape = [&](const Words& flags) {
    const Json sizes = Json::parse(succeed(Words{"inspect", "--json"} + flags).output)["sizes"];
    return sizes["width"]["max"] > sizes["height"]["max"];
  };
  EXPECT_FALSE(is_landscape({"--dataset_dir=loose"}));
  EXPECT_TRUE(is_landscape({"--dataset_dir=loose", "--exif_rotation=false"}));
  EXPECT_TRUE(is_landscape({"--dataset_dir=data"}));
  EXPECT_FALSE(is_landscape({"--dataset_dir=data", "--exif_rotation"}));
}

TEST_F(MessyData, IsTurnedUprightForPrediction) {
  folder.write("plain.jpg", jpeg);
  folder.write("turned.jpg", jpeg_with_exif(jpeg, exif_bytes(6)));
  const auto logits = [&](const Words& words) {
    const Words predict = {
        "predict",
        "--json",
        "--logits",
        "--model_name=mobilenet_v1_025",
        "--eval_image_size=64",
        "--checkpoint_path=" + test_data("formats/mobilenet_v1_025_v2").string()};
    return Json::parse(succeed(predict + words).output)["logits"];
  };
  const Json plain = logits({"plain.jpg"});
  EXPECT_NE(logits({"turned.jpg"}), plain);
  EXPECT_EQ(logits({"turned.jpg", "--exif_rotation=false"}), plain);
}

}  // namespace
}  // namespace tic
