// Whole jobs with boxes.

#include "base/text.h"
#include "io/checkpoints/checkpoint_v2.h"
#include "tests/support/box_pictures.h"
#include "tests/support/mishaps.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::HasSubstr;

class Detecting : public MishapTest {
 protected:
  Json json_of(const Words& words) const {
    return Json::parse(succeed(words + Words{"--json", "--clone_on_cpu"}).output);
  }

  // Returns its flag.
  Words config_with(const std::string& old, const std::string& with) const {
    folder.write("changed.config", tiny_config_with(old, with));
    return {"--pipeline_config_path=changed.config"};
  }

  Words with_all_augmentations() const {
    return config_with("data_augmentation_options",
                       "data_augmentation_options { ssd_random_crop {} }\n"
                       "data_augmentation_options { random_adjust_contrast {} }\n"
                       "data_augmentation_options { random_vertical_flip {} }\n"
                       "data_augmentation_options");
  }
};

// The config's batch norms decay by 0.9997, so their statistics are right only if they warm up.
TEST_F(Detecting, LargeLearnsScoresAndPredicts) {
  succeed(write_detection_run(folder, 200, /*pictures=*/64));
  const Json scores = json_of({"eval", "--checkpoint_path=run", "--eval_dir=scores"});
  EXPECT_GT(scores["map_50"], 0.95);
  EXPECT_GT(scores["map"], 0.4);  // Eight seeds give 0.48 to 0.59, and corners within 7 px.
  EXPECT_EQ(scores["per_class"][1]["name"], "red");
  EXPECT_THAT(succeed({"eval", "--checkpoint_path=run", "--clone_on_cpu"}).output,
              has_all("PascalBoxes_Precision/mAP@0.5IOU: ", "DetectionBoxes_Recall/AR@100: "));

  const Json found = json_of(
      {"predict", "--checkpoint_path=run", "--draw_dir=drawn", "voc/JPEGImages/test00.png"});
  ASSERT_EQ(found["boxes"].size(), 2) << found;
  const BoxPicture truth = box_pictures("test", 1).front();
  for (const Json& box : found["boxes"]) {
    const Rectangle& rectangle = truth.rectangles.at(box["id"].get<int>() - 1);
    EXPECT_EQ(box["name"], kColours[rectangle.colour]);
    expect_close(std::vector<float>{box["ymin"], box["xmin"], box["ymax"], box["xmax"]},
                 std::vector<float>{1.0F * rectangle.top, 1.0F * rectangle.left,
                                    1.0F * rectangle.bottom, 1.0F * rectangle.right},
                 {10});
  }
  EXPECT_TRUE(fs::exists(folder / "drawn/test00.png"));

  // The same pictures elsewhere, with their classes in another order.
  write_box_records(folder, "test", box_pictures("test", 12));
  folder.write("records/label_map.pbtxt", "item { id: 1 name: 'red' } item { id: 2 name: 'blue' }");
  EXPECT_EQ(json_of({"eval", "--checkpoint_path=run", "--dataset_dir=records"})["map"],
            scores["map"]);
}

TEST_F(Detecting, KeepsTheBestByItsCocoMap) {
  succeed(write_detection_run(folder, 12) +
          Words{"--eval_split_name=test", "--eval_every_n_steps=3"});
  double best = 0;
  for (const std::string& line : split_lines(read_file(folder / "run/validation.jsonl"))) {
    best = std::max<double>(best, Json::parse(line)["map"]);
  }
  EXPECT_GT(best, 0);
  EXPECT_EQ(json_of({"eval", "--checkpoint_path=run/best"})["map"], best);
  EXPECT_EQ(json_of({"eval", "--checkpoint_path=run/best", "--batch_size=5"})["map"], best);
}

TEST_F(Detecting, TrainsAlikeFromEveryLayout) {
  const Words flags = write_detection_run(folder, 3) + with_all_augmentations();
  succeed(flags);
  write_box_records(folder, "train", box_pictures("train", 16));
  write_coco(folder, "train", box_pictures("train", 16));
  for (const std::string layout : {"records", "coco"}) {
    succeed(flags + Words{"--dataset_dir=" + layout, "--train_dir=from_" + layout});
    EXPECT_EQ(losses("from_" + layout), losses()) << layout;
  }
}

