#include "commands/train/train_summary.h"

#include <algorithm>

#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "commands/common/choices.h"
#include "commands/train/run_pace.h"

namespace tic {
namespace {

std::string describe_parameters(const TrainSummary& summary) {
  int64_t all = 0;
  int64_t trained = 0;
  for (const ModelVariable& variable : summary.variables) {
    if (variable.role != VariableRole::kStatistic) all += element_count(variable.shape);
    if (summary.trained.contains(variable.name)) trained += element_count(variable.shape);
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

void log_workers(const TrainSummary& summary) {
  if (summary.cluster.size() == 1) return;
  std::vector<std::string> hosts;
  for (const std::string& host : summary.cluster.hosts()) {
    if (std::ranges::count(hosts, host) == 0) hosts.push_back(host);
  }
  log_info("Workers:   {}, on {}, linked by {}. Worker 0 has these devices", summary.cluster.size(),
           list_briefly(hosts), summary.sites[0].communicator->description());
}

std::string describe_length(std::optional<int64_t> steps, double steps_per_epoch) {
  if (!steps) return "no end: it runs until stopped, as --max_number_of_steps is not set";
  return fmt::format("{} ({:.4g} epochs)", count_of(*steps, "step"), *steps / steps_per_epoch);
}

void log_validation_plan(const TrainOptions& options, const Dataset& split) {
  const ValidationOptions& validation = options.validation;
  const double epochs = validation.every_n_epochs.value_or(1);
  log_info("Validation: {} of split {}, every {}, with the {}", count_of(split.size(), "example"),
           split.info().split,
           validation.every_n_steps ? count_of(*validation.every_n_steps, "step")
                                    : fmt::format("{:g} epoch{}", epochs, epochs == 1 ? "" : "s"),
           options.step.keeps_averages() ? "moving averages" : "plain weights");
}

}  // namespace

void log_summary(const TrainSummary& summary) {
  const CommonOptions& common = summary.options.common;
  const DatasetInfo& data = summary.dataset.info();
  const int clones = common.devices.clones * common.devices.workers;
  const int64_t total_batch = summary.options.global_batch();
  const double steps_per_epoch = static_cast<double>(summary.dataset.size()) / total_batch;

  log_info("Model:     {}, {}", common.model_name, describe_parameters(summary));
  log_info("Input:     {} x {} x {}, {} preprocessing", common.image_size->height,
           common.image_size->width, common.use_grayscale ? 1 : data.channels,
           common.preprocessing_name);
  log_info("Data:      {}, {}; split {} of {} in {}", count_of(summary.dataset.size(), "example"),
           count_of(data.num_classes, "class"), data.split, data.layout, common.dataset.directory);
  log_info("Classes:   {}", list_briefly(data.class_names));
  for (size_t k = 0; common.file_model != nullptr && k < data.heads(); ++k) {
    log_info("Head:      {}: {}", describe_head(classifier_for(common, data, DType::kUint8), k),
             list_briefly(data.names_of_head(k)));
  }
  log_workers(summary);
  log_info("Devices:   {}, {}", count_of(common.devices.clones, "clone"),
           describe_sites(summary.sites));
  log_info("Precision: {}", name_of(summary.sites[0].device->precision()));
  const int rounds = summary.options.step.rounds;
  log_info("Batch:     {} in total ({} x {}{}), {:.1f} steps an epoch", total_batch, clones,
           common.batch_size, rounds > 1 ? fmt::format(", in {} rounds", rounds) : "",
           steps_per_epoch);
  log_info("Optimizer: {} at {}", summary.options.optimizer.name,
           summary.schedule.describe(steps_per_epoch));
  log_info("Length:    {}",
           describe_length(last_step(summary.options, summary.dataset.size()), steps_per_epoch));
  if (summary.validation_split != nullptr)
    log_validation_plan(summary.options, *summary.validation_split);
}

}  // namespace tic
