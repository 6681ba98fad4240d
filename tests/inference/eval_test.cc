#include <algorithm>
#include <cmath>

#include "inference/evaluator.h"
#include "io/checkpoints/checkpoint.h"
#include "io/text/csv_reader.h"
#include "run/plan/choices.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::HasSubstr;

class Eval : public ProgramTest {
 protected:
  Json json_of(const Words& words) const {
    return Json::parse(succeed(Words{"eval", "--json"} + words).output);
  }

  // Without the header.
  std::vector<Words> rows_of(std::string_view file) const {
    CsvReader reader(folder / file);
    reader.next();
    std::vector<Words> rows;
    while (const std::optional<CsvRow> row = reader.next()) rows.push_back(row->cells);
    return rows;
  }

  const Json slim = recorded("formats/index.json")["evaluation"];
  const fs::path slims_checkpoint = test_data("formats/mobilenet_v1_025_v2/model.ckpt");
  const fs::path cifar10 = test_data("formats/cifar10");
  const Words slims_flags = {"--model_name=mobilenet_v1_025",
                             "--eval_image_size=64",
                             "--dataset_name=cifar10",
                             "--dataset_dir=" + cifar10.string(),
                             "--checkpoint_path=" + slims_checkpoint.string(),
                             "--eval_dir=events"};
};

TEST_F(Eval, GivesSlimsLogits) {
  const CommonOptions options = with_choices_made({.model_name = "mobilenet_v1_025",
                                                   .image_size = 64,
                                                   .batch_size = 10,
                                                   .devices = {.clone_on_cpu = true}},
                                                  "");
  const auto dataset = open_dataset({.directory = cifar10});
  const std::vector<CloneSite> sites = open_devices(options.devices);
  Evaluator evaluator(inference_spec_for(options, dataset->info()),
                      CheckpointReader(slims_checkpoint), false, *sites[0].device);
  const Batch batch = *InputPipeline::for_evaluation(*dataset, input_for(options)).next();
  expect_close(evaluator.run(batch).front(), flatten(slim["logits"]), {slim["tolerance"]});
}

TEST_F(Eval, PrintsSlimsLinesUnderEachOfItsNames) {
  const std::string lines = fmt::format("{}\n{}\n", slim["printed"][0].get<std::string>(),
                                        slim["printed"][1].get<std::string>());
  EXPECT_EQ(succeed(Words{"eval"} + slims_flags).output, lines);
  EXPECT_EQ(succeed(Words{"eval_image_classifier"} + slims_flags).output, lines);
  EXPECT_EQ(
      run(slims_flags, fs::path(program_path()).replace_filename("eval_image_classifier")).output,
      lines);
}

TEST_F(Eval, ScoresEachExampleOnceAtAnyBatchSize) {
  for (const char* batch_size : {"--batch_size=1", "--batch_size=3", "--batch_size=100"}) {
    const Json result = json_of(slims_flags + Words{batch_size});
    EXPECT_EQ(result["examples"], 10);
    EXPECT_EQ(result["accuracy"], 0.3);
    EXPECT_EQ(result["recall_5"], 0.6);
    EXPECT_EQ(result["per_class"][0]["name"], "airplane");
  }
  EXPECT_EQ(json_of(slims_flags + Words{"--batch_size=3", "--max_num_batches=2"})["examples"], 6);
}

TEST_F(Eval, WritesEachExamplesResultAsSlimsLogitsGiveIt) {
  succeed(Words{"eval", "--batch_size=3"} + slims_flags);
  const auto dataset = open_dataset({.directory = cifar10});
  const std::vector<Words> rows = rows_of("events/predictions.csv");
  const std::vector<Words> matrix = rows_of("events/confusion_matrix.csv");
  ASSERT_EQ(rows.size(), 10);
  for (int index = 0; index < 10; ++index) {
    const std::vector<double> logits = slim["logits"][index];
    const int64_t label = dataset->read(index).label();
    const int64_t guess = std::ranges::max_element(logits) - logits.begin();
    double total = 0;
    for (const double logit : logits) total += std::exp(logit);

    const Words& names = dataset->info().class_names();
    EXPECT_THAT(std::span(rows[index]).first(7),
                testing::ElementsAre(std::to_string(index), dataset->location(index),
                                     std::to_string(label), names[label], std::to_string(guess),
                                     names[guess], guess == label ? "1" : "0"));
    EXPECT_NEAR(std::stod(rows[index][7]), std::exp(logits[guess]) / total, 1e-3);
    EXPECT_NEAR(std::stod(rows[index][8]), std::exp(logits[label]) / total, 1e-3);
    EXPECT_NE(matrix[label][1 + guess], "0");
  }
}

TEST_F(Eval, LeavesBadExamplesOutOfItsFiles) {
  write_photos("photos/train", 2);
  succeed(mobilenet(0) + Words{"--dataset_dir=photos"});
  folder.write("photos/train/dark/1.png", "no picture");
  succeed({"eval", "--checkpoint_path=run", "--dataset_split_name=train", "--eval_dir=run/eval",
           "--max_bad_examples=1"});
  Words indices;
  for (const Words& row : rows_of("run/eval/predictions.csv")) indices.push_back(row[0]);
  EXPECT_EQ(indices, (Words{"0", "2", "3"}));
  EXPECT_EQ(rows_of("run/eval/per_class.csv")[0][2], "1");
}

TEST_F(Eval, NeedsOnlyTheTrainDirOfOurOwnRun) {
  succeed(mobilenet(3) + Words{"--moving_average_decay=0.9", "--use_grayscale",
                               "--preprocessing_name=resize", "--learning_rate=0.5"});
  EXPECT_THAT(succeed({"eval", "--checkpoint_path=run"}).log,
              has_all("at 48 px, resize preprocessing", "moving averages", "split validation"));
  const Json averaged = json_of({"--checkpoint_path=run"});
  EXPECT_EQ(averaged["global_step"], 3);
  EXPECT_NE(averaged["loss"],
            json_of({"--checkpoint_path=run", "--moving_average_decay=0"})["loss"]);
}

