#pragma once

#include <set>
#include <string>

#include "base/folders.h"
#include "base/random.h"
#include "base/text.h"
#include "io/pictures/encode_picture.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"

namespace tic {

// Pictures by their bytes, which no renaming changes.
using Pictures = std::multiset<std::string>;

// Runs of a tiny model on folders of photos, in the train_dir "run".
class PhotoRunTest : public ProgramTest {
 protected:
  PhotoRunTest() {
    folder.write(
        "tiny.yaml",
        "{name: Tiny, image_size: 8, preprocessing: lenet, trunk: {layers: [{conv: {depth: 8, "
        "stride: 2}}]}, heads: [{name: Class, layers: [global_avg_pool]}]}");
  }

  static Words first_run(int steps, const std::string& dataset = "photos") {
    return {"--model_file=tiny.yaml",
            "--dataset_dir=" + dataset,
            "--train_dir=run",
            "--clone_on_cpu",
            "--num_threads=1",
            "--batch_size=8",
            "--optimizer=adam",
            "--opt_epsilon=1e-8",
            "--learning_rate_decay_type=fixed",
            "--eval_every_n_steps=5",
            "--save_summaries_secs=0",
            fmt::format("--max_number_of_steps={}", steps)};
  }

  static Words resume(int steps) {
    return {"--train_dir=run", fmt::format("--max_number_of_steps={}", steps)};
  }

  // No two are alike. The levels of the classes overlap, so that no score is perfect.
  void add_photos(const std::string& class_folder, int level, int count) {
    for (int k = 0; k < count; ++k) {
      constexpr int kSide = 8;
      const int64_t mean = level - 45 + random_.below(91);
      std::vector<uint8_t> levels(kSide * kSide);
      for (uint8_t& pixel : levels) pixel = mean - 20 + random_.below(41);
      folder.write(fmt::format("{}/{}.png", class_folder, ++photos_),
                   encode_png(levels, {kSide, kSide}, /*channels=*/1));
    }
  }

  void add_two_classes(const std::string& parent, int count) {
    add_photos(parent + "/dark", 100, count);
    add_photos(parent + "/light", 150, count);
  }

  Words files_in(const std::string& parent) const {
    Words files;
    for (const fs::path& file : fs::recursive_directory_iterator(folder / parent)) {
      if (file.extension() == ".png") files.push_back(file.lexically_relative(folder.path()));
    }
    std::ranges::sort(files);
    return files;
  }

  Pictures contents_of(const Words& files) const {
    Pictures pictures;
    for (const std::string& file : files) pictures.insert(read_file(folder / file));
    return pictures;
  }

  struct Scored {
    Json json;
    Words files;
    std::string log;
  };

  Scored eval(const std::string& checkpoint, const Words& flags = {}) const {
    const Outcome outcome = succeed(Words{"eval", "--checkpoint_path=" + checkpoint,
                                          "--clone_on_cpu", "--json", "--eval_dir=scores"} +
                                    flags);
    if (outcome.status != 0) return {};
    return {Json::parse(outcome.output), files_scored_in("scores"), outcome.log};
  }

  Words files_scored_in(const std::string& eval_dir) const {
    Words files;
    for (const std::string& row : split_lines(read_file(folder / eval_dir / "predictions.csv"))) {
      const size_t start = row.find('"') + 1;
      if (start > 0) files.push_back(row.substr(start, row.find('"', start) - start));
    }
    return files;
  }

  // Without eval: the share of the files that `predict` puts in the class of their folder.
  double accuracy_on(const Words& files, const std::string& checkpoint) const {
    const Outcome outcome = succeed(
        Words{"predict", "--checkpoint_path=" + checkpoint, "--clone_on_cpu", "--json"} + files);
    int correct = 0;
    for (size_t k = 0; const std::string& line : split_lines(trim(outcome.output))) {
      const std::string name = Json::parse(line)["top"][0]["name"];
      correct +=
          to_lower(name) == to_lower(fs::path(files.at(k++)).parent_path().filename().string());
    }
    return static_cast<double>(correct) / files.size();
  }

  // What the last line of a run says of best/, as eval finds it.
  std::string claim_of_best() const {
    const Json best = eval("run/best", {"--dataset_split_name=validation"}).json;
    return fmt::format(
        "The best validation accuracy is {:.4f}, at step {}. That checkpoint is in run/best. It "
        "was scored on {} pictures",
        best["accuracy"].get<double>(), best["global_step"].get<int>(),
        best["examples"].get<int>());
  }

  static std::string last_line_of(const Outcome& outcome) {
    return split_lines(trim(outcome.log)).back();
  }

  std::string flags_file(const std::string& train_dir = "run") const {
    return read_file(folder / train_dir / "flags.txt");
  }

 private:
  Random random_{1};
  int photos_ = 0;
};

inline Pictures shared_by(const Pictures& some, const Pictures& others) {
  Pictures shared;
  for (const std::string& picture : some) {
    if (others.contains(picture)) shared.insert(picture);
  }
  return shared;
}

inline Pictures without(Pictures all, const Pictures& some) {
  for (const std::string& picture : some) all.erase(picture);
  return all;
}

}  // namespace tic
