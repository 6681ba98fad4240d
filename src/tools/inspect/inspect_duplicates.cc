#include <algorithm>
#include <memory>

#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/fingerprints.h"
#include "data/datasets/splits.h"
#include "data/datasets/stored_split.h"
#include "tools/inspect/inspect_parts.h"

namespace tic {
namespace {

constexpr size_t kDuplicatesShown = 20;  // The JSON has all.

struct FiledExample {
  std::string location;
  std::string class_name;
};

struct Duplicate {
  std::vector<FiledExample> copies;

  bool has_two_classes() const {
    return std::ranges::count(copies, copies.front().class_name, &FiledExample::class_name) <
           std::ssize(copies);
  }
};

std::vector<std::unique_ptr<Dataset>> splits_to_compare(DatasetOptions options) {
  std::vector<std::unique_ptr<Dataset>> splits;
  const DatasetInfo& first = splits.emplace_back(open_stored_split(options))->info();
  if (first.is_loose && first.split == "train" && find_split("validation", first.stored_splits)) {
    options.split = "validation";
    splits.push_back(open_stored_split(options));
  }
  return splits;
}

// The examples of the splits are numbered one after another.
FiledExample filed_example(const std::vector<std::unique_ptr<Dataset>>& splits, int64_t index) {
  const bool is_of_first = index < splits.front()->size();
  const Dataset& split = is_of_first ? *splits.front() : *splits.back();
  if (!is_of_first) index -= splits.front()->size();
  return {split.location(index), class_name_of(split, index)};
}

std::vector<Duplicate> find_duplicates(const DatasetOptions& options) {
  const std::vector<std::unique_ptr<Dataset>> splits = splits_to_compare(options);
  Fingerprints all;
  for (const auto& split : splits) {
    std::ranges::copy(fingerprints_of(*split, options), std::back_inserter(all));
  }
  std::vector<Duplicate> duplicates;
  for (const Indices& identical : identical_examples(all)) {
    Duplicate& duplicate = duplicates.emplace_back();
    for (const int64_t index : identical) duplicate.copies.push_back(filed_example(splits, index));
  }
  // These cannot all be labelled rightly.
  std::ranges::stable_partition(duplicates, &Duplicate::has_two_classes);
  return duplicates;
}

}  // namespace

void add_duplicates(const DatasetOptions& options, Description& description) {
  const std::vector<Duplicate> duplicates = find_duplicates(options);
  description.text += fmt::format("Duplicates:   {}", with_commas(duplicates.size()));
  if (!duplicates.empty()) {
    description.text +=
        fmt::format(", and {} of them under two classes",
                    with_commas(std::ranges::count_if(duplicates, &Duplicate::has_two_classes)));
  }
  description.text += "\n";

  nlohmann::ordered_json& list = description.json["duplicates"] = nlohmann::ordered_json::array();
  for (const Duplicate& duplicate : duplicates) {
    std::vector<std::string> copies;
    nlohmann::ordered_json entry = {{"has_two_classes", duplicate.has_two_classes()}};
    for (const auto& [location, class_name] : duplicate.copies) {
      copies.push_back(fmt::format("{} ({})", location, class_name));
      entry["copies"].push_back({{"example", location}, {"class", class_name}});
    }
    list.push_back(std::move(entry));
    if (list.size() <= kDuplicatesShown) description.text += "  " + list_briefly(copies) + "\n";
  }
  if (duplicates.size() > kDuplicatesShown) description.text += "  --json lists them all\n";
}

}  // namespace tic
