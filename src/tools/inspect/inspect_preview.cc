#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "base/output_files.h"
#include "base/text.h"
#include "data/image/contact_sheet.h"
#include "data/image/drawing.h"
#include "io/pictures/encode_picture.h"
#include "run/plan/choices.h"
#include "run/plan/weight_source.h"
#include "runtime/program.h"
#include "tools/inspect/inspect_parts.h"
#include "training/training_input.h"

namespace tic {
namespace {

constexpr int64_t kMaxPreviewed = 256;
constexpr int64_t kMaxPreviewPixels = 50'000'000;

void check_preview_flags(const TrainOptions& training, const std::string& file) {
  if (!to_lower(file).ends_with(".png")) {
    fail_usage("--preview_file={} will hold a PNG picture. Give it a name that ends in .png", file);
  }
  if (training.common.dataset.directory.empty()) {
    fail_usage("--preview_file has no examples to show. Give --dataset_dir, or a run's --flagfile");
  }
  require_replaceable(file, is_signed_png, "Choose another --preview_file");
}

// What a model would be given, from the same ops that would give it.
Tensor network_input(const ModelSpec& spec, const Batch& batch) {
  Graph graph;
  graph.output("images", add_preprocessing(graph, spec));
  const std::unique_ptr<Device> cpu = open_device({.clone_on_cpu = true, .threads = 1});
  Program program(graph, *cpu, {});
  for (const auto& [name, tensor] : image_inputs(batch)) program.feed(name, tensor);
  program.run();
  return program.fetch("images");
}

// Undoes the scaling. That of a standardized image is lost, so it is shown about mid-gray.
std::vector<Image> as_pictures(const Tensor& images, const Preprocessing& preprocessing) {
  constexpr formulas::PixelScaling kStandardized{{128, 128, 128}, {50, 50, 50}};
  const formulas::PixelScaling scaling =
      preprocessing.standardize ? kStandardized : preprocessing.scaling;
  const Shape& shape = images.shape();
  const auto channels = static_cast<int>(shape[3]);
  const auto of_channels = [&](formulas::Rgb rgb) {
    return channels == 1 ? std::vector{formulas::gray_average(rgb)}
                         : std::vector{rgb.r, rgb.g, rgb.b};
  };
  const std::vector<float> mean = of_channels(scaling.mean);
  const std::vector<float> deviation = of_channels(scaling.deviation);

  std::vector<Image> pictures(shape[0], black_image({shape[1], shape[2]}, channels));
  const float* value = images.values<float>().data();
  for (Image& picture : pictures) {
    for (size_t i = 0; i < picture.levels.size(); ++i) {
      const float level = *value++ * deviation[i % channels] + mean[i % channels];
      picture.levels[i] = static_cast<uint8_t>(std::lround(formulas::clip_level(level)));
    }
  }
  return pictures;
}

void draw_boxes(const Batch& batch, const DatasetInfo& data, std::vector<Image>& pictures) {
  for (int64_t row = 0; Image & picture : pictures) {
    std::vector<Marking> markings;
    for (const LabelledBox& object : boxes_in(batch, row++)) {
      markings.push_back({object.box, object.label, data.class_names()[object.label]});
    }
    picture = with_channels(std::move(picture), 3);
    draw_markings(markings, picture);
  }
}

Description describe_sheet(const std::string& file, const Batch& batch, const DatasetInfo& data) {
  const int64_t columns = columns_of_sheet(batch.examples);
  std::string text = fmt::format("{} shows the first {}. Their classes, row by row:\n", file,
                                 count_of(batch.examples, "example"));
  std::vector<std::string> classes;
  const TargetInfo& target = data.targets.front();
  for (int64_t row = 0; row < batch.examples; ++row) {
    std::vector<std::string> names;
    for (const int id : classes_shown(target, row_view(batch.targets.at(target.name), row))) {
      names.push_back(target.class_names[id]);
    }
    classes.push_back(join(names, ", "));
    const bool ends_row =
        std::ssize(classes) % columns == 0 || std::ssize(classes) == batch.examples;
    text += classes.back() + (ends_row ? "\n" : " | ");
  }
  return {text,
          {{"preview_file", file},
           {"examples", batch.examples},
           {"columns", columns},
           {"class_names", classes}}};
}

}  // namespace

Description write_preview(TrainOptions training, const std::string& file) {
  check_preview_flags(training, file);
  const WeightSource weight_source =
      open_weight_source(training, find_resume_point(training.train_dir));
  CommonOptions& common = training.common;
  common = with_choices_made(common, "train_image_size");
  check_augmentation(training);
  const std::unique_ptr<Dataset> dataset = open_training_dataset(common, weight_source);

  // The sheet is the start of a whole step, whose length decides where pictures repeat.
  training.global_batch_size = training.global_batch_size.value_or(common.total_batch());
  const int64_t max_examples =
      std::clamp<int64_t>(kMaxPreviewPixels / common.image_size->area(), 1, kMaxPreviewed);
  common.batch_size = static_cast<int>(std::min<int64_t>(common.batch_size, max_examples));
  common.devices.clones = 1;
  training.input_cache_mb = 0;
  const Batch batch = open_training_input(training, *dataset).next().value();

  const ModelSpec spec = training_spec_for(common, dataset->info());
  std::vector<Image> pictures = as_pictures(network_input(spec, batch), *spec.preprocessing);
  if (dataset->info().has_boxes()) draw_boxes(batch, dataset->info(), pictures);
  const Image sheet = sheet_of(pictures);
  write_file(file, signed_png(encode_png(sheet.levels, sheet.size, sheet.channels)));
  return describe_sheet(file, batch, dataset->info());
}

}  // namespace tic
