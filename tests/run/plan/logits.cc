#include "tests/run/plan/logits.h"

#include "inference/evaluator.h"
#include "run/plan/choices.h"
#include "run/plan/open_checkpoint.h"
#include "tests/support/test_files.h"

namespace tic {

std::vector<std::vector<float>> logits_of(const std::string& checkpoint_path,
                                          const std::vector<fs::path>& pictures,
                                          CommonOptions options, bool use_averages) {
  const TempFolder folder;
  for (size_t k = 0; k < pictures.size(); ++k) {
    // Class folders need a second class.
    for (const char* name : {"a", "b"}) {
      folder.write(fmt::format("test/{}/{:03}.jpg", name, k), read_file(pictures[k]));
    }
  }
  options.dataset.directory = folder.path();
  options.batch_size = 1;
  options.devices.clone_on_cpu = true;

  const Pretrained pretrained = open_checkpoint(checkpoint_path, options);
  options = with_choices_made(options, "");
  const std::unique_ptr<Dataset> dataset =
      as_checkpoint_takes_it(open_dataset(options.dataset), pretrained, options);
  const std::unique_ptr<Device> device = open_device(options.devices);
  const ModelSpec spec =
      fit_to_checkpoint(inference_spec_for(options, dataset->info()), pretrained.checkpoint);
  Evaluator evaluator(spec, pretrained.checkpoint, use_averages, *device);
  InputPipeline input = InputPipeline::for_evaluation(*dataset, input_for(options));

  std::vector<std::vector<float>> logits(pictures.size());
  for (std::vector<float>& row : logits) {
    const std::span<const float> values = evaluator.run(input.next().value()).front();
    row.assign(values.begin(), values.end());
  }
  return logits;
}

}  // namespace tic