TEST_F(Detecting, TwoClonesFollowOneThatAccumulates) {
  const Words flags = write_detection_run(folder, 4) + with_all_augmentations() +
                      Words{"--optimizer=momentum", "--learning_rate=1e-6"};
  EXPECT_THAT(succeed(flags + Words{"--num_clones=2", "--num_threads=2"}).log,
              HasSubstr("8 in total"));
  succeed(flags + Words{"--batch_size=4", "--global_batch_size=8", "--train_dir=one"});
  EXPECT_THAT(losses(), testing::Pointwise(testing::DoubleNear(1e-4), losses("one")));
  NamedTensors gradients = checkpoint("one");
  std::erase_if(gradients, [](const auto& entry) { return !entry.first.ends_with("/Momentum"); });
  NamedTensors of_two = checkpoint();
  std::erase_if(of_two, [&](const auto& entry) { return !gradients.contains(entry.first); });
  expect_close(of_two, gradients, 1e-3);
}

TEST_F(Detecting, KilledChangesNoBit) {
  expect_to_survive_kills(write_detection_run(folder, 24) + with_all_augmentations() +
                              Words{"--num_clones=2", "--num_threads=2", "--save_interval_steps=2",
                                    "--moving_average_decay=0.9", "--max_to_keep=2"},
                          /*kills=*/4, /*seed=*/1);
}

TEST_F(Detecting, ResumesFromItsFolderAloneOnceTheConfigIsGone) {
  const Words flags = write_detection_run(folder, 6) + with_all_augmentations();
  succeed(flags + Words{"--train_dir=whole"});
  succeed(flags + Words{"--max_number_of_steps=3"});
  fs::remove(folder / "changed.config");
  succeed({"--train_dir=run", "--clone_on_cpu", "--num_threads=1", "--max_number_of_steps=6"});
  EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("whole"));
}

TEST_F(Detecting, KeepsItsAnchorsWhenAnEditedConfigIsGiven) {
  const Words flags = write_detection_run(folder, 1);
  succeed(flags);
  const Words other_anchors = config_with("min_scale: 0.6", "min_scale: 0.3");
  for (const Words& command : {flags + Words{"--max_number_of_steps=2"},
                               Words{"eval", "--checkpoint_path=run", "--clone_on_cpu"}}) {
    const Outcome outcome = run(command + other_anchors);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.log, has_all("other anchors", "min_scale: 0.6 -> 0.3"));
  }
  succeed(flags + other_anchors + Words{"--train_dir=new", "--checkpoint_path=run"});
  EXPECT_THAT(succeed(flags + Words{"--max_number_of_steps=2"} +
                      config_with("min_negatives_per_image: 3", "min_negatives_per_image: 5"))
                  .log,
              has_all("min_negatives_per_image: 3 -> 5", "global step 2"));
}

TEST_F(Detecting, KeepsItsAnchorsWhenItsOwnCopyIsEdited) {
  const Words flags = write_detection_run(folder, 1);
  succeed(flags);
  const Words eval = {"eval", "--checkpoint_path=run", "--clone_on_cpu"};
  const Json scores = json_of(eval);
  EXPECT_THAT(succeed(eval).log, testing::Not(testing::ContainsRegex("differs|input stays")));
  const auto edit_copy = [&](const std::string& old, const std::string& with) {
    folder.write("run/pipeline.config", tiny_config_with(old, with));
  };
  edit_copy("min_scale: 0.6", "min_scale: 0.3");
  for (const Words& command :
       {eval, Words{"--train_dir=run", "--clone_on_cpu", "--max_number_of_steps=2"},
        Words{"predict", "--checkpoint_path=run", "voc/JPEGImages/test00.png"},
        Words{"export", "--checkpoint_path=run", "--output_file=model.onnx"}}) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 1) << command.front();
    EXPECT_THAT(outcome.log, has_all("other anchors", "min_scale: 0.6 -> 0.3"));
  }
  EXPECT_EQ(json_of(eval + Words{flags.front()})["loss"], scores.at("loss"));

  edit_copy("min_negatives_per_image: 3", "min_negatives_per_image: 5");
  EXPECT_THAT(succeed(eval).log, HasSubstr("min_negatives_per_image: 3 -> 5"));
  edit_copy("weighted_smooth_l1 {}", "weighted_l2 {}");
  EXPECT_THAT(succeed(eval).log, has_all("differs from what was trained", "weighted_l2"));
  edit_copy("height: 48", "height: 80");
  EXPECT_THAT(succeed(eval).log, HasSubstr("input stays at the 48x64 px"));

  edit_copy("random_horizontal_flip", "random_vertical_flip");
  EXPECT_THAT(succeed({"--train_dir=run", "--clone_on_cpu", "--max_number_of_steps=2"}).log,
              has_all("differs from what was trained", "random_vertical_flip"));
}

