#include "base/process/machine.h"
#include "base/text.h"
#include "tests/distributed/mpirun.h"
#include "tests/support/box_pictures.h"
#include "tests/support/mishaps.h"
#include "tests/support/recorded.h"
#include "tests/support/tagged_pictures.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::ContainsRegex;

int lines_with(const std::string& log, const std::string& text) {
  return std::ranges::count_if(split_lines(log), [&](const std::string& line) {
    return line.find(text) != std::string::npos;
  });
}

class Workers : public MishapTest {
 protected:
  // With dropout, slots and averages.
  static Words small(int steps, int clones) {
    return tiny(steps) + Words{"--train_image_size=8",
                               "--optimizer=momentum",
                               "--learning_rate=0.01",
                               "--moving_average_decay=0.9",
                               "--learning_rate_decay_factor=0.5",
                               fmt::format("--num_clones={}", clones)};
  }

  Outcome finish(const std::vector<Worker>& workers, const Words& options = {}) const {
    Outcome outcome = Job(folder, workers, options).wait();
    EXPECT_EQ(outcome.status, 0) << outcome.log;
    return outcome;
  }
  Outcome finish(int workers, const Words& words) const {
    return finish(std::vector<Worker>(workers, {words}));
  }

  // Sums in another order differ in their last bits.
  void expect_as_one_worker(const Words& words, const std::string& train_dir = "run") const {
    succeed(words + Words{"--train_dir=alone"});
    NamedTensors shared = checkpoint(train_dir);
    NamedTensors alone = checkpoint("alone");
    for (const auto& [name, tensor] : checkpoint("alone")) {
      if (tensor.type().dtype == DType::kFloat32) continue;
      EXPECT_EQ(shared.at(name).values<int64_t>()[0], tensor.values<int64_t>()[0]) << name;
      shared.erase(name);
      alone.erase(name);
    }
    expect_close(shared, alone, 1e-4);
    EXPECT_THAT(losses(train_dir), testing::Pointwise(testing::DoubleNear(1e-5), losses("alone")));
  }
};

TEST_F(Workers, ExchangeTheRightValues) {
  for (const int workers : {2, 5}) {
    const Worker worker{.folder = std::to_string(workers), .program = TIC_EXCHANGES};
    EXPECT_THAT(finish(std::vector(workers, worker)).log,
                has_all(fmt::format("{} workers agree", workers)));
  }
}

TEST_F(Workers, TwoTrainAndScoreADetectorAsOneDoes) {
  const Words flags = write_detection_run(folder, 2) +
                      Words{"--optimizer=sgd", "--learning_rate=1e-6", "--eval_split_name=test"};
  EXPECT_THAT(finish(2, flags).log, has_all("8 in total"));
  succeed(flags + Words{"--num_clones=2", "--num_threads=2", "--train_dir=alone"});
  EXPECT_THAT(losses(), testing::Pointwise(testing::DoubleNear(1e-4), losses("alone")));
  const Json shared = Json::parse(read_file(folder / "run/validation.jsonl"));
  const Json alone = Json::parse(read_file(folder / "alone/validation.jsonl"));
  EXPECT_GT(alone["map"], 0);
  for (const char* key : {"examples", "map", "map_50", "loss"}) {
    EXPECT_NEAR(shared[key], alone[key], 1e-4) << key;
  }
}

TEST_F(Workers, TwoOfTwoClonesFollowOneOfFour) {
  const std::string log = finish(2, small(12, 2)).log;
  expect_as_one_worker(small(12, 4));
  EXPECT_THAT(log, has_all("Workers:   2, on ", "16 in total (4 x 4)"));
  EXPECT_THAT(log, ContainsRegex("global step 12: .*waiting for input, [0-9]+% communicating"));
  EXPECT_EQ(lines_with(log, "global step"), 12);
  EXPECT_EQ(lines_with(log, "Finished training"), 1);
  const Json last = Json::parse(split_lines(read_file(folder / "run/metrics.jsonl")).back());
  EXPECT_THAT(last["communication_share"].get<double>(),
              testing::AllOf(testing::Gt(0), testing::Le(1)));
}

// One step, since an untrained network with batch norm is chaotic. It has several buckets.
TEST_F(Workers, FollowOneThroughBatchNorm) {
  const Words words = mobilenet(1) + Words{"--num_threads=1", "--log_every_n_steps=1"};
  finish(2, words + Words{"--num_clones=2"});
  expect_as_one_worker(words + Words{"--num_clones=4"});
}

