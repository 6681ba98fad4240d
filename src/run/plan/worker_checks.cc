#include "run/plan/worker_checks.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "base/version.h"
#include "data/datasets/fingerprints.h"
#include "distributed/agreement.h"
#include "distributed/host_share.h"
#include "run/plan/choices.h"

namespace tic {
namespace {

constexpr std::string_view kFlagsOfOneMachine[] = {
    "--train_dir",      "--dataset_dir", "--checkpoint_path",           "--eval_dir",
    "--input_cache_mb", "--num_threads", "--num_preprocessing_threads", "--log_device_placement",
    "--model_file",     "--labels_file"};

constexpr int64_t kSampledExamples = 32;

std::vector<std::string> flag_values(const Flags& flags) {
  std::vector<std::string> properties;
  for (const FlagGroup& group : flags) {
    for (const Flag& flag : group.flags) {
      const std::string name = "--" + flag.name;
      if (!flag.binding.get || std::ranges::count(kFlagsOfOneMachine, name) > 0) continue;
      const std::optional<std::string> value = flag.binding.get();
      properties.push_back(value ? name + "=" + *value : "no " + name);
    }
  }
  return properties;
}

}  // namespace

void check_same_flags(const Cluster& cluster, const Flags& flags) {
  require_agreement(cluster, {fmt::format("version {}", kProgramVersion)},
                    "Install the same program on every machine");
  require_agreement(cluster, flag_values(flags),
                    "Give all workers the same flags, and the same flag files");
}

void check_same_dataset(const Cluster& cluster, const Dataset& dataset) {
  if (cluster.size() == 1) return;
  const DatasetInfo& info = dataset.info();
  std::vector<std::string> properties = {count_of(dataset.size(), "example"),
                                         count_of(info.num_classes(), "class"),
                                         count_of(info.channels, "channel")};
  for (const TargetInfo& target : info.targets) {
    for (size_t k = 0; const std::string& name : target.class_names) {
      properties.push_back(fmt::format("\"{}\" for class {}", name, k++));
    }
  }
  const std::vector<int64_t> shards = dataset.shard_sizes();
  for (size_t k = 0; k < shards.size(); ++k) {
    properties.push_back(fmt::format("{} in shard {}", count_of(shards[k], "example"), k));
  }
  const int64_t samples = std::min(dataset.size(), kSampledExamples);
  for (int64_t k = 0; k < samples; ++k) {
    properties.push_back(describe_example(dataset, k * dataset.size() / samples));
  }
  require_agreement(cluster, properties,
                    "Each worker needs a whole copy of the same --dataset_dir");
}

CommonOptions with_workers_choices_made(const Cluster& cluster, const CommonOptions& options,
                                        std::string_view size_flag) {
  CommonOptions chosen = with_choices_made(options, size_flag);
  chosen.devices.workers = cluster.size();
  const int cores = share_of_cores(cluster);
  if (!options.devices.threads) chosen.devices.threads = std::min(*chosen.devices.threads, cores);
  if (!options.preprocessing_threads) chosen.preprocessing_threads = cores;
  return chosen;
}

}  // namespace tic
