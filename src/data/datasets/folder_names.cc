#include "data/datasets/folder_names.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

constexpr std::pair<std::string_view, std::string_view> kSplitWords[] = {
    {"train", "train"},      {"training", "train"},        {"val", "validation"},
    {"valid", "validation"}, {"validate", "validation"},   {"validation", "validation"},
    {"dev", "validation"},   {"validating", "validation"}, {"eval", "validation"},
    {"test", "test"},        {"testing", "test"},          {"evaluation", "test"}};

constexpr std::string_view kContainerWords[] = {
    "image", "images", "img",     "imgs",  "pictures", "pics",       "photos",
    "jpg",   "jpeg",   "png",     "files", "data",     "dataset",    "jpegimages",
    "set",   "split",  "unknown", "dir",   "folder",   "unlabelled", "unlabeled"};

bool is_container_word(std::string_view word) {
  return std::ranges::count(kContainerWords, word) > 0;
}

// The runs of letters in a name in lower case. Any byte beyond ASCII is part of a letter.
std::vector<std::string_view> words_in(std::string_view name) {
  const auto is_letter = [](unsigned char byte) {
    return (byte >= 'a' && byte <= 'z') || byte >= 0x80;
  };
  std::vector<std::string_view> words;
  for (const char* start = name.begin();;) {
    start = std::find_if(start, name.end(), is_letter);
    if (start == name.end()) return words;
    const char* end = std::find_if_not(start, name.end(), is_letter);
    words.emplace_back(std::exchange(start, end), end);
  }
}

// The word may run on, as in trainset or TestImages.
const std::pair<std::string_view, std::string_view>* split_word_in(std::string_view word) {
  for (const auto& entry : kSplitWords) {
    if (!word.starts_with(entry.first)) continue;
    const std::string_view rest = word.substr(entry.first.size());
    if (rest.empty() || is_container_word(rest)) return &entry;
  }
  return nullptr;
}

// By the digits after any leading zeros, since a code may be too long for an integer.
std::map<std::string, std::set<std::string>> spellings_of_numbers(
    const std::vector<std::string>& names) {
  std::map<std::string, std::set<std::string>> spellings;
  for (const std::string& name : names) {
    if (name.empty() || !without_digits(name).empty()) continue;
    spellings[name.substr(std::min(name.find_first_not_of('0'), name.size()))].insert(name);
  }
  return spellings;
}

}  // namespace

SplitName split_in_name(std::string_view name) {
  const std::string lower = to_lower(name);
  SplitName found;
  for (const std::string_view word : words_in(lower)) {
    if (const auto* entry = split_word_in(word)) {
      found = {entry->second, lower};
      found.family.replace(word.data() - lower.data(), entry->first.size(), "*");
    }
  }
  return found;
}

bool is_container_name(std::string_view name) {
  const std::string lower = to_lower(name);
  const std::vector<std::string_view> words = words_in(lower);
  return !words.empty() && std::ranges::all_of(words, [](std::string_view word) {
    return is_container_word(word) || split_word_in(word) != nullptr;
  });
}

std::vector<std::string> names_like_splits(const std::vector<std::string>& names) {
  std::map<std::string, std::set<std::string_view>> splits_by_family;
  for (const std::string& name : names) {
    const SplitName parsed = split_in_name(name);
    if (!parsed.split.empty()) splits_by_family[parsed.family].insert(parsed.split);
  }
  std::vector<std::string> found;
  for (const std::string& name : names) {
    const SplitName parsed = split_in_name(name);
    if (parsed.split.empty()) continue;
    const bool has_partner = splits_by_family[parsed.family].size() > 1;
    if (has_partner || is_container_name(parsed.family)) found.push_back(name);
  }
  return found;
}

std::string without_digits(std::string name) {
  std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  return name;
}

std::string class_name_key(std::string name) {
  if (name.size() > 1) {
    if (name.ends_with('.')) name.pop_back();
    std::erase_if(name, [](char letter) { return letter == ' ' || letter == '_'; });
  }
  // Sets of characters have both A and a, so a name of one character keeps its case.
  const auto starts_a_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  return std::ranges::count_if(name, starts_a_character) == 1 ? name : folded_name(name);
}

std::map<std::string, std::string> match_whole_numbers(const std::vector<std::string>& names,
                                                       const std::vector<std::string>& known) {
  const auto known_spellings = spellings_of_numbers(known);
  std::map<std::string, std::string> matches;
  for (const auto& [number, spellings] : spellings_of_numbers(names)) {
    const auto other = known_spellings.find(number);
    if (other == known_spellings.end() || spellings.size() > 1 || other->second.size() > 1)
      continue;
    matches[*spellings.begin()] = *other->second.begin();
  }
  return matches;
}

}  // namespace tic
