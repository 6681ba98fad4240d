#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/process/thread_team.h"
#include "base/progress.h"
#include "base/text.h"
#include "data/datasets/dataset.h"
#include "data/datasets/open_dataset.h"
#include "data/datasets/splits.h"
#include "data/image/decode.h"
#include "io/detection/label_map.h"
#include "io/pictures/picture_headers.h"
#include "tools/inspect/inspect_parts.h"
#include "tools/text_table.h"

namespace tic {
namespace {

struct BadPicture {
  std::string location;
  std::string message;  // Begins with the location.
};

// What reading and decoding every example shows. The sizes and formats are the good examples'.
struct DatasetStats {
  std::vector<int64_t> per_class;
  std::map<std::pair<int64_t, int64_t>, int64_t> per_size;  // By height and width.
  std::map<std::string, int64_t> per_format;
  std::vector<BadPicture> problems;  // In the dataset's order.
};

struct Examined {
  std::vector<int> classes;  // None if the example cannot even be read.
  Size size;
  std::string_view format;
  std::optional<BadPicture> problem;
};

Examined examine(const Dataset& dataset, int64_t index) {
  EncodedExample example;
  try {
    example = dataset.read(index);
  } catch (const Error& error) {
    return {.problem = BadPicture{dataset.location(index), error.what()}};
  }
  const std::vector<int> classes =
      classes_shown(dataset.info().targets.front(), example.targets.front());
  try {
    return {.classes = classes,
            .size = decode_image(example, dataset.info().channels).size,
            .format = example.raw ? "raw" : picture_format(example.bytes)};
  } catch (const Error& error) {
    const std::string location = with_stored_name(dataset.location(index), example.stored_name);
    return {.classes = classes, .problem = BadPicture{location, location + ": " + error.what()}};
  }
}

DatasetStats compute_dataset_stats(const Dataset& dataset, int threads) {
  DatasetStats stats{.per_class = std::vector<int64_t>(dataset.info().num_classes())};
  std::map<int64_t, BadPicture> problems;
  ProgressBar bar("Decoding pictures", dataset.size());
  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  ThreadTeam team(threads, [&] { next = dataset.size(); });
  team.run([&](int /*member*/) {
    for (int64_t index = next++; index < dataset.size(); index = next++) {
      const Examined example = examine(dataset, index);
      const std::scoped_lock lock(mutex);
      for (const int id : example.classes) ++stats.per_class[id];
      if (example.problem) {
        problems[index] = *example.problem;
      } else {
        ++stats.per_size[{example.size.height, example.size.width}];
        ++stats.per_format[std::string(example.format)];
      }
      bar.update(index + 1);
    }
  });
  for (auto& [index, problem] : problems) stats.problems.push_back(std::move(problem));
  return stats;
}

using Json = nlohmann::ordered_json;

// By class. Empty for a dataset with no boxes.
std::vector<int64_t> count_boxes(const Dataset& dataset) {
  if (!dataset.info().has_boxes()) return {};
  std::vector<int64_t> counts(dataset.info().num_classes());
  for (int64_t index = 0; index < dataset.size(); ++index) {
    for (const LabelledBox& object : dataset.boxes(index)) ++counts[object.label];
  }
  return counts;
}

void add_classes(const DatasetInfo& info, const DatasetStats& stats,
                 const std::vector<int64_t>& boxes, Description& description) {
  std::vector<TableRow> rows = {{"Class", "Id", "Examples"}};
  if (info.has_boxes()) rows.front().emplace_back("Boxes");
  Json& per_class = description.json["per_class"] = Json::array();
  for (int k = 0; k < info.num_classes(); ++k) {
    const std::string& name = info.class_names()[k];
    const int64_t id = info.has_boxes() ? id_of_class(k) : k;
    rows.push_back({name, std::to_string(id), with_commas(stats.per_class[k])});
    per_class.push_back({{"id", id}, {"name", name}, {"examples", stats.per_class[k]}});
    if (!info.has_boxes()) continue;
    rows.back().push_back(with_commas(boxes[k]));
    per_class.back()["boxes"] = boxes[k];
  }
  description.text += text_table(rows, 1);
}

void add_boxes(const DatasetInfo& info, const std::vector<int64_t>& boxes,
               Description& description) {
  const int64_t all = std::reduce(boxes.begin(), boxes.end());
  description.json["boxes"] = all;
  description.json["clipped_boxes"] = info.clipped_boxes;
  description.text += fmt::format("Boxes:        {}{}\n", with_commas(all),
                                  info.clipped_boxes.empty() ? "" : ". These are clipped to fit:");
  for (const std::string& line : info.clipped_boxes)
    description.text += fmt::format("  {}\n", line);
}

struct Lengths {
  int64_t min = 0;
  int64_t median = 0;  // The lower of two.
  int64_t max = 0;

