#include "run/plan/edited_model.h"

#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "io/detection/pipeline_config.h"
#include "run/options/config_settings.h"

namespace tic {
namespace {

struct TrainedConfig {
  fs::path file;
  pipeline::Pipeline config;
};

// A run of ours has it in flags.txt, and the API's only in the config beside the checkpoint.
std::optional<TrainedConfig> trained_config(const fs::path& copy,
                                            const std::optional<RunRecord>& record) {
  const bool is_recorded = record && !record->model_identity.empty();
  if (!is_recorded && !is_file(copy)) return std::nullopt;
  const fs::path file = is_recorded ? record->flags_file() : copy;
  try {
    const std::string text = is_recorded ? record->model_identity : pipeline_config_text(copy);
    return TrainedConfig{file, parse_pipeline_config(text, file)};
  } catch (const Error&) {
    return std::nullopt;  // It is no config that we can read. That is why another was given.
  }
}

void compare_configs(const ModelFile& file, const TrainedConfig& trained) {
  const pipeline::Pipeline config = parse_pipeline_config(file.text, file.path);
  const std::vector<std::string> changes = changes_of_identity(trained.config, config);
  if (!have_same_box_coding(trained.config, config)) {
    fail(
        "{} has other anchors or box codes than the weights were trained with, as {} states them "
        "({}). Undo that, or give the weights as the --checkpoint_path of a new --train_dir",
        file.path, trained.file.string(), join(changes, "; "));
  }
  for (const std::string& change : changes) {
    log_info("{} differs from what was trained: {}", file.path, change);
  }
}

}  // namespace

void compare_with_trained_model(const ModelFile& file, const fs::path& checkpoint_prefix,
                                const std::optional<RunRecord>& record) {
  if (file.kind == &kPipelineConfig) {
    const fs::path copy = checkpoint_prefix.parent_path() / file.kind->copy_name;
    if (const auto trained = trained_config(copy, record)) compare_configs(file, *trained);
  } else if (record && !record->model_identity.empty() && record->model_identity != file.identity) {
    fail(
        "{} has been edited since these weights were trained with it. Undo that. To train the "
        "edited network, give it as --model_file, with --checkpoint_path={} and a new --train_dir",
        file.path, record->folder.string());
  }
}

void log_if_size_is_kept(const ModelFile& file, const std::optional<ImageSize>& trained) {
  if (file.kind != &kPipelineConfig || !trained || trained == file.image_size) return;
  log_info(
      "The input stays at the {} px that it was trained at, whatever {} says. --train_image_size "
      "or --eval_image_size changes it",
      to_string(*trained), file.path);
}

}  // namespace tic
