// Random things that a user does to a run and its pictures, and what must hold after each.

#include <csignal>
#include <map>
#include <regex>

#include "inference/onnx/serialize.h"
#include "tests/run/photo_run.h"
#include "tests/support/running_program.h"

namespace tic {
namespace {

using testing::HasSubstr;

class RandomHistory : public PhotoRunTest, public testing::WithParamInterface<int> {
 protected:
  void play(int events) {
    add_two_classes(dataset_, 12);
    for (const char* file : {"run/notes.txt", "run/best/notes.txt", "run/best/eval/notes.txt"}) {
      users_files_[file] = read_file(folder.write(file, file));
    }
    train(first_run(10) + Words{"--validation_fraction=0.25", "--save_interval_steps=15"});
    for (int event = 0; event < events && !HasFailure(); ++event) {
      const int64_t kind = random_.below(10);
      SCOPED_TRACE(fmt::format("event {}, of kind {}", event, kind));
      kind < 5 ? change_pictures(kind) : use_run(kind);
      check_what_eval_says();
      for (const auto& [file, contents] : users_files_)
        EXPECT_EQ(read_file(folder / file), contents);
    }
  }

 private:
  std::string any_of(const Words& words) { return words[random_.below(std::ssize(words))]; }
  std::string any_class() {
    return dataset_ + "/" + any_of(list_folder(folder / dataset_).folders);
  }
  std::string new_name() { return fmt::format("/new_{}.png", ++names_); }

  void change_pictures(int64_t kind) {
    const fs::path picture = folder / any_of(files_in(dataset_));
    if (kind == 0) add_photos(any_class(), 125, 1 + random_.below(8));
    if (kind == 1) fs::copy(picture, folder / (any_class() + new_name()));
    if (kind == 2) fs::rename(picture, folder / (any_class() + new_name()));
    if (kind == 3) {
      const std::string moved = fmt::format("photos_{}", ++names_);
      fs::rename(folder / std::exchange(dataset_, moved), folder / moved);
    }
    if (kind == 4) {
      std::string name = picture.parent_path().filename();
      name[0] ^= 'a' ^ 'A';
      fs::rename(picture.parent_path(), folder / dataset_ / name);
    }
  }

  void use_run(int64_t kind) {
    const Words other_flag = {
        any_of({"--seed=0", "--learning_rate=0.03", "--learning_rate=3",
                "--validation_fraction=0.15", "--validation_fraction=0.5", "--batch_size=5",
                "--moving_average_decay=0.7", "--train_image_size=6", "--max_to_keep=1"})};
    const Words in_place = {"--dataset_dir=" + dataset_};
    if (kind == 5) train(resume(next_end()) + in_place);
    if (kind == 6 || kind == 7) train(resume(next_end()) + in_place + other_flag);
    if (kind == 8) train(resume(1'000'000) + in_place + other_flag, 1 + random_.below(4));
    if (kind == 9 && has_onnx())
      succeed({"export", "--checkpoint_path=run/best", "--output_file=m.onnx"});
  }

  static bool has_onnx() {
    try {
      require_onnx();
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  int next_end() {
    return static_cast<int>(checkpoint().at("global_step").values<int64_t>()[0] + 1 +
                            random_.below(12));
  }

  // It is killed after so many validations, if any.
  void train(const Words& words, int validations = 0) {
    const bool had_best = fs::exists(folder / "run/best/checkpoint");
    fs::remove_all(folder / "earlier_best");
    fs::copy(folder / "run/best", folder / "earlier_best", fs::copy_options::recursive);
    const Pictures before = contents_of(files_in(dataset_));

    RunningProgram job(Words{program_path()} + words, folder.path());
    if (validations > 0) {
      job.wait_for_log("validation at step", validations);
      job.send(SIGKILL);
    }
    const Outcome outcome = job.wait();
    ASSERT_EQ(outcome.status, validations > 0 ? 128 + SIGKILL : 0) << outcome.log;
    EXPECT_TRUE(contents_of(files_in(dataset_)) == before);

    // The job had as many examples as there are pictures besides those that it validated on.
    const Words held_out = eval("run").files;
    EXPECT_THAT(outcome.log,
                has_all(fmt::format("Data:      {} examples", before.size() - held_out.size()),
                        fmt::format("Validation: {} example", held_out.size())));
    trained_.merge(without(before, contents_of(held_out)));

    const double of_best = accuracy_on(held_out, "run/best");
    if (had_best) {
      EXPECT_GE(of_best, accuracy_on(held_out, "earlier_best"));
    }
    const std::regex scores(R"(validation at step \d+: accuracy = ([0-9.]+))");
    for (std::sregex_iterator line(outcome.log.begin(), outcome.log.end(), scores), end;
         line != end; ++line) {
      EXPECT_GE(of_best + 1e-4, std::stod((*line)[1]));
    }
    if (validations > 0) return;
    EXPECT_THAT(outcome.log,
                HasSubstr(fmt::format("validation at step {}: accuracy = {:.4f}",
                                      checkpoint().at("global_step").values<int64_t>()[0],
                                      accuracy_on(held_out, "run"))));
    EXPECT_THAT(last_line_of(outcome), has_all(fmt::format("accuracy is {:.4f}", of_best),
                                               fmt::format("on {} picture", held_out.size())));
  }

  void check_what_eval_says() {
    const std::string checkpoint = any_of({"run", "run/best"});
    const Scored scored = eval(checkpoint, {"--dataset_dir=" + dataset_});
    EXPECT_TRUE(contents_of(scored.files) == without(contents_of(files_in(dataset_)), trained_));
    EXPECT_EQ(scored.json["accuracy"], accuracy_on(scored.files, checkpoint));
  }

  Random random_{static_cast<uint64_t>(GetParam())};
  std::string dataset_ = "photos";
  int names_ = 0;
  Pictures trained_;
  std::map<std::string, std::string> users_files_;
};

TEST_P(RandomHistory, ReportsOnlyTrueScoresAndLosesNothing) { play(/*events=*/14); }

INSTANTIATE_TEST_SUITE_P(LargeSeeds, RandomHistory, testing::Values(0));
INSTANTIATE_TEST_SUITE_P(SlowSeeds, RandomHistory, testing::Range(1, 40));

}  // namespace
}  // namespace tic
