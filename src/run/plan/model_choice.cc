#include "run/plan/model_choice.h"

#include <memory>
#include <utility>

#include "base/folders.h"
#include "base/log.h"
#include "base/named.h"
#include "base/text.h"
#include "io/detection/pipeline_config.h"
#include "models/model_files/model_file.h"
#include "models/model_files/shipped_models.h"
#include "models/ssd/ssd_model.h"
#include "models/zoo/catalogue.h"
#include "run/options/config_settings.h"
#include "run/train_dir/train_dir_names.h"

namespace tic {
namespace {

bool differs_from(const fs::path& given, const std::string& identity) {
  if (!is_file(given)) return false;  // It is gone, so the copy is all there is.
  try {
    return read_model_file(given).file->identity != identity;
  } catch (const Error&) {
    return true;
  }
}

// The Object Detection API leaves one there too, and its published checkpoints have one.
void use_config_beside(const CheckpointReader& checkpoint, CommonOptions& options) {
  const fs::path copy = checkpoint.prefix().parent_path() / kPipelineConfig.copy_name;
  if (!is_file(copy)) {
    fail("{} is a detector's, and has no {} beside it. Give its --pipeline_config_path",
         checkpoint.prefix().string(), kPipelineConfig.copy_name);
  }
  use_model_file(options, parse_ssd_model(pipeline_config_text(copy), copy));
}

}  // namespace

const Model& model_of(const CommonOptions& options) {
  return options.file_model != nullptr ? *options.file_model : find_model(options.model_name);
}

void use_model_file(CommonOptions& options, Model model) {
  // A recipe may name a model, so this is no error.
  if (!options.model_name.empty() && options.model_name != model.name) {
    log_info("Ignoring --model_name={}, as the model is that of {}", options.model_name,
             model.file->path);
  }
  options.model_name = model.name;
  std::string& path =
      model.file->kind == &kPipelineConfig ? options.pipeline_config_path : options.model_file;
  if (path.empty()) path = model.file->path;
  options.dataset.reads_boxes = model.detector != nullptr;
  options.dataset.head_labels.clear();
  options.dataset.head_multi_label.clear();
  for (const Head& head : model.heads()) {
    options.dataset.head_labels.push_back(head.target_key);
    options.dataset.head_multi_label.push_back(head.is_multi_label);
  }
  options.file_model = std::make_shared<const Model>(std::move(model));
}

void use_given_model_file(CommonOptions& options) {
  if (options.file_model != nullptr) return;
  if (const std::string path = options.pipeline_config_path; !path.empty()) {
    if (!options.model_file.empty()) {
      fail_usage("--model_file and --pipeline_config_path each describe a model. Leave one out");
    }
    return use_model_file(options, parse_ssd_model(pipeline_config_text(path), path));
  }
  if (options.model_file.empty()) return;
  if (options.model_file.starts_with(kShippedScheme)) {
    const std::string name = fs::path(options.model_file).stem();
    const std::string text(find_named(shipped_models(), name, "model_file").text);
    return use_model_file(options, parse_model_file(text, options.model_file));
  }
  if (!is_file(options.model_file)) {
    fail(
        "--model_file={} is no file. Check the path. A run keeps a copy of its own, as {} in its "
        "train_dir",
        options.model_file, kYamlModel.copy_name);
  }
  use_model_file(options, read_model_file(options.model_file));
}

bool use_copy_beside(const CheckpointReader& checkpoint, const std::optional<RunRecord>& record,
                     CommonOptions& options) {
  const fs::path copy = checkpoint.prefix().parent_path() / kYamlModel.copy_name;
  const bool names_a_built_in = options.model_file.empty() && !options.model_name.empty();
  if (options.file_model != nullptr || names_a_built_in) return false;
  if (options.model_file.empty() && checkpoint.types().contains(kFirstClassBiases)) {
    use_config_beside(checkpoint, options);
    return true;
  }
  if (!is_file(copy)) return false;
  Model model = read_model_file(copy);
  // The folder may also hold the checkpoint that the run started from.
  if (!checkpoint.types().contains(model.heads().front().logits_bias.name)) return false;

  const bool is_recorded = record && !record->model_identity.empty();
  if (differs_from(options.model_file,
                   is_recorded ? record->model_identity : model.file->identity)) {
    log_warning(
        "{} is not what this run was trained with, so its own copy is used: {}. To train the "
        "changed model, choose a new --train_dir",
        options.model_file, copy.string());
  }
  use_model_file(options, std::move(model));
  return true;
}

std::string copy_for_a_run(const ModelFile& file, const ImageSize& size) {
  return file.kind == &kPipelineConfig ? with_input_size(file.text, file.path, size) : file.text;
}

}  // namespace tic
