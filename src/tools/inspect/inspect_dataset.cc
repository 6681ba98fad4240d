#include <map>
#include <string>
#include <vector>

#include "base/log.h"
#include "base/text.h"
#include "data/datasets/splits.h"
#include "tools/inspect/dataset_census.h"
#include "tools/inspect/inspect_parts.h"
#include "tools/text_table.h"

namespace tic {
namespace {

using Json = nlohmann::ordered_json;

void add_classes(const DatasetInfo& info, const Census& census, Description& description) {
  std::vector<TableRow> rows = {{"Class", "Id", "Examples"}};
  Json& per_class = description.json["per_class"] = Json::array();
  for (int id = 0; id < info.num_classes(); ++id) {
    const std::string& name = info.class_names()[id];
    rows.push_back({name, std::to_string(id), with_commas(census.per_class[id])});
    per_class.push_back({{"id", id}, {"name", name}, {"examples", census.per_class[id]}});
  }
  description.text += text_table(rows, 1);
}

struct Lengths {
  int64_t least = 0;
  int64_t median = 0;  // The lower of two.
  int64_t most = 0;

  Json json() const { return {{"min", least}, {"median", median}, {"max", most}}; }
  std::string text() const { return fmt::format("{} to {}, median {}", least, most, median); }
};

// From how many pictures have each length.
Lengths summarize(const std::map<int64_t, int64_t>& counts) {
  int64_t total = 0;
  for (const auto& [length, count] : counts) total += count;
  auto middle = counts.begin();
  for (int64_t passed = middle->second; 2 * passed < total; passed += middle->second) ++middle;
  return {counts.begin()->first, middle->first, counts.rbegin()->first};
}

void add_sizes_and_formats(const Census& census, Description& description) {
  description.json["formats"] = census.per_format;
  description.json["sizes"] = nullptr;
  if (census.per_size.empty()) return;

  std::map<int64_t, int64_t> per_height;
  std::map<int64_t, int64_t> per_width;
  for (const auto& [size, count] : census.per_size) {
    per_height[size.first] += count;
    per_width[size.second] += count;
  }
  const Lengths heights = summarize(per_height);
  const Lengths widths = summarize(per_width);
  description.json["sizes"] = {
      {"distinct", census.per_size.size()}, {"height", heights.json()}, {"width", widths.json()}};
  description.text +=
      fmt::format("Sizes:        {} distinct; widths {}; heights {}\n",
                  with_commas(census.per_size.size()), widths.text(), heights.text());

  std::vector<std::string> formats;
  formats.reserve(census.per_format.size());
  for (const auto& [format, count] : census.per_format) {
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

// They lie in the same folders, and their owner never chose to leave them unchecked.
void check_held_out_pictures(DatasetOptions options, int threads,
                             std::vector<BadPicture>& problems) {
  options.split = "validation";
  Census census;
  try {
    census = take_census(*open_dataset(options), threads);
  } catch (const MissingSplit&) {
    return;  // Its classes are too small to spare any.
  }
  problems.insert(problems.end(), census.problems.begin(), census.problems.end());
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
  Census census = take_census(dataset, threads);
  if (needs_hold_out(info)) check_held_out_pictures(options, threads, census.problems);

  Description description{
      .json = {{"layout", info.layout},
               {"split", info.split},
               {"examples", dataset.size()},
               {"classes", info.num_classes()},
               {"bad_examples", census.problems.size()}},
      .failure = failure_for(options, std::ssize(census.problems), std::ssize(info.bad_files))};
  add_classes(info, census, description);
  description.text += fmt::format("\nSplit:        {} of {}\n", info.split, info.layout);
  description.text += fmt::format("Examples:     {}\n", with_commas(dataset.size()));
  description.text += fmt::format("Classes:      {}\n", with_commas(info.num_classes()));
  add_sizes_and_formats(census, description);
  add_duplicates(options, description);
  add_problems(census.problems, description);
  add_bad_files(info.bad_files, description);
  return description;
}

}  // namespace tic
