#include "tests/support/program.h"

#include <png.h>

#include "base/random.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint.h"
#include "io/checkpoints/checkpoint_state.h"
#include "tests/support/running_program.h"

namespace tic {
namespace {

Words short_run(const std::string& model, const std::string& dataset, int steps) {
  return {"--model_name=" + model, "--dataset_dir=" + test_data("formats/" + dataset).string(),
          "--train_dir=run",       "--clone_on_cpu",
          "--batch_size=4",        fmt::format("--max_number_of_steps={}", steps)};
}

}  // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string program_path() { return TIC_PROGRAM; }

fs::path source_file(std::string_view relative_path) {
  return fs::path(TIC_SOURCE) / relative_path;
}

Outcome ProgramTest::run(const Words& words, const fs::path& program) const {
  return RunningProgram(Words{program} + words, folder.path()).wait();
}

Outcome ProgramTest::succeed(const Words& words) const {
  Outcome outcome = run(words);
  EXPECT_EQ(outcome.status, 0) << join(words, " ") << "\n" << outcome.log;
  return outcome;
}

Words ProgramTest::lenet(int steps) { return short_run("lenet", "mnist", steps); }

Words ProgramTest::mobilenet(int steps) {
  return short_run("mobilenet_v1_025", "flowers", steps) + Words{"--train_image_size=48"};
}

NamedTensors ProgramTest::checkpoint(const std::string& train_dir) const {
  const CheckpointReader reader(find_checkpoint(folder / train_dir));
  NamedTensors tensors;
  for (const auto& [name, type] : reader.types()) tensors[name] = reader.read(name);
  return tensors;
}

std::string ProgramTest::checkpoint_bytes(const std::string& train_dir) const {
  return read_file(data_file(find_checkpoint(folder / train_dir), 0, 1));
}

void ProgramTest::write_photos(const std::string& name, int count) const {
  const auto write = [&](const std::string& file, int level) {
    constexpr int kSide = 12;
    const fs::path path = folder.write(name + "/" + file, "");
    png_image image{.version = PNG_IMAGE_VERSION, .width = kSide, .height = kSide};
    std::vector<uint8_t> pixels(kSide * kSide, level);
    // So that no two are the same file, which would count as one picture.
    const uint64_t mark = stable_hash(name + "/" + file);
    for (int bit = 0; bit < 64; ++bit) pixels[bit] += (mark >> bit) & 1;
    ensure(png_image_write_to_file(&image, path.c_str(), 0, pixels.data(), 0, nullptr) != 0,
           "a picture can be written");
  };
  for (int k = 0; k < count; ++k) {
    write(fmt::format("dark/{}.png", k), 20 + k % 50);
    write(fmt::format("light/{}.png", k), 180 + k % 50);
  }
}

}  // namespace tic