TEST_F(Workers, AccumulateAndValidateAsOneDoes) {
  const Words recipe = {"--global_batch_size=16", "--num_epochs=2", "--eval_split_name=test"};
  const Words shared = small(kEndless, 1) + recipe;
  EXPECT_EQ(lines_with(finish({{shared, "chief"}, {shared, "other"}}).log, "validation at"), 2);
  expect_as_one_worker(small(kEndless, 4) + recipe, "chief/run");
  const auto last_validation = [&](const std::string& train_dir) {
    return Json::parse(split_lines(read_file(folder / train_dir / "validation.jsonl")).back());
  };
  EXPECT_EQ(last_validation("chief/run")["examples"], last_validation("alone")["examples"]);
  EXPECT_NEAR(last_validation("chief/run")["loss"], last_validation("alone")["loss"], 1e-5);
  EXPECT_TRUE(fs::is_empty(folder / "other"));
}

TEST_F(Workers, LargeResumeInAnotherNumberWithNoSharedDisk) {
  finish({{small(3, 2), "chief"}, {small(3, 2), "other"}});
  const Words again = small(6, 1);
  const std::string log =
      finish({{again, "chief"}, {again, "other"}, {again, "other"}, {again, "other"}}).log;
  EXPECT_THAT(log, has_all("model.ckpt-3"));
  succeed(small(9, 4) + Words{"--train_dir=chief/run"});
  expect_as_one_worker(small(9, 4), "chief/run");
  EXPECT_TRUE(fs::is_empty(folder / "other"));
}

TEST_F(Workers, LargeFineTuneFromACheckpointThatOnlyTheChiefHas) {
  succeed(mobilenet(1) + Words{"--train_dir=chief/colour"});
  // The checkpoint decides the model, the size, and that these gray pictures get three channels.
  const Words words = lenet(1) + Words{"--model_name=", "--log_every_n_steps=1", "--num_threads=1",
                                       "--checkpoint_exclude_scopes=MobilenetV1/Logits",
                                       "--trainable_scopes=MobilenetV1/Logits"};
  const Words from_chiefs = words + Words{"--checkpoint_path=colour"};
  finish({{from_chiefs, "chief"}, {from_chiefs, "other"}});
  expect_as_one_worker(words + Words{"--checkpoint_path=chief/colour", "--num_clones=2"},
                       "chief/run");
}

TEST_F(Workers, LargeHaveNothingToDoForARunThatIsFinished) {
  finish(2, tiny(1));
  EXPECT_EQ(lines_with(finish(3, tiny(1)).log, "Nothing to do"), 1);
}

TEST_F(Workers, LargeAggregatedReplicasShortenTheSchedulesEpochAsInSlim) {
  const Words words = tiny(1) + Words{"--num_epochs_per_decay=40", "--worker_replicas=2"};
  const auto steps_per_decay = [](const std::string& log) {
    const size_t end = log.find(" steps)", log.find("Optimizer:"));
    return std::stoi(log.substr(log.rfind('(', end) + 1));
  };
  const int plain = steps_per_decay(finish(2, words + Words{"--train_dir=plain"}).log);
  const Words aggregated = words + Words{"--sync_replicas", "--replicas_to_aggregate=2"};
  EXPECT_EQ(steps_per_decay(finish(2, aggregated).log), plain / 2);
  const Words resumed = {"--flagfile=run/flags.txt", "--max_number_of_steps=2"};
  EXPECT_EQ(steps_per_decay(finish(2, resumed).log), plain / 2);
  finish(3, {"--flagfile=plain/flags.txt", "--max_number_of_steps=2"});
}

TEST_F(Workers, LargeShareTheCoresOfTheirMachine) {
  const Words words = tiny(0) + Words{"--num_threads="};
  const Words environment = {"OMP_NUM_THREADS="};
  const auto threads = [&](int workers, const Words& options) {
    fs::remove_all(folder / "run");
    finish(std::vector<Worker>(workers, {.words = words, .environment = environment}), options);
    const std::string flags = read_file(folder / "run/flags.txt");
    return std::stoi(flags.substr(flags.find("--num_threads=") + 14));
  };
  EXPECT_EQ(threads(2, {"--bind-to", "none"}), std::max(available_cores() / 2, 1));
  EXPECT_GE(threads(1, {}), available_cores());  // mpirun's default would leave it one.
  EXPECT_EQ(threads(1, {"--bind-to", "hwthread"}), 1);
}

TEST_F(Workers, LargeShareTheMemoryOfTheirMachine) {
  const Words words = mobilenet(1) + Words{"--batch_size=65536", "--train_image_size=512",
                                           "--learning_rate_decay_type=fixed"};
  const auto largest_batch = [](const std::string& log) {
    const std::string_view lead_in = "The largest that fits is --batch_size=";
    return std::stoi(log.substr(log.find(lead_in) + lead_in.size()));
  };
  const Outcome shared = Job(folder, 3, words).wait();
  EXPECT_EQ(shared.status, 1);
  ASSERT_THAT(shared.log, has_all("free for each of the 3 workers on this machine"));
  // A third, but other programs take and free memory meanwhile.
  EXPECT_LT(largest_batch(shared.log), 0.6 * largest_batch(run(words).log));
}

