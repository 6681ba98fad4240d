// Times the whole training input on one thread: reading, decoding, augmenting, and the graph's
// colour distortion and scaling. No picture is kept in memory. For each number on standard input it
// makes so many pictures, and prints one JSON line. scripts/compare_input.sh runs it in turn with
// its peers.

#include <ctime>
#include <exception>
#include <iostream>
#include <span>

#include "backends/cpu/cpu_device.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/open_dataset.h"
#include "data/pipeline/pipeline.h"
#include "models/model_spec.h"
#include "runtime/program.h"

namespace tic {
namespace {

constexpr int kBatchSize = 16;

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

Graph preprocessing_graph(const InputOptions& options, int channels) {
  const ModelSpec spec{.preprocessing = options.preprocessing,
                       .batch_size = options.batch_size,
                       .image_size = options.image_size,
                       .pixel_channels = channels};
  Graph graph;
  graph.output("images", add_preprocessing(graph, spec));
  return graph;
}

// Counted from before the pipeline starts until after it stops, so the batch made ahead is no gift.
std::string measure(const Dataset& dataset, const InputOptions& options, Program& program,
                    int64_t first_position, int64_t wanted) {
  const double start = processor_seconds();
  int64_t images = 0;
  {
    InputPipeline input = InputPipeline::for_training(dataset, options, /*seed=*/0, first_position);
    for (; images < wanted; images += options.batch_size) {
      for (const auto& [name, tensor] : image_inputs(*input.next())) program.feed(name, tensor);
      program.run();
    }
  }
  return fmt::format("{{\"images\": {}, \"cpu_seconds\": {}}}\n", images,
                     processor_seconds() - start);
}

void run(std::span<char*> words) {
  const int side = words.size() == 4 ? parse_number<int>(words[3]).value_or(0) : 0;
  if (side < 1) fail_usage("usage: input_benchmark DATASET_DIR PREPROCESSING IMAGE_SIZE");
  const std::unique_ptr<Dataset> dataset =
      open_dataset({.directory = words[1], .split = "train", .validation_fraction = 0});
  const InputOptions options{
      .preprocessing = &find_preprocessing(words[2]), .image_size = side, .batch_size = kBatchSize};
  CpuDevice cpu(1);
  Program program(preprocessing_graph(options, dataset->info().channels), cpu, {});

  for (int64_t position = 0, wanted = 0; std::cin >> wanted && wanted > 0; position += wanted) {
    print_result(measure(*dataset, options, program, position, wanted));
  }
}

}  // namespace
}  // namespace tic

int main(int argc, char** argv) {
  try {
    tic::run({argv, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    tic::write_log(tic::LogLevel::kError, error.what());
    return 1;
  }
}
