#include "tasks/class_matching.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/class_folders.h"
#include "data/datasets/stored_split.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

using Strings = std::vector<std::string>;

constexpr const char* kCheckTheFlags = "Check --dataset_dir and --checkpoint_path";

bool is_its_own_number(const Strings& names, size_t id) { return names[id] == std::to_string(id); }

// Classes that have no names go by their labels, which --labels_offset does not change.
bool are_labels_from(int first, const Strings& names) {
  for (int id = 0; id < names.size(); ++id) {
    if (names[id] != std::to_string(first + id)) return false;
  }
  return true;
}

bool is_a_number(const std::string& name) { return parse_number<uint64_t>(name).has_value(); }

std::string as_written(const std::string& name) { return name; }

std::string in_plainest_form(const std::string& name) {
  const std::optional<uint64_t> number = parse_number<uint64_t>(name);
  return number ? std::to_string(*number) : folded_name(name);
}

class NameMatcher {
 public:
  NameMatcher(const Strings& names, const Strings& stored)
      : names_(names),
        stored_(stored),
        ids_(names.size(), kUnknownLabel),
        is_claimed_(stored.size()) {}

  // Pairs the names at each position for which `are_alike` holds.
  void pair_by_position(const std::function<bool(size_t id)>& are_alike) {
    for (size_t id = 0; id < std::min(names_.size(), stored_.size()); ++id) {
      if (ids_[id] == kUnknownLabel && !is_claimed_[id] && are_alike(id)) pair(id, id);
    }
  }

  // Pairs the names that have the same key, where that key is unique on both sides.
  void pair_by_key(std::string (*key_of)(const std::string&)) {
    constexpr int kAmbiguous = -2;
    struct Holders {
      int name = kUnknownLabel;
      int stored = kUnknownLabel;
    };
    std::unordered_map<std::string, Holders> by_key;
    const auto hold = [](int& holder, int id) {
      holder = holder == kUnknownLabel ? id : kAmbiguous;
    };
    for (int id = 0; id < names_.size(); ++id) {
      if (ids_[id] == kUnknownLabel) hold(by_key[key_of(names_[id])].name, id);
    }
    if (by_key.empty()) return;
    for (int id = 0; id < stored_.size(); ++id) {
      if (!is_claimed_[id]) hold(by_key[key_of(stored_[id])].stored, id);
    }
    for (const auto& [key, holders] : by_key) {
      if (holders.name >= 0 && holders.stored >= 0) pair(holders.name, holders.stored);
    }
  }

  NameMatch result() const {
    NameMatch match{ids_};
    for (size_t id = 0; id < names_.size(); ++id) {
      if (ids_[id] == kUnknownLabel) match.unknown.push_back(names_[id]);
    }
    for (size_t id = 0; id < stored_.size(); ++id) {
      if (!is_claimed_[id]) match.unclaimed.push_back(stored_[id]);
    }
    return match;
  }

 private:
  void pair(size_t name, size_t stored) {
    ids_[name] = static_cast<int>(stored);
    is_claimed_[stored] = true;
  }

  const Strings& names_;
  const Strings& stored_;
  std::vector<int> ids_;
  std::vector<bool> is_claimed_;
};

// ImageNet's classes go by synsets and by several lists of words, all in one order.
bool may_both_be_imagenets(const NameMatch& match, const Strings& names, const Strings& stored) {
  if (names.size() != stored.size() || (names.size() != 1000 && names.size() != 1001)) return false;
  const auto is_of_imagenet = [](const Strings& all) {
    const std::string first = to_lower(all[all.size() - 1000]);
    return first.starts_with("tench") || first.starts_with("n01440764");
  };
  // Two classes that are both called crane in one list may be told apart in the other.
  const auto moved = std::ranges::count_if(
      match.ids, [id = -1](int stored_id) mutable { return ++id != stored_id && stored_id >= 0; });
  return is_of_imagenet(names) && is_of_imagenet(stored) && moved < 10;
}

// For a checkpoint with one class more or fewer than the dataset.
std::string advice_for_count(const DatasetOptions& options, const DatasetInfo& dataset,
                             int stored_classes) {
  const std::optional<int> offset = labels_offset_for(stored_classes, options, dataset);
  if (!offset) return kCheckTheFlags;
  return fmt::format("If the {}'s class 0 is an unused background, use --labels_offset={}",
                     stored_classes > dataset.num_classes() ? "checkpoint" : "dataset", *offset);
}

// For when one side has no names, and so only the counts can show a mistake.
ClassIds match_by_number(const DatasetOptions& options, const DatasetInfo& dataset,
                         const Strings& stored_names, const ModelSpec& spec, size_t head) {
  const Strings& names = dataset.class_names(head);
  const int classes = static_cast<int>(names.size());
  const int stored_classes = spec.classes[head];
  // Ids may well stop short of the last class, but one class fewer is likelier a background.
  const bool are_some_ids = !are_named(names) && classes < stored_classes - 1;
  if (classes != stored_classes && !are_some_ids) {
    const bool is_own_label = head == 0 && label_keys(options).front() == options.label_key;
    fail(
        "the checkpoint has {}{}, but the dataset has {}, and they cannot be matched by name. {}. "
        "Or name the classes of both, with --labels_file and the dataset's labels.txt",
        count_of(stored_classes, "class"), for_head(spec, head), with_commas(classes),
        is_own_label ? advice_for_count(options, dataset, stored_classes) : kCheckTheFlags);
  }
  const auto number_of = [](const std::string& name) { return parse_number<uint64_t>(name); };
  if (std::ranges::all_of(names, is_a_number) && !std::ranges::is_sorted(names, {}, number_of)) {
    fail(
        "the checkpoint has no class names, so its classes{} may be in the order {}, or in that of "
        "the numbers. List them in their order in a --labels_file",
        for_head(spec, head), list_briefly(names));
  }
  ClassIds ids{std::vector<int>(classes), are_named(stored_names) ? stored_names : names};
  std::iota(ids.of_dataset_class.begin(), ids.of_dataset_class.end(), 0);
  while (ids.names.size() < stored_classes) ids.names.push_back(std::to_string(ids.names.size()));
  return ids;
}

