#include "inference/feature_extraction.h"

#include <algorithm>
#include <unordered_map>

#include "base/log.h"
#include "base/process/activity.h"
#include "base/process/machine.h"
#include "base/process/thread_team.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/version.h"
#include "data/datasets/fingerprints.h"
#include "data/datasets/shared_dataset.h"
#include "inference/feature_cache.h"

namespace tic {
namespace {

// Raise it when decoding, preprocessing or a built-in model changes its results.
constexpr int kFeatureVersion = 1;
constexpr double kSecondsBetweenLogLines = 10;

std::string cache_key_of(const FeatureExtractor& trunk) {
  const ModelSpec& spec = trunk.spec;
  std::string key =
      fmt::format("{} {} {} {} {} {} {} {}{}\n{}\n", kFeatureVersion, kProgramVersion, trunk.device,
                  spec.batch_size, to_string(spec.image_size), spec.pixel_channels, spec.grayscale,
                  trunk.options.preprocessing_name, as_flags(trunk.options.preprocessing_changes),
                  spec.model->file != nullptr ? spec.model->file->text : "");
  for (const auto& [name, tensor] : trunk.weights) {
    const std::string_view bytes(reinterpret_cast<const char*>(tensor.data()),
                                 tensor.type().bytes());
    key += fmt::format("{} {}\n", name, hash_of_contents(bytes));
  }
  return key;
}

// Of all that decides its pixels.
uint64_t hash_of_picture(const EncodedExample& example) {
  const RawImageShape raw = example.raw.value_or(RawImageShape());
  return hash_of_contents(fmt::format(
      "{} {} {} {} {} {} {}", hash_of_contents(example.bytes), raw.height, raw.width, raw.channels,
      example.exif_rotation, to_string(example.levels.range), example.levels.composites_alpha));
}

FeatureTable empty_table(const Dataset& dataset, int64_t depth) {
  const size_t bytes = floats({dataset.size(), depth}).bytes();
  if (const size_t free = available_memory(); bytes > free) {
    fail(
        "the features of {} take {}, and {} are free. Give --cache_features=false, with the heads "
        "in --trainable_scopes",
        count_of(dataset.size(), "picture"), format_bytes(bytes), format_bytes(free));
  }
  return {depth, std::vector<float>(dataset.size() * depth),
          std::vector<std::string>(dataset.size())};
}

// Also fills in the targets. An example that cannot be read gets zero.
std::vector<uint64_t> hash_pictures(const Dataset& dataset, int threads, FeatureTable& table) {
  std::vector<uint64_t> hashes(dataset.size());
  std::atomic<int64_t> next = 0;
  ThreadTeam(threads, [&] { next = dataset.size(); }).run([&](int /*member*/) {
    for (int64_t index = 0; (index = next++) < dataset.size();) {
      const Activity activity("reading example", index);
      try {
        const EncodedExample example = dataset.read(index);
        hashes[index] = hash_of_picture(example);
        table.targets[index] = example.target_bytes();
      } catch (const BadExample&) {
        continue;  // It is reported with those that cannot be decoded.
      }
    }
  });
  return hashes;
}

// Returns the examples that the cache lacks.
Indices read_cached(const FeatureCache& cache, const std::vector<uint64_t>& hashes,
                    FeatureTable& table) {
  const Activity activity("reading the cached features");
  std::unordered_map<uint64_t, Indices> lacking;
  for (int64_t index = 0; index < std::ssize(hashes); ++index)
    lacking[hashes[index]].push_back(index);
  cache.read([&](uint64_t picture) { return picture != 0 && lacking.contains(picture); },
             [&](uint64_t picture, std::span<const float> features) {
               for (const int64_t index : lacking.at(picture))
                 std::ranges::copy(features, table.row(index).begin());
               lacking.erase(picture);
             });
  Indices indices;
  for (const auto& [picture, identical] : lacking)
    indices.insert(indices.end(), identical.begin(), identical.end());
  std::ranges::sort(indices);
  return indices;
}

}  // namespace

std::shared_ptr<const FeatureTable> extract_features(const Dataset& dataset,
                                                     const FeatureExtractor& trunk) {
  const auto table =
      std::make_shared<FeatureTable>(empty_table(dataset, feature_depth(trunk.spec)));
  const std::vector<uint64_t> hashes =
      hash_pictures(dataset, *trunk.options.preprocessing_threads, *table);
  FeatureCache cache(cache_key_of(trunk), table->depth);
  const Indices lacking = read_cached(cache, hashes, *table);
  log_info("Features:  {} of split {}: {} from the cache, and {} to compute",
           count_of(dataset.size(), "picture"), dataset.info().split,
           with_commas(dataset.size() - lacking.size()), with_commas(lacking.size()));
  if (lacking.empty()) return table;

  ProgressBar bar("Computing features", std::ssize(lacking));
  Stopwatch since_logged;
  const auto keep = [&](int64_t done, const HeadOutputs& outputs, const Batch& /*batch*/,
                        int64_t /*row*/) {
    std::ranges::copy(outputs.front(), table->row(lacking[done]).begin());
    cache.add(hashes[lacking[done]], outputs.front());
    bar.update(done + 1);
    if (since_logged.seconds() < kSecondsBetweenLogLines) return;
    log_info("Features [{}/{}]", done + 1, lacking.size());
    since_logged.restart();
  };
  const std::unique_ptr<Dataset> pictures =
      subset_of(dataset.share(), lacking, dataset.info().split);
  const Cluster alone;
  for (const int64_t bad : infer_each({trunk.options, *pictures, alone}, trunk.infer, keep)) {
    table->bad_examples.insert(lacking[bad]);
  }
  cache.save();
  return table;
}

}  // namespace tic
