#include "training/train_summary.h"

#include <algorithm>

#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "run/flags/flag_file.h"
#include "training/validation.h"

namespace tic {
namespace {

std::string describe_parameters(const RunPlan& plan) {
  int64_t all = 0;
  int64_t trained = 0;
  for (const auto& member : all_trained(plan.step.groups).members) {
    trained += member.type.elements();
  }
  for (const ModelVariable& variable : plan.variables) {
    if (is_trainable(variable.role)) all += element_count(variable.shape);
  }
  const std::string parameters = count_of(all, "parameter");
  return trained == all ? parameters
                        : fmt::format("{} ({} trained)", parameters, with_commas(trained));
}

std::string describe_sites(const std::vector<CloneSite>& sites) {
  std::vector<std::string> names;
  for (const CloneSite& site : sites) {
    std::string& name = names.emplace_back(site.device->description());
    for (const CloneSite& other : site.others) name += " + " + other.device->description();
  }
  if (names.size() == 1) return "on " + names[0];
  if (names[0] == names[1]) return "each on " + names[0];
  return fmt::format("on {}, linked by {}", join(names, ", "),
                     sites[0].communicator->description());
}

void log_workers(const Cluster& cluster, const std::vector<CloneSite>& sites) {
  if (cluster.size() == 1) return;
  std::vector<std::string> hosts;
  for (const std::string& host : cluster.hosts()) {
    if (std::ranges::count(hosts, host) == 0) hosts.push_back(host);
  }
  log_info("Workers:   {}, on {}, linked by {}. Worker 0 has these devices", cluster.size(),
           list_briefly(hosts), sites[0].communicator->description());
}

std::string describe_length(std::optional<int64_t> steps, double steps_per_epoch) {
  if (!steps) return "no end: it runs until stopped, as --max_number_of_steps is not set";
  return fmt::format("{} ({:.4g} epochs)", count_of(*steps, "step"), *steps / steps_per_epoch);
}

void log_validation_plan(const RunPlan& plan) {
  const TrainOptions& options = plan.options;
  const Dataset& split = *plan.data.validation;
  const ValidationOptions& validation = options.validation;
  const double epochs = validation.every_n_epochs.value_or(1);
  std::string when = validation.every_n_steps
                         ? "every " + count_of(*validation.every_n_steps, "step")
                         : fmt::format("every {:g} epoch{}", epochs, epochs == 1 ? "" : "s");
  if (validates_only_at_the_end(options)) when = "at the end";
  log_info("Validation: {} of split {}, {}, with the {}", count_of(split.size(), "example"),
           split.info().split, when,
           plan.step.scores_averages() ? "moving averages" : "plain weights");
}

void log_quantization(const TrainOptions& options) {
  const int64_t delay = options.step.quantize_delay;
  log_info("Int8:      training rounds from step {} on, and scores are those of int8", delay);
  if (options.max_number_of_steps.value_or(delay) < delay) {
    log_warning(
        "The run ends before --quantize_delay={}, so its weights will not adapt to int8. Lower "
        "that",
        delay);
  }
}

void log_kept(const Settings& kept) {
  std::vector<std::string> flags;
  for (const Setting& setting : kept) flags.push_back(as_line_of_flag_file(setting));
  if (flags.empty()) return;
  log_info("Resuming:  flags that were not given keep the run's values: {}", join(flags, " "));
}

}  // namespace

void log_summary(const RunPlan& plan, const Settings& kept, const std::vector<CloneSite>& sites,
                 const Cluster& cluster) {
  const CommonOptions& common = plan.options.common;
  const DatasetInfo& data = plan.data.training->info();
  const int clones = common.devices.clones * common.devices.workers;
  const int64_t total_batch = plan.options.global_batch();
  const double steps_per_epoch = static_cast<double>(plan.data.training->size()) / total_batch;

  log_kept(kept);
  log_info("Model:     {}, {}", common.model_name, describe_parameters(plan));
  log_info("Input:     {} x {} x {}, {} preprocessing", common.image_size->height,
           common.image_size->width, common.use_grayscale ? 1 : data.channels,
           common.preprocessing_name);
  log_info("Data:      {}, {}; split {} of {} in {}",
           count_of(plan.data.training->size(), "example"),
           count_of(data.num_classes(), plan.step.spec.is_multi_label(0) ? "tag" : "class"),
           data.split, data.layout, common.dataset.directory);
  log_info("Classes:   {}", list_briefly(data.class_names()));
  for (size_t k = 0; k < data.targets.size() && !plan.step.spec.head(k).name.empty(); ++k) {
    log_info("Head:      {}: {}", describe_head(plan.step.spec, k),
             list_briefly(data.class_names(k)));
  }
  log_workers(cluster, sites);
  log_info("Devices:   {}, {}", count_of(common.devices.clones, "clone"), describe_sites(sites));
  log_info("Precision: {}", name_of(sites[0].device->precision()));
  const int micro_batches = plan.options.step.micro_batches;
  log_info("Batch:     {} in total ({} x {}{}), {:.1f} steps an epoch", total_batch, clones,
           common.batch_size,
           micro_batches > 1 ? fmt::format(", in {} micro-batches", micro_batches) : "",
           steps_per_epoch);
  log_info("Optimizer: {} at {}", plan.options.optimizer.name,
           plan.schedule.describe(steps_per_epoch));
  log_info("Length:    {}", describe_length(plan.options.max_number_of_steps, steps_per_epoch));
  if (plan.options.step.quantizes()) log_quantization(plan.options);
  if (plan.data.validation != nullptr) log_validation_plan(plan);
}

void log_changes(const RunPlan& plan) {
  const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
  std::vector<std::string> changes;
  for (const Setting& before : plan.changed) {
    changes.push_back(fmt::format("--{} from {} to {}", before.name, shown(before.value),
                                  shown(plan.description.record.value_of(before.name))));
  }
  if (!changes.empty()) log_info("Resuming with changed flags: {}", join(changes, "; "));
  if (!plan.examples_before) return;
  log_info(
      "Resuming on {}, where there were {}. They are not the same ones, so their order changes",
      count_of(plan.data.training->size(), "example"), with_commas(*plan.examples_before));
}

}  // namespace tic
