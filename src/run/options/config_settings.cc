#include "run/options/config_settings.h"

#include <algorithm>

#include "base/folders.h"
#include "base/log.h"
#include "base/named.h"
#include "data/datasets/boxes/box_records.h"
#include "io/checkpoints/checkpoint_files.h"
#include "io/detection/pipeline_config.h"
#include "io/detection/text_proto.h"
#include "io/downloads/hub.h"
#include "io/downloads/locate.h"
#include "models/ssd/shipped_configs.h"
#include "models/ssd/ssd_model.h"

namespace tic {
namespace {

class ConfigFlags {
 public:
  ConfigFlags(const Settings& given, const Setting& path)
      : given_(given),
        path_(path.value),
        source_(path.source == Source::kRecipe ? Source::kRecipe : Source::kConfig),
        config_(parse_pipeline_config(pipeline_config_text(expand_home(path_)), path_)) {}

  // The config's own come just before the first that are as strong.
  Settings with_given() const {
    Settings all = given_;
    Settings stronger = given_;
    all.erase_if([&](const Setting& setting) { return setting.source >= source_; });
    stronger.erase_if([&](const Setting& setting) { return setting.source < source_; });
    all.add(own_);
    all.add(stronger);
    return all;
  }

  void add_data(bool is_needed) {
    const auto& to_train = config_.train_input_reader().tf_record_input_reader().input_path();
    const auto& to_score = config_.eval_input_reader().tf_record_input_reader().input_path();
    std::vector<std::string> all(to_train.begin(), to_train.end());
    all.insert(all.end(), to_score.begin(), to_score.end());
    if (all.empty()) return;
    const auto here = std::ranges::find_if(
        all, [](const std::string& pattern) { return !records_matching(pattern, ".").empty(); });
    if (here == all.end() && !is_given("dataset_dir")) {
      if (is_needed)
        log_warning("{} names records that are not here, such as {}. --dataset_dir replaces them",
                    path_, all.front());
      return;
    }
    const fs::path folder = here != all.end() ? fs::absolute(*here).parent_path() : fs::path();
    if (here != all.end()) set("dataset_dir", folder.string());
    set("train_records", patterns_from(folder, to_train));
    set("eval_records", patterns_from(folder, to_score));
    fs::path label_map = config_.train_input_reader().label_map_path();
    if (label_map.empty()) label_map = config_.eval_input_reader().label_map_path();
    if (label_map.empty()) return;
    // Of one that is elsewhere, such as in the cloud, only the name is of use.
    if (!is_file(label_map)) label_map = folder / label_map.filename();
    set("label_map_path", label_map.string());
  }

  void add_steps() {
    const pipeline::TrainConfig& training = config_.train_config();
    // The API shares its batch among the clones.
    if (!is_given("batch_size")) {
      set("batch_size", training.batch_size());
      if (source_ != Source::kRecipe) set("global_batch_size", training.batch_size());
    }
    if (training.num_steps() > 0) set("max_number_of_steps", training.num_steps());
    const pipeline::InputReader& reader = config_.train_input_reader();
    if (reader.num_epochs() > 0) set("num_epochs", reader.num_epochs());
    set("shuffle", reader.shuffle());
    set("mirror", std::ranges::any_of(training.data_augmentation_options(),
                                      &pipeline::Augmentation::has_random_horizontal_flip));
    set("weight_decay", weight_decays_of(config_.model().ssd()).strongest());
    set("clip_gradient_norm", training.gradient_clipping_by_norm());
    add_trainable_scopes(training);
    if (training.has_optimizer()) add_optimizer(training.optimizer());
  }

  void add_checkpoint() {
    const pipeline::TrainConfig& training = config_.train_config();
    if (training.fine_tune_checkpoint().empty()) return;
    set("checkpoint_path", training.fine_tune_checkpoint());
    if (!training.load_all_detection_checkpoint_vars())
      set("checkpoint_exclude_scopes", kPredictorScope);
  }

 private:
  template <typename Value>
  void set(const char* flag, const Value& value) {
    own_.add({flag, fmt::format("{}", value), path_ + ": ", source_});
  }

  bool is_given(std::string_view flag) const {
    return given_.has(flag) && given_.find(flag)->source > source_;
  }

