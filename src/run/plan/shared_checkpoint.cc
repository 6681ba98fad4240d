#include "run/plan/shared_checkpoint.h"

#include <optional>
#include <ranges>
#include <utility>

#include "distributed/collectives.h"
#include "models/model_files/model_file.h"
#include "models/ssd/ssd_model.h"
#include "run/plan/model_choice.h"
#include "run/plan/open_checkpoint.h"

namespace tic {
namespace {

void send_tensors(const Cluster& cluster, const CheckpointReader& checkpoint) {
  const auto keys = std::views::keys(checkpoint.types());
  std::vector<std::string> names(keys.begin(), keys.end());
  broadcast_from_chief(cluster, names);
  for (auto [name, type] : checkpoint.types()) {
    broadcast_from_chief(cluster, type.dtype);
    broadcast_from_chief(cluster, type.shape);
    cluster.broadcast({checkpoint.read(name).data(), type.bytes()});
  }
}

StoredTensors receive_tensors(const Cluster& cluster) {
  std::vector<std::string> names;
  broadcast_from_chief(cluster, names);
  StoredTypes types;
  NamedTensors tensors;
  for (const std::string& name : names) {
    TensorType& type = types[name];
    broadcast_from_chief(cluster, type.dtype);
    broadcast_from_chief(cluster, type.shape);
    tensors[name] = Tensor::zeros(type);
    cluster.broadcast({tensors[name].data(), type.bytes()});
  }
  return {std::move(types),
          [tensors = std::move(tensors)](const std::string& name) { return tensors.at(name); }};
}

void broadcast_changes(const Cluster& cluster, PreprocessingChanges& changes) {
  broadcast_from_chief(cluster, changes.interpolation);
  broadcast_from_chief(cluster, changes.crop);
  broadcast_from_chief(cluster, changes.crop_mode);
  broadcast_from_chief(cluster, changes.crop_fraction);
  broadcast_from_chief(cluster, changes.mean);
  broadcast_from_chief(cluster, changes.deviation);
}

// All but the tensors.
void broadcast_description(const Cluster& cluster, Pretrained& pretrained) {
  broadcast_from_chief(cluster, pretrained.is_imported);
  broadcast_from_chief(cluster, pretrained.input.preprocessing_name);
  broadcast_from_chief(cluster, pretrained.input.image_size);
  broadcast_changes(cluster, pretrained.input.changes);
  broadcast_from_chief(cluster, pretrained.binary_heads);
  size_t heads = pretrained.class_names.size();
  broadcast_from_chief(cluster, heads);
  pretrained.class_names.resize(heads);
  for (auto& names : pretrained.class_names) broadcast_from_chief(cluster, names);
}

// On a resume the file is the run's own copy, which only the chief may have.
void broadcast_model_file(const Cluster& cluster, CommonOptions& options) {
  std::string path;
  std::string text;
  if (cluster.is_chief()) use_given_model_file(options);
  if (options.file_model != nullptr) {
    path = options.file_model->file->path;
    text = options.file_model->file->text;
  }
  broadcast_from_chief(cluster, path);
  broadcast_from_chief(cluster, text);
  bool is_config =
      options.file_model != nullptr && options.file_model->file->kind == &kPipelineConfig;
  broadcast_from_chief(cluster, is_config);
  if (cluster.is_chief() || text.empty()) return;
  use_model_file(options, (is_config ? parse_ssd_model : parse_model_file)(text, path));
}

}  // namespace

void broadcast_choices(const Cluster& cluster, CommonOptions& options) {
  broadcast_model_file(cluster, options);
  broadcast_from_chief(cluster, options.dataset.head_multi_label);
  broadcast_from_chief(cluster, options.model_name);
  broadcast_from_chief(cluster, options.preprocessing_name);
  broadcast_from_chief(cluster, options.image_size);
  broadcast_from_chief(cluster, options.levels);
  broadcast_changes(cluster, options.preprocessing_changes);
}

Pretrained open_checkpoint_for_all(const Cluster& cluster, const std::string& checkpoint_path,
                                   CommonOptions& options) {
  if (cluster.size() == 1) return open_checkpoint(checkpoint_path, options);
  std::optional<Pretrained> pretrained;
  if (cluster.is_chief()) {
    pretrained = open_checkpoint(checkpoint_path, options);
    send_tensors(cluster, pretrained->checkpoint);
  } else {
    pretrained = {.checkpoint = CheckpointReader(checkpoint_path, receive_tensors(cluster))};
  }
  broadcast_description(cluster, *pretrained);
  broadcast_choices(cluster, options);
  return std::move(*pretrained);
}

}  // namespace tic
