#include "data/convert/convert.h"

#include <algorithm>
#include <system_error>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/process/machine.h"
#include "base/process/signals.h"
#include "base/process/watchdog.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "data/convert/any_dataset.h"
#include "data/convert/destination.h"
#include "data/convert/named_sets.h"
#include "data/convert/plan.h"
#include "data/convert/shard_writer.h"
#include "data/convert/sources.h"
#include "data/datasets/list_dataset.h"
#include "data/datasets/tar_shards.h"
#include "data/pipeline/bad_examples.h"
#include "io/text/labels.h"

namespace tic {
namespace {

void require_source(const ConvertOptions& options, const NamedSet* set) {
  const std::string& source = options.source.directory;
  if (!source.empty() && !is_folder(source) && !is_file(source)) {
    fail("--source={} does not exist, or cannot be reached. Check the path", source);
  }
  if (!source.empty() || set != nullptr) return;
  const auto guess = nearest(options.name, named_set_names());
  fail_usage("{}Give --source a dataset to convert, or set --dataset_name to one of: {}",
             options.name.empty()
                 ? ""
                 : fmt::format("--dataset_name={} is not known. {}", options.name,
                               guess ? fmt::format("Did you mean {}? ", *guess) : ""),
             join(named_set_names(), ", "));
}

// Shards in the source's folder would be detected instead of the source, and might overwrite it.
void require_another_folder(const ConvertOptions& options) {
  fs::path source = fs::absolute(options.source.directory);
  const bool is_read_in_place =
      is_named_as_a_list(source.string()) ||
      (is_file(source) && is_labelled_tar_shard(source, options.source.label_key));
  if (is_read_in_place) source = source.parent_path();
  std::error_code if_absent;
  if (!fs::equivalent(source, options.directory, if_absent)) return;
  fail_usage("--dataset_dir={} is where --source lies. Give the shards a folder of their own",
             options.directory);
}

Collection read_own_dataset(const ReadContext& context) {
  const DatasetOptions& source = context.options.source;
  const bool is_shard =
      is_file(source.directory) && is_labelled_tar_shard(source.directory, source.label_key);
  return read_any_dataset(context, is_shard ? fs::path(source.directory)
                                            : unpack_if_archive(source.directory, context.scratch));
}

void write_label_files(const Collection& collection, const fs::path& folder) {
  make_folders(folder);
  write_labels(folder / kLabelsFile, collection.class_names.front());
  for (size_t k = 0; k < collection.other_label_keys.size(); ++k) {
    std::string key = collection.other_label_keys[k];
    std::ranges::replace(key, '/', '-');
    write_labels(folder / fmt::format("{}.{}", key, kLabelsFile), collection.class_names[k + 1]);
  }
}

// Slim has a named set's counts built in, so none of its pictures is left out unless that is asked.
int64_t bad_example_limit(const ConvertOptions& options, const NamedSet* set, int64_t examples) {
  return options.source.max_bad_examples.value_or(
      set != nullptr ? 0 : default_max_bad_examples(examples));
}

void report_split(const SplitPlan& plan, int64_t examples, int64_t bad, double seconds) {
  const std::string& first = plan.files.front();
  log_info("{}: {} in {}, {}{}, in {}", plan.split, count_of(examples - bad, "example"),
           count_of(std::ssize(plan.files), "shard"), first, plan.files.size() > 1 ? " and on" : "",
           format_duration(seconds));
  if (bad > 0) log_warning("{} lacks {}, named above", plan.split, count_of(bad, "bad example"));
}

void report_done_before(const ConvertOptions& options) {
  log_info("{} already holds these shards. To make them again, add --overwrite", options.directory);
}

}  // namespace

void convert(const ConvertOptions& options) {
  Signals signals;
  if (options.directory.empty()) {
    fail_usage("--dataset_dir is required. Give the folder that the shards are to go into");
  }
  const NamedSet* set = find_named_set(options.name);
  require_source(options, set);
  if (set == nullptr) require_another_folder(options);

  const Watchdog watchdog(options.stall_timeout_secs);
  Destination destination(options.directory, options.overwrite);
  const ReadContext context{options, destination.scratch(),
                            options.threads.value_or(available_cores())};
  // Slim's scripts convert at every start, and expect finished shards to be kept.
  if (set != nullptr && destination.holds(plan_published_set(*set, context)) &&
      !options.overwrite) {
    return report_done_before(options);
  }

  const Collection collection =
      set != nullptr ? read_named_set(*set, context) : read_own_dataset(context);
  const std::vector<SplitPlan> plans = plan_collection(collection, set, options);
  // A user's own dataset may have changed in ways that no plan shows.
  const bool is_unchanged = set != nullptr || destination.finished_an_earlier_move();
  if (is_unchanged && destination.holds(plans) && !options.overwrite) {
    return report_done_before(options);
  }
  write_label_files(collection, destination.staging());
  destination.claim(plans, /*is_whole_set=*/split_list(options.source.split).empty());

  signals.defer_stopping("Clearing away the unfinished shards");
  const auto stop_if_asked = [&] {
    if (const std::optional<int> signal = signals.stop_request()) throw StoppedBySignal{*signal};
  };
  for (size_t i = 0; i < plans.size(); ++i) {
    const Stopwatch stopwatch;
    const int64_t examples = std::ssize(collection.splits[i].indices);
    log_info("Converting {}: {}", plans[i].split, count_of(examples, "picture"));
    const int64_t bad = write_shards(collection, collection.splits[i],
                                     {.folder = destination.staging(),
                                      .files = plans[i].files,
                                      .pictures = options.pictures,
                                      .seed = static_cast<uint64_t>(options.seed),
                                      .threads = context.threads,
                                      .max_bad_examples = bad_example_limit(options, set, examples),
                                      .after_each = stop_if_asked});
    report_split(plans[i], examples, bad, stopwatch.seconds());
  }
  destination.commit();
  log_info("Done: {} in {}. Read them with --dataset_dir={}",
           count_of(std::ssize(collection.class_names.front()), "class"), kLabelsFile,
           shell_quoted(options.directory));
}

}  // namespace tic