  // What goes with the config's choice, such as RMSProp's epsilon, would not suit the user's.
  bool choose(const char* flag, std::string_view name) {
    set(flag, name);
    return !is_given(flag) || given_.value_of(flag) == name;
  }

  std::string patterns_from(const fs::path& folder, const auto& paths) const {
    const bool is_moved = is_given("dataset_dir");
    std::vector<std::string> patterns;
    patterns.reserve(paths.size());
    for (const std::string& text : paths) {
      const fs::path path = text;
      patterns.push_back(is_moved ? path.filename()
                                  : fs::absolute(path).lexically_normal().lexically_relative(
                                        folder.lexically_normal()));
    }
    return join(patterns, ",");
  }

  void add_trainable_scopes(const pipeline::TrainConfig& training) {
    const auto any_of = [](const auto& patterns) {
      std::vector<std::string> given(patterns.begin(), patterns.end());
      std::erase(given, "");
      return join(given, "|");
    };
    const std::string frozen = any_of(training.freeze_variables());
    const std::string trained = any_of(training.update_trainable_variables());
    if (frozen.empty() && trained.empty()) return;
    set("trainable_scopes", (frozen.empty() ? "" : "(?!" + frozen + ")") + "(" + trained + ")");
  }

  void add_optimizer(const pipeline::Optimizer& optimizer) {
    set("moving_average_decay",
        optimizer.use_moving_average() ? optimizer.moving_average_decay() : 0);
    if (optimizer.has_rms_prop_optimizer()) {
      const pipeline::Optimizer::RmsProp& rms_prop = optimizer.rms_prop_optimizer();
      add_schedule(rms_prop.learning_rate());
      if (!choose("optimizer", "rmsprop")) return;
      set("rmsprop_momentum", rms_prop.momentum_optimizer_value());
      set("rmsprop_decay", rms_prop.decay());
      set("opt_epsilon", rms_prop.epsilon());
    } else if (optimizer.has_momentum_optimizer()) {
      add_schedule(optimizer.momentum_optimizer().learning_rate());
      if (!choose("optimizer", "momentum")) return;
      set("momentum", optimizer.momentum_optimizer().momentum_optimizer_value());
    } else if (optimizer.has_adam_optimizer()) {
      add_schedule(optimizer.adam_optimizer().learning_rate());
      if (!choose("optimizer", "adam")) return;
      set("opt_epsilon", optimizer.adam_optimizer().epsilon());
    }
  }

  void add_schedule(const pipeline::LearningRate& rate) {
    set("warmup_steps", 0);
    if (rate.has_exponential_decay_learning_rate()) {
      const pipeline::LearningRate::Exponential& curve = rate.exponential_decay_learning_rate();
      set("learning_rate", curve.initial_learning_rate());
      if (!choose("learning_rate_decay_type", "exponential")) return;
      set("steps_per_decay", curve.decay_steps());
      set("learning_rate_decay_factor", curve.decay_factor());
    } else if (rate.has_cosine_decay_learning_rate()) {
      const pipeline::LearningRate::Cosine& curve = rate.cosine_decay_learning_rate();
      set("learning_rate", curve.learning_rate_base());
      set("warmup_steps", curve.warmup_steps());
      set("warmup_learning_rate", curve.warmup_learning_rate());
      if (choose("learning_rate_decay_type", "cosine")) set("steps_per_decay", curve.total_steps());
    } else if (rate.has_manual_step_learning_rate()) {
      add_manual_schedule(rate.manual_step_learning_rate());
    } else {
      set("learning_rate", rate.constant_learning_rate().learning_rate());
      set("learning_rate_decay_type", "fixed");
    }
  }

  // With a warm-up, the rate rises to that of the first change.
  void add_manual_schedule(const pipeline::LearningRate::Manual& manual) {
    set("learning_rate", manual.initial_learning_rate());
    std::vector<std::string> changes;
    for (const pipeline::LearningRate::Manual::Change& change : manual.schedule()) {
      changes.push_back(fmt::format("{}:{}", change.step(), change.learning_rate()));
    }
    if (manual.warmup() && !changes.empty()) {
      set("learning_rate", manual.schedule(0).learning_rate());
      set("warmup_steps", manual.schedule(0).step());
      set("warmup_learning_rate", manual.initial_learning_rate());
      changes.erase(changes.begin());
    }
    set("learning_rate_decay_type", changes.empty() ? "fixed" : "manual");
    set("rates_from_steps", join(changes, ","));
  }