ClassIds match_head(const DatasetOptions& options, const DatasetInfo& dataset,
                    const Strings& stored_names, const ModelSpec& spec, size_t head) {
  const Strings& names = dataset.class_names(head);
  const NameMatch match = match_names(names, stored_names);
  if (match.unknown.empty()) {
    const bool takes_datasets =
        !are_named(stored_names) && !std::ranges::all_of(names, is_a_number);
    return {match.ids, takes_datasets && match.unclaimed.empty() ? names : stored_names};
  }
  const bool are_ids = (!are_named(names) || are_labels_from(options.labels_offset, names)) &&
                       !std::ranges::all_of(stored_names, is_a_number);
  const bool has_imagenets_ids = stored_names.size() == 1000 && are_labels_from(1, stored_names);
  const bool lacks_names = (!are_named(stored_names) || has_imagenets_ids) &&
                           (stored_names.empty() || !std::ranges::all_of(names, is_a_number));
  const bool is_off_by_one = std::abs(std::ssize(names) - std::ssize(stored_names)) == 1 &&
                             std::max(names.size(), stored_names.size()) == 1001;
  if (are_ids || lacks_names || is_off_by_one) {
    return match_by_number(options, dataset, stored_names, spec, head);
  }
  fail(
      "the checkpoint has no class{} called {}.{} Rename the dataset's classes, or give the "
      "checkpoint's in their order in a --labels_file. {}",
      for_head(spec, head), list_quoted(match.unknown),
      match.unclaimed.empty() ? ""
                              : fmt::format(" Its others are {}.", list_quoted(match.unclaimed)),
      advice_for_count(options, dataset, spec.classes[head]));
}

}  // namespace

bool are_named(const Strings& names) { return !are_labels_from(0, names); }

NameMatch match_names(const Strings& names, const Strings& stored) {
  NameMatcher matcher(names, stored);
  matcher.pair_by_position([&](size_t id) { return names[id] == stored[id]; });
  matcher.pair_by_key(as_written);
  matcher.pair_by_key(in_plainest_form);
  const bool are_all_numbers =
      std::ranges::all_of(names, is_a_number) && std::ranges::all_of(stored, is_a_number);
  if (names.size() == stored.size() && !are_all_numbers) {
    matcher.pair_by_position(
        [&](size_t id) { return is_its_own_number(names, id) || is_its_own_number(stored, id); });
  }
  NameMatch match = matcher.result();
  if (!may_both_be_imagenets(match, names, stored)) return match;
  std::iota(match.ids.begin(), match.ids.end(), 0);
  return {match.ids};
}

bool are_as_many_other_classes(const Strings& names, const Strings& stored) {
  if (names.size() != stored.size()) return false;
  // Ids may stand for any names.
  if (std::ranges::all_of(names, is_a_number) != std::ranges::all_of(stored, is_a_number)) {
    return false;
  }
  const NameMatch match = match_names(names, stored);
  return !match.unknown.empty() || !std::ranges::is_sorted(match.ids);
}

std::string list_quoted(const Strings& names) {
  Strings quoted;
  quoted.reserve(names.size());
  for (const std::string& name : names) quoted.push_back('"' + name + '"');
  return list_briefly(quoted);
}

std::optional<int> labels_offset_for(int classes, DatasetOptions options,
                                     const DatasetInfo& dataset) {
  if (dataset.has_boxes() || std::abs(dataset.num_classes() - classes) != 1) return std::nullopt;
  options.labels_offset += dataset.num_classes() - classes;
  if (dataset.num_classes() < classes) return options.labels_offset;

  // Only a class with no examples can be dropped, and each class folder has some.
  if (dataset.layout == kClassFoldersLayout) return std::nullopt;
  try {
    open_stored_split(options);
  } catch (const Error&) {
    return std::nullopt;
  }
  return options.labels_offset;
}

std::vector<ClassIds> match_classes(const DatasetOptions& options, const DatasetInfo& dataset,
                                    const ClassNames& stored_names, const ModelSpec& spec) {
  std::vector<ClassIds> classes(spec.heads());
  for (size_t head = 0; head < classes.size(); ++head) {
    classes[head] = match_head(options, dataset, stored_names[head], spec, head);
  }
  return classes;
}

std::vector<ClassIds> same_classes(const DatasetInfo& dataset) {
  std::vector<ClassIds> classes;
  for (const TargetInfo& target : dataset.targets) {
    ClassIds& ids = classes.emplace_back(
        ClassIds{std::vector<int>(target.class_names.size()), target.class_names});
    std::iota(ids.of_dataset_class.begin(), ids.of_dataset_class.end(), 0);
  }
  return classes;
}

}  // namespace tic
