// Runs each page's examples in their order, in a shell. See small_program.sh for how they are
// shrunk.

#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "tests/manual/pages.h"
#include "tests/support/box_pictures.h"

namespace tic {
namespace {

// Placeholders, and what would have to be downloaded.
constexpr std::pair<std::string_view, std::string_view> kStandIns[] = {
    {" ...", " --dataset_dir=photos --model_name=cifarnet"},
    {"=flowers --model_name", "=photos --model_name"},
    {"=flowers --checkpoint_path", "=photos --checkpoint_path"},
    {"/data/imagenet", "imagenet"},
    {"build/train_image_classifier", "train_image_classifier"},
    {"mobilenet_v1_1.0_224.tgz", "stand_ins/mobilenet_v1_025"},
    {"mobilenet_v1_025_128.ckpt", "stand_ins/mobilenet_v1_025"},
    {"hf://timm/resnet50.a1_in1k", "stand_ins/of_imagenet"}};

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string with_stand_ins(std::string command) {
  for (const auto& [shown, stand_in] : kStandIns) {
    if (has(command, shown)) command = replaced(command, shown, stand_in);
  }
  return command;
}

struct Example {
  std::string command;
  std::string model_file;  // The last whole one that the page has shown.
};

std::vector<Example> examples_of(const std::string& page) {
  std::vector<Example> examples;
  std::string language;
  std::string pending;
  std::string model_file;
  for (const std::string& line : split_lines(read_file(source_file(page)))) {
    if (line.starts_with("```")) {
      if (language == "yaml" && pending.starts_with("name:")) model_file = pending;
      language = line.substr(3);
      pending.clear();
      continue;
    }
    pending += line + "\n";
    if (language != "sh" || line.ends_with('\\')) continue;
    const std::string command = std::exchange(pending, "");
    // Those of the CUDA double have tests of their own.
    if (has(command, "train_image_classifier") && !has(command, "TIC_DOUBLE")) {
      examples.push_back({with_stand_ins(command), model_file});
    }
  }
  return examples;
}

Words first_pages() { return {"README.md", "docs/getting_started.md"}; }

Words other_pages_with_examples() {
  Words pages = manual_pages();
  for (const std::string& page : first_pages()) std::erase(pages, page);
  std::erase_if(pages, [](const std::string& page) { return examples_of(page).empty(); });
  return pages;
}

class LargeManual : public ProgramTest, public testing::WithParamInterface<std::string> {
 protected:
  void write_data() const {
    write_photos("photos", 20);
    write_photos("new_photos", 1);
    write_photos("holiday", 1);
    fs::copy_file(folder / "photos/dark/0.png", folder / "cat.jpg");
    fs::create_directory_symlink(test_data("formats/mnist"), folder / "mnist");
    fs::create_directory_symlink(source_file("configs"), folder / "configs");
    fs::copy_file(source_file("configs/models/five_layers.yaml"), folder / "net.yaml");
    write_detection_run(folder, 0);
    fs::rename(folder / "voc", folder / "raccoons");
    folder.write("pipeline.config", tiny_config_with("0.125", "0.25"));
    folder.write("job.flags", "--dataset_dir=imagenet\n--model_name=resnet50\n");

    std::string plants = "file,species,colour\n";
    std::string list = "file,label,group\n";
    for (int k = 0; k < 40; ++k) {
      const char* shade = k % 2 == 0 ? "dark" : "light";
      const std::string row = fmt::format("{0}/{1}.png,{0},kind{2}\n", shade, k / 2, k % 3);
      plants += "photos/" + row;
      list += row;
    }
    folder.write("plants.csv", plants);
    folder.write("photos/list.csv", list);
  }

  void write_imagenet_download() const {
    for (const std::string split : {"train", "val"}) {
      const fs::path classes = folder / "downloads" / split;
      write_photos(classes.lexically_relative(folder.path()), 8);
      fs::rename(classes / "dark", classes / "n01440764");
      fs::rename(classes / "light", classes / "n01443537");
    }
  }

  void train(const std::string& model, const std::string& train_dir, const Words& more = {}) const {
    succeed(Words{"--model_name=" + model, "--train_dir=" + train_dir, "--dataset_dir=photos",
                  "--train_image_size=32", "--batch_size=2", "--clone_on_cpu",
                  "--max_number_of_steps=1"} +
            more);
  }

  // What the page uses and does not make.
  void make_inputs_of(const std::string& script) const {
    write_data();
    if (has(script, "--source=downloads")) {
      write_imagenet_download();
    } else {
      fs::create_directory_symlink(test_data("formats/imagenet"), folder / "imagenet");
    }
    // The smallest model that will do. timm has no CifarNet.
    const std::string model = has(script, "model.safetensors") ? "resnet18" : "cifarnet";
    for (const std::string run : {"runs/a", "runs/photos"}) {
      const bool is_started = has(script, "--train_dir=" + run) &&
                              !has(script, "train_image_classifier --train_dir=" + run);
      if (has(script, run) && !is_started) train(model, run, {"--eval_every_n_steps=1"});
    }
    if (has(script, "--recipe=finetune")) train("resnet18", "stand_ins/resnet18");
    // Of other pictures, so that they have seen no fold.
    const Words on_imagenet = {"--dataset_name=imagenet", "--labels_offset=1",
                               "--dataset_dir=" + test_data("formats/imagenet").string()};
    if (has(script, "--recipe=linear_probe")) train("vit_tiny", "stand_ins/vit_tiny", on_imagenet);
    if (has(script, "vit_small")) train("vit_small", "stand_ins/vit_small", on_imagenet);
    if (has(script, "stand_ins/mobilenet")) train("mobilenet_v1_025", "stand_ins/mobilenet_v1_025");
    if (has(script, "stand_ins/of_imagenet"))
      train("resnet18", "stand_ins/of_imagenet", on_imagenet);
  }
};

TEST_P(LargeManual, ShowsCommandsThatWork) {
  const std::vector<Example> examples = examples_of(GetParam());
  std::string script;
  for (const Example& example : examples) script += example.command;
  make_inputs_of(script);

  for (const auto& [command, model_file] : examples) {
    folder.write("plants.yaml", model_file);
    const Outcome outcome =
        run({"-euo", "pipefail", "-c", "PROGRAM=$1\nsource \"$2\"\n" + command, "bash",
             program_path(), source_file("tests/manual/small_program.sh")},
            "/bin/bash");
    ASSERT_EQ(outcome.status, 0) << command << outcome.log;
  }
}

std::string page_name(const testing::TestParamInfo<std::string>& test) {
  return fs::path(test.param).stem().string();
}

INSTANTIATE_TEST_SUITE_P(FirstPages, LargeManual, testing::ValuesIn(first_pages()), page_name);
INSTANTIATE_TEST_SUITE_P(SlowPages, LargeManual, testing::ValuesIn(other_pages_with_examples()),
                         page_name);

}  // namespace
}  // namespace tic