  const Settings& given_;
  std::string path_;
  Source source_;
  pipeline::Pipeline config_;
  Settings own_;
};

// Null unless the flag has a value that came with another folder than `folder`.
const Setting* left_behind(const Settings& settings, std::string_view flag, const Setting& folder) {
  const Setting* setting = settings.find(flag);
  if (setting == nullptr || setting->value.empty() || setting->source >= folder.source)
    return nullptr;
  const auto is_the_same_folder = [&](const Setting& earlier) {
    std::error_code if_absent;
    return earlier.name == folder.name && earlier.source == setting->source &&
           fs::equivalent(expand_home(earlier.value), expand_home(folder.value), if_absent);
  };
  return std::ranges::any_of(settings, is_the_same_folder) ? nullptr : setting;
}

bool holds_a_label_map(const fs::path& folder) {
  return is_folder(folder) && !label_maps_in(folder).empty();
}

}  // namespace

std::string pipeline_config_text(const std::string& path) {
  if (path.starts_with(kShippedScheme)) {
    const std::string name = fs::path(path).stem();
    return std::string(find_named(shipped_configs(), name, kPipelineConfig.flag).text);
  }
  if (!is_file(path)) {
    fail(
        "--pipeline_config_path={} is no file. Check the path. A run keeps a copy of its own, and "
        "needs no such flag to resume or to be scored",
        path);
  }
  return read_text_proto_file(path);
}

Settings with_config_settings(const Settings& given, ConfigPart part) {
  const Setting* path = given.find(kPipelineConfig.flag);
  Settings all = given;
  // A run's flags.txt has all that its config said.
  if (path != nullptr && !path->value.empty() && path->source != Source::kRecord) {
    ConfigFlags flags(given, *path);
    flags.add_data(/*is_needed=*/part != ConfigPart::kData);
    if (part >= ConfigPart::kDataAndSteps) flags.add_steps();
    if (part == ConfigPart::kAll) flags.add_checkpoint();
    all = flags.with_given();
  }
  follow_dataset_dir(all);
  return all;
}

void follow_dataset_dir(Settings& settings) {
  if (settings.value_of("dataset_dir").empty()) return;
  const Setting dataset_dir = *settings.find("dataset_dir");
  const fs::path folder = expand_home(dataset_dir.value);
  const auto replace = [&](const char* flag, const std::string& value) {
    settings.add({flag, value, dataset_dir.origin, dataset_dir.source});
  };

  const auto is_lost = [&](const char* flag) {
    return settings.value_of(flag).empty() ||
           (left_behind(settings, flag, dataset_dir) != nullptr &&
            records_matching(settings.value_of(flag), folder).empty());
  };
  if (is_lost("train_records") && is_lost("eval_records")) {
    for (const char* flag : {"train_records", "eval_records"}) {
      if (!settings.value_of(flag).empty()) replace(flag, "");
    }
  }

  if (const Setting* label_map = left_behind(settings, "label_map_path", dataset_dir)) {
    const fs::path earlier = label_map->value;
    if (is_file(folder / earlier.filename())) {
      replace("label_map_path", folder / earlier.filename());
    } else if (!is_file(earlier) || holds_a_label_map(folder)) {
      replace("label_map_path", "");
    }
  }
}

void require_configs_checkpoint(const Settings& settings) {
  const Setting* start = settings.find("checkpoint_path");
  if (start == nullptr || start->source != Source::kConfig) return;
  const std::string path = expand_home(start->value);
  const bool is_downloaded =
      is_url(path) && (path.starts_with("http") || path.starts_with(kHubScheme));
  if (is_downloaded || is_folder(path) || is_file(path) || checkpoint_exists(path)) return;
  fail(
      "{}fine_tune_checkpoint is {}, which is not here. Give a --checkpoint_path in its place, or "
      "--checkpoint_path= to start from random weights",
      start->origin, path);
}

}  // namespace tic