  Json json() const { return {{"min", min}, {"median", median}, {"max", max}}; }
  std::string text() const { return fmt::format("{} to {}, median {}", min, max, median); }
};

// From how many pictures have each length.
Lengths summarize(const std::map<int64_t, int64_t>& counts) {
  int64_t total = 0;
  for (const auto& [length, count] : counts) total += count;
  auto middle = counts.begin();
  for (int64_t passed = middle->second; 2 * passed < total; passed += middle->second) ++middle;
  return {counts.begin()->first, middle->first, counts.rbegin()->first};
}

void add_sizes_and_formats(const DatasetStats& stats, Description& description) {
  description.json["formats"] = stats.per_format;
  description.json["sizes"] = nullptr;
  if (stats.per_size.empty()) return;

  std::map<int64_t, int64_t> per_height;
  std::map<int64_t, int64_t> per_width;
  for (const auto& [size, count] : stats.per_size) {
    per_height[size.first] += count;
    per_width[size.second] += count;
  }
  const Lengths heights = summarize(per_height);
  const Lengths widths = summarize(per_width);
  description.json["sizes"] = {
      {"distinct", stats.per_size.size()}, {"height", heights.json()}, {"width", widths.json()}};
  description.text +=
      fmt::format("Sizes:        {} distinct; widths {}; heights {}\n",
                  with_commas(stats.per_size.size()), widths.text(), heights.text());

  std::vector<std::string> formats;
  formats.reserve(stats.per_format.size());
  for (const auto& [format, count] : stats.per_format) {
    formats.push_back(fmt::format("{} {}", with_commas(count), format));
  }
  description.text += fmt::format("Formats:      {}\n", join(formats, ", "));
}

void add_problems(const std::vector<BadPicture>& problems, Description& description) {
  description.text += fmt::format("Bad examples: {}{}\n", with_commas(problems.size()),
                                  problems.empty() ? "" : ". Replace or remove these:");
  Json& list = description.json["problems"] = Json::array();
  for (const auto& [location, message] : problems) {
    description.text += fmt::format("  {}\n", message);
    list.push_back({{"example", location}, {"message", message}});
  }
}

void add_bad_files(const std::vector<BadFile>& files, Description& description) {
  if (!files.empty()) description.text += fmt::format("Bad files:    {}\n", files.size());
  Json& list = description.json["bad_files"] = Json::array();
  for (const auto& [path, message] : files) {
    description.text += fmt::format("  {}\n", message);
    list.push_back({{"file", path}, {"message", message}});
  }
}

// Held-out pictures lie in the same folders, so the user expects them to be checked too.
void check_held_out_pictures(DatasetOptions options, int threads,
                             std::vector<BadPicture>& problems) {
  options.split = "validation";
  DatasetStats stats;
  try {
    stats = compute_dataset_stats(*open_dataset(options), threads);
  } catch (const MissingSplit&) {
    return;  // Its classes are too small to spare any.
  }
  problems.insert(problems.end(), stats.problems.begin(), stats.problems.end());
  log_info("The pictures that are held out were checked too. Only the bad ones are counted");
}

std::string failure_for(const DatasetOptions& options, int64_t bad_examples, int64_t bad_files) {
  std::vector<std::string> found;
  if (bad_examples > options.max_bad_examples.value_or(0)) {
    found.push_back(count_of(bad_examples, "bad example"));
  }
  if (bad_files > 0) found.push_back(count_of(bad_files, "bad file"));
  if (found.empty()) return "";
  return fmt::format("{} has {}. Mend or remove what is listed", options.directory,
                     join(found, " and "));
}

}  // namespace

Description describe_dataset(const Dataset& dataset, const DatasetOptions& options, int threads) {
  const DatasetInfo& info = dataset.info();
  DatasetStats stats = compute_dataset_stats(dataset, threads);
  if (needs_hold_out(info)) check_held_out_pictures(options, threads, stats.problems);

  Description description{
      .json = {{"layout", info.layout},
               {"split", info.split},
               {"examples", dataset.size()},
               {"classes", info.num_classes()},
               {"bad_examples", stats.problems.size()}},
      .failure = failure_for(options, std::ssize(stats.problems), std::ssize(info.bad_files))};
  description.json["multi_label"] = info.targets.front().is_multi_label;
  const std::vector<int64_t> boxes = count_boxes(dataset);
  add_classes(info, stats, boxes, description);
  description.text += fmt::format("\nSplit:        {} of {}\n", info.split, info.layout);
  description.text += fmt::format("Examples:     {}\n", with_commas(dataset.size()));
  description.text +=
      fmt::format("Classes:      {}{}\n", with_commas(info.num_classes()),
                  info.targets.front().is_multi_label ? ", any number to a picture" : "");
  if (info.has_boxes()) add_boxes(info, boxes, description);
  add_sizes_and_formats(stats, description);
  add_duplicates(options, description);
  add_problems(stats.problems, description);
  add_bad_files(info.bad_files, description);
  return description;
}

}  // namespace tic