TEST_F(Workers, LargeRefuseFlagsThatDiffer) {
  const Outcome outcome = Job(folder, {{tiny(1)}, {tiny(1) + Words{"--seed=5"}}}).wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all(worker_here(1) + ": it has --seed=5, but " + worker_here(0) +
                                   " has --seed=0"));
  EXPECT_FALSE(fs::exists(folder / "run"));
}

TEST_F(Workers, LargeRefuseDatasetsThatDiffer) {
  write_photos("a/photos", 6);
  const Words words = tiny(1) + Words{"--dataset_dir=photos", "--validation_fraction=0"};
  const auto error = [&] {
    const Outcome outcome = Job(folder, {{words, "a"}, {words, "b"}}).wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_FALSE(fs::exists(folder / "a/run"));
    return outcome.log;
  };
  EXPECT_THAT(error(), has_all(worker_here(1) + ": --dataset_dir=photos does not exist"));
  write_photos("b/photos", 5);
  EXPECT_THAT(error(), has_all(worker_here(1) + ": it has 10 examples", "has 12 examples"));
  fs::remove_all(folder / "b/photos");
  fs::copy(folder / "a/photos", folder / "b/photos", fs::copy_options::recursive);
  fs::copy_file(folder / "b/photos/light/0.png", folder / "b/photos/dark/3.png",
                fs::copy_options::overwrite_existing);
  EXPECT_THAT(error(), has_all(worker_here(1) + ": it has label 0 and checksum", "example 3"));
}

TEST_F(Workers, LargeLogAnErrorThatAllMeetOnce) {
  const Outcome outcome = Job(folder, 3, tiny(1) + Words{"--worker_replicas=4"}).wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(lines_with(outcome.log, "--worker_replicas=4, but mpirun started 3 workers"), 1);
}

TEST_F(Workers, LargeEvaluateAsOneDoesWithNoSharedDisk) {
  write_photos("photos", 12);
  succeed(small(3, 1) + Words{"--train_dir=chief/run", "--dataset_dir=photos"});
  folder.write("photos/dark/0.png", "no picture");
  folder.write("photos/light/7.png", "nor this");
  // With the largest batch, some workers have none.
  for (const Words& batches : {Words{"--batch_size=2"}, Words{"--batch_size=16"},
                               Words{"--batch_size=3", "--max_num_batches=4"}}) {
    const Words eval = Words{"eval",
                             "--json",
                             "--clone_on_cpu",
                             "--dataset_split_name=train",
                             "--validation_fraction=0",
                             "--max_bad_examples=2"} +
                       batches;
    Json alone = Json::parse(
        succeed(eval + Words{"--checkpoint_path=chief/run", "--eval_dir=alone"}).output);
    const Words own = eval + Words{"--checkpoint_path=run", "--eval_dir=events"};
    Json shared = Json::parse(finish({{own, "chief"}, {own, "other"}, {own, "other"}}).output);
    EXPECT_NEAR(shared["loss"], alone["loss"], 1e-6);
    shared.erase("loss");
    alone.erase("loss");
    EXPECT_EQ(shared, alone);
    for (const std::string file : {"predictions.csv", "per_class.csv", "confusion_matrix.csv"}) {
      EXPECT_EQ(read_file(folder / "chief/events" / file), read_file(folder / "alone" / file));
    }
  }
  EXPECT_TRUE(fs::is_empty(folder / "other"));
}

TEST_F(Workers, LargeLearnAndRankTagsAsOneDoes) {
  const Words flags =
      write_tagged_pictures(folder, 3) +
      Words{"--clone_on_cpu", "--global_batch_size=8", "--batch_size=4", "--learning_rate=0.001"};
  finish({{flags}, {flags}});
  succeed(flags + Words{"--train_dir=alone"});
  const Words eval = {"eval", "--json", "--clone_on_cpu", "--batch_size=5",
                      "--checkpoint_path=run"};
  const Json together = Json::parse(finish({{eval}, {eval}}).output);
  EXPECT_EQ(together, Json::parse(succeed(eval).output));
  const Json alone = Json::parse(read_file(folder / "alone/validation.jsonl"));
  EXPECT_NEAR(together["loss"], alone["loss"], 1e-5);
  EXPECT_LT(together["mean_average_precision"], 1);
}

}  // namespace
}  // namespace tic