TEST_F(Detecting, SetsItsBestAsideOnlyWhenScoresWouldNotCompare) {
  const Words flags =
      write_detection_run(folder, 2) + Words{"--eval_split_name=test", "--eval_every_n_steps=2"};
  succeed(flags);
  succeed(flags + Words{"--max_number_of_steps=4"} +
          config_with("random_horizontal_flip", "random_vertical_flip"));
  const Json best = json_of({"eval", "--checkpoint_path=run/best"});

  const Words stricter = flags + config_with("score_threshold: 1e-8", "score_threshold: 0.3");
  succeed(stricter + Words{"--max_number_of_steps=4"});  // It takes no step.
  EXPECT_FALSE(fs::exists(folder / "run/best.earlier-1"));
  EXPECT_THAT(succeed(stricter + Words{"--max_number_of_steps=6"}).log,
              HasSubstr("other post-processing"));
  EXPECT_EQ(json_of({"eval", "--checkpoint_path=run/best.earlier-1"})["map"], best["map"]);
  EXPECT_EQ(json_of({"eval", "--checkpoint_path=run/best"})["global_step"], 6);
}

TEST_F(Detecting, ItsCheckpointAndConfigAlonePredictAtTheSizeThatWasTrained) {
  const Words flags = write_detection_run(folder, 2);
  const Words at_80 = flags + Words{"--train_image_size=80"};
  succeed(at_80);
  EXPECT_THAT(succeed(at_80 + Words{"--max_number_of_steps=3"}).log,
              testing::Not(HasSubstr("differs")));
  const auto boxes = [&](const Words& more = {}) {
    return json_of(
        Words{"predict", "--checkpoint_path=run", "--min_score=0", "voc/JPEGImages/test00.png"} +
        more)["boxes"];
  };
  const Json with_flags = boxes();
  ASSERT_FALSE(with_flags.empty());
  EXPECT_EQ(boxes({flags.front()}), with_flags);  // That config states another size.
  EXPECT_NE(boxes({"--eval_image_size=64"}), with_flags);
  fs::remove(folder / "run/flags.txt");
  EXPECT_EQ(boxes(), with_flags);

  EXPECT_THAT(run(flags + Words{"--train_image_size=32", "--train_dir=small"}).log,
              has_all("Use 33 or more", "--train_image_size"));
  EXPECT_FALSE(fs::exists(folder / "small"));
}

TEST_F(Detecting, NamesClassesAsTheDataDidOrElseByTheirIds) {
  write_yolo(folder, "train", box_pictures("train", 4));
  fs::remove(folder / "yolo/data.yaml");
  succeed(write_detection_run(folder, 1) + Words{"--dataset_dir=yolo"});
  const auto id_less_name = [&] {
    const Json box = json_of({"predict", "--checkpoint_path=run", "--min_score=0",
                              "voc/JPEGImages/test00.png"})["boxes"][0];
    return box["id"].get<int>() - std::stoi(box["name"].get<std::string>());
  };
  EXPECT_EQ(id_less_name(), 1);
  fs::remove(folder / "run/labels.txt");
  EXPECT_EQ(id_less_name(), 0);
  EXPECT_THAT(run({"predict", "--checkpoint_path=run", "--min_score=50", "voc"}).log,
              HasSubstr("Give a fraction"));
}

