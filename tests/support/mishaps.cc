#include "tests/support/mishaps.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iterator>

#include "base/folders.h"
#include "base/random.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint_state.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

// Readers work beside the steps, and the saver too, so their calls also fall within kernels.
std::string draw_kill(Random& random, bool resumes) {
  struct Moments {
    const char* call_and_path;
    int count;  // About as many as there are in a start and its first few saves.
  };
  constexpr Moments kMoments[] = {{"pread model.ckpt", 1000}, {"pread .tfrecord", 100},
                                  {"write model.ckpt", 1500}, {"write metrics", 6},
                                  {"write tfevents", 12},     {"fsync /run", 24},
                                  {"rename run/", 12},        {"remove run/", 8}};
  const int first = resumes ? 0 : 1;  // Only then is a checkpoint read.
  const Moments& moments = kMoments[first + random.below(std::ssize(kMoments) - first)];
  return fmt::format("kill {} {}", moments.call_and_path, 1 + random.below(moments.count));
}

Words names_without_events(const fs::path& folder) {
  Words names = list_folder(folder).files;
  std::erase_if(names, [](const std::string& name) { return name.starts_with("events."); });
  return names;
}

}  // namespace

Words MishapTest::tiny(int steps) {
  return lenet(steps) + Words{"--train_image_size=4", "--num_threads=1", "--log_every_n_steps=1",
                              "--input_cache_mb=0", "--learning_rate=0.0001"};
}

RunningProgram MishapTest::start(const Words& words, const std::string& disk_fault) const {
  const char* asan_options = std::getenv("ASAN_OPTIONS");
  const Words command = {"/usr/bin/env", std::string("LD_PRELOAD=") + TIC_FAULTY_DISK,
                         "TIC_DISK_FAULT=" + disk_fault,
                         fmt::format("ASAN_OPTIONS=verify_asan_link_order=0:{}",
                                     asan_options != nullptr ? asan_options : ""),
                         program_path()};
  return {command + words, folder.path()};
}

int MishapTest::saved_step() const {
  return static_cast<int>(checkpoint().at("global_step").values<int64_t>()[0]);
}

Words MishapTest::checkpoint_names() const {
  Words names;
  for (const fs::path& prefix : numbered_checkpoints(folder / "run")) {
    names.push_back(prefix.filename());
  }
  return names;
}

Words MishapTest::hidden_files() const {
  Words names;
  for (const fs::path& file : fs::directory_iterator(folder / "run")) {
    if (file.filename().string().starts_with('.')) names.push_back(file.filename());
  }
  return names;
}

std::vector<double> MishapTest::losses(const std::string& train_dir) const {
  std::vector<double> all;
  for (const std::string& line : split_lines(read_file(folder / train_dir / "metrics.jsonl"))) {
    const Json entry = Json::parse(line);
    all.push_back(entry["loss"]);
    EXPECT_EQ(entry["step"], all.size());
  }
  return all;
}

void MishapTest::expect_as_unbroken(const Words& words) const {
  fs::remove_all(folder / "unbroken");
  succeed(words +
          Words{"--train_dir=unbroken", fmt::format("--max_number_of_steps={}", saved_step())});
  EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("unbroken"));
  EXPECT_EQ(losses(), losses("unbroken"));
}

void MishapTest::expect_to_survive_kills(const Words& words, int kills, uint64_t seed) const {
  succeed(words + Words{"--train_dir=unbroken"});
  const std::string own_cache = std::getenv("XDG_CACHE_HOME");
  Random random(seed);
  int killed = 0;
  int finished = 0;
  while (killed < kills) {
    fs::remove_all(folder / "run");
    for (Outcome outcome{.status = -1}; outcome.status != 0;) {
      const bool resumes = is_file(folder / "run/checkpoint");
      const std::string fault = killed < kills ? draw_kill(random, resumes) : "";
      if (random.coin()) fs::remove_all(fs::path(own_cache) / "train_image_classifier");
      const std::string pictures = random.below(4) == 0 ? "" : "0";
      outcome = start(words + Words{"--input_cache_mb=" + pictures}, fault).wait();
      ASSERT_THAT(outcome.status, testing::AnyOf(0, 128 + SIGKILL)) << fault << outcome.log;
      ASSERT_THAT(outcome.log, testing::Not(testing::HasSubstr("damaged")));
      if (outcome.status != 0) ++killed;
    }
    ++finished;
    ASSERT_TRUE(checkpoint_bytes() == checkpoint_bytes("unbroken")) << "after kill " << killed;
    ASSERT_EQ(losses(), losses("unbroken"));
    ASSERT_EQ(names_without_events(folder / "run"), names_without_events(folder / "unbroken"));
    ASSERT_THAT(hidden_files(), testing::IsEmpty());
  }
  fmt::print("{} kills, in {} runs that each ended as the unbroken one\n", killed, finished);
}

}  // namespace tic