TEST_F(Eval, UsesTheAveragesInPlaceOfTheVariables) {
  const CheckpointReader plain(slims_checkpoint);
  NamedTensors tensors;
  for (const auto& [name, type] : plain.types()) {
    tensors[name] = Tensor::zeros(type);
    tensors[name + "/ExponentialMovingAverage"] = plain.read(name);
  }
  write_checkpoint(folder / "averaged", tensors);
  const Words averaged = {"--checkpoint_path=averaged", "--moving_average_decay=0.9999"};
  EXPECT_EQ(json_of(slims_flags + averaged)["loss"], json_of(slims_flags)["loss"]);
  EXPECT_THAT(succeed(Words{"eval"} + slims_flags + Words{averaged[0]}).log,
              HasSubstr("its moving averages"));
  EXPECT_THAT(run(Words{"eval", averaged[1]} + slims_flags).log, HasSubstr("no moving averages"));
}

TEST_F(Eval, TakesClassesAndChannelsFromTheStoredShapes) {
  succeed(mobilenet(1) + Words{"--use_grayscale", "--dataset_dir=" + cifar10.string()});
  fs::remove(folder / "run/flags.txt");
  write_photos("photos", 2);
  fs::rename(folder / "photos/dark", folder / "photos/cat");
  fs::rename(folder / "photos/light", folder / "photos/ship");
  const Json scores =
      json_of({"--checkpoint_path=run", "--model_name=mobilenet_v1_025", "--dataset_dir=photos"});
  EXPECT_EQ(scores["per_class"].size(), 10);
  EXPECT_EQ(scores["per_class"][8]["examples"], 2);
}

TEST_F(Eval, NamesTheLabelsOffsetWhenOneClassIsLeftOver) {
  succeed(mobilenet(0) +
          Words{"--dataset_dir=" + test_data("formats/imagenet").string(), "--labels_offset=1"});
  const Outcome outcome = run({"eval", "--checkpoint_path=run", "--labels_offset=0"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("1,000 classes", "--labels_offset=1"));
}

TEST_F(Eval, NamesTheLabelsOffsetWhenOnlyTheCheckpointHasABackground) {
  succeed(mobilenet(0) + Words{"--dataset_dir=" + test_data("formats/imagenet").string()});
  fs::remove(folder / "run/labels.txt");
  const Outcome outcome = run({"eval", "--checkpoint_path=run", "--labels_offset=1"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("1,001 classes", "--labels_offset=0"));
}

TEST_F(Eval, NamesNoLabelsOffsetThatWouldDropAClassInUse) {
  write_photos("photos/train", 4);
  fs::copy(folder / "photos/train/dark", folder / "photos/train/third");
  fs::copy(folder / "photos/train/dark", folder / "photos/train/fourth");
  succeed(mobilenet(0) + Words{"--dataset_dir=photos"});
  fs::copy(folder / "photos/train/dark", folder / "photos/train/fifth");
  fs::remove(folder / "run/labels.txt");
  for (const std::string dataset : {folder / "photos", test_data("formats/flowers")}) {
    const Outcome outcome = run({"eval", "--checkpoint_path=run", "--dataset_split_name=train",
                                 "--dataset_dir=" + dataset});
    EXPECT_THAT(outcome.log, HasSubstr("has 4 classes, but the dataset has 5"));
    EXPECT_THAT(outcome.log, testing::Not(HasSubstr("--labels_offset")));
  }
}

TEST_F(Eval, DoesNotTakeTheLayoutOfTheTrainingSetForAnothers) {
  write_photos("photos", 20);
  succeed(mobilenet(0) + Words{"--dataset_name=flowers"});
  fs::rename(folder / "photos/dark", folder / "photos/roses");
  fs::rename(folder / "photos/light", folder / "photos/daisy");
  EXPECT_EQ(json_of({"--checkpoint_path=run", "--dataset_dir=photos"})["examples"], 40);
}

TEST_F(Eval, MatchesImageNetsShiftedLabelsToNamesEitherWay) {
  fs::copy(test_data("formats/imagenet"), folder / "named");
  fs::copy(folder / "named", folder / "unnamed");
  fs::remove(folder / "unnamed/labels.txt");
  const Words shifted = {"--dataset_name=imagenet", "--labels_offset=1"};
  for (const std::string trained_on : {"named", "unnamed"}) {
    fs::remove_all(folder / "run");
    succeed(mobilenet(1) + shifted + Words{"--dataset_dir=" + trained_on});
    const Words of_run = shifted + Words{"--checkpoint_path=run"};
    EXPECT_EQ(json_of(of_run + Words{"--dataset_dir=named"})["loss"],
              json_of(of_run + Words{"--dataset_dir=unnamed"})["loss"]);
  }
}

TEST_F(Eval, MatchesClassesByNameWhereATestFolderLacksOne) {
  write_photos("photos", 4);
  write_photos("other/test", 3);
  fs::copy(folder / "photos/dark", folder / "photos/another");
  succeed(mobilenet(0) + Words{"--dataset_dir=photos", "--validation_fraction=0"});
  const Json per_class = json_of({"--checkpoint_path=run", "--dataset_dir=other"})["per_class"];
  EXPECT_EQ(per_class[0],
            (Json{{"id", 0}, {"name", "another"}, {"examples", 0}, {"accuracy", nullptr}}));
  EXPECT_EQ(per_class[2]["examples"], 3);
}

}  // namespace
}  // namespace tic