TEST_F(Detecting, StartsFromADetectorAsTheConfigSays) {
  const Words flags = write_detection_run(folder, 0);
  succeed(flags + Words{"--train_dir=first", "--max_number_of_steps=1"});
  const NamedTensors first = checkpoint("first");
  const auto is_restored = [&](const std::string& train_dir, const std::string& name) {
    return floats_of(checkpoint(train_dir).at(name)) == floats_of(first.at(name));
  };
  const std::string extra =
      "FeatureExtractor/MobilenetV1/Conv2d_13_pointwise_1_Conv2d_2_1x1_32/weights";
  const std::string predictor = "BoxPredictor_0/ClassPredictor/weights";
  const std::string start = "train_config { fine_tune_checkpoint: 'first/model.ckpt-1' ";

  succeed(flags + config_with("train_config {", start + "from_detection_checkpoint: true"));
  EXPECT_TRUE(is_restored("run", extra));
  EXPECT_FALSE(is_restored("run", predictor));
  succeed(flags + Words{"--train_dir=all"} +
          config_with("train_config {", start + "load_all_detection_checkpoint_vars: true"));
  EXPECT_TRUE(is_restored("all", predictor));
}

TEST_F(Detecting, StartsItsTrunkFromAClassifierOrNamesWhatDoesNotFit) {
  succeed(mobilenet(1) + Words{"--train_dir=classifier"});
  const Words flags = write_detection_run(folder, 0) + Words{"--checkpoint_path=classifier"};
  const Outcome narrower = run(flags);
  EXPECT_NE(narrower.status, 0);
  EXPECT_THAT(narrower.log, HasSubstr("Conv2d_1_pointwise"));

  succeed(flags + config_with("depth_multiplier: 0.125", "depth_multiplier: 0.25"));
  const std::string name = "MobilenetV1/Conv2d_13_pointwise/weights";
  EXPECT_EQ(floats_of(checkpoint().at("FeatureExtractor/" + name)),
            floats_of(checkpoint("classifier").at(name)));
}

TEST_F(Detecting, NamesAConfigsCheckpointThatIsNotHere) {
  const Outcome outcome = run(
      write_detection_run(folder, 1) +
      config_with("train_config {", "train_config { fine_tune_checkpoint: 'gs://a/model.ckpt'"));
  EXPECT_THAT(outcome.log, has_all("gs://a/model.ckpt", "--checkpoint_path"));
  EXPECT_FALSE(fs::exists(folder / "run/checkpoint"));
}

TEST_F(Detecting, RefusesWhatWouldMovePixelsFromTheirBoxes) {
  const Words flags = write_detection_run(folder, 1);
  for (const std::string flag : {"--mixup_alpha=0.2", "--max_shift=2",
                                 "--auto_augment=rand_augment", "--preprocessing_name=inception"}) {
    const Outcome outcome = run(flags + Words{flag});
    EXPECT_EQ(outcome.status, 2) << flag;
    EXPECT_THAT(outcome.log, HasSubstr(flag.substr(0, flag.find('='))));
  }
}

TEST_F(Detecting, IsInspectedPreviewedAndTimed) {
  const Words flags = write_detection_run(folder, 1);
  const Json seen = Json::parse(succeed({"inspect", "--dataset_dir=voc", "--json"}).output);
  EXPECT_EQ(seen["examples"], 16);
  EXPECT_EQ(seen["classes"], 2);
  EXPECT_EQ(seen["boxes"], 20);
  succeed({"inspect", flags[0], "--dataset_dir=voc", "--preview_file=sheet.png"});
  EXPECT_TRUE(fs::exists(folder / "sheet.png"));
  EXPECT_THAT(succeed({"benchmark", flags[0], "--dataset_dir=voc", "--clone_on_cpu", "--profile",
                       "--timed_steps=1", "--noceilings"})
                  .output,
              HasSubstr("MineHardExamples"));

  folder.write("voc/Annotations/train03.xml", voc_xml({"train03", {{0, 5, 30, 20, 10}}}));
  const Outcome outcome = run({"inspect", "--dataset_dir=voc"});
  EXPECT_THAT(outcome.output + outcome.log, has_all("train03.xml", "corners swapped"));
}

}  // namespace
}  // namespace tic
