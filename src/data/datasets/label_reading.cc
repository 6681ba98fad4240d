#include "data/datasets/label_reading.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "data/datasets/classes.h"
#include "io/text/labels.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

// A smaller share of records with several labels may as well be mistakes.
constexpr double kShareThatShowsTags = 0.01;

constexpr std::string_view kSpaces = " \t";

// Calls visit(shard, record) for each record that has the head's label.
template <typename Visit>
void for_each_labelled(const std::vector<IndexedShard>& shards, size_t head, const Visit& visit) {
  for (const IndexedShard& shard : shards) {
    for (int64_t record = 0; record < shard.size(); ++record) {
      if (!shard.labels[head].is_bad(record)) visit(shard, record);
    }
  }
}

// The record's numbers as a set, if they are not to be taken as a vector.
std::vector<int64_t> listed_numbers(const LabelIndex& index, int64_t record) {
  const std::span<const int64_t> values = index.values_of(record);
  const size_t length = index.entries[record].vector_length;
  if (length == 0) return {values.begin(), values.end()};
  std::vector<int64_t> numbers;
  if (values.size() < length) numbers.push_back(0);
  if (!values.empty()) numbers.push_back(1);
  return numbers;
}

// Among names, a number is a name too.
std::vector<std::string> texts_of(const LabelIndex& index, int64_t record) {
  std::vector<std::string> texts;
  for (const int64_t value : listed_numbers(index, record)) {
    texts.push_back(index.entries[record].has_names ? index.texts[value] : std::to_string(value));
  }
  return texts;
}

// The distinct texts of a head's labels.
struct LabelTexts {
  struct Use {
    std::string location;  // Of its first record, in the wanted split if that has one.
    bool is_in_train = false;
    bool is_in_wanted_split = false;
  };

  std::map<std::string, Use> uses;
  bool has_lists = false;
  bool has_numbers = false;
};

LabelTexts gather_texts(const IndexedSplits& splits, const std::string& wanted, size_t head) {
  LabelTexts all;
  for (const auto& [split, shards] : splits) {
    const bool is_train = split == "train";
    const bool is_wanted = split == wanted;
    for_each_labelled(shards, head, [&](const IndexedShard& shard, int64_t record) {
      const LabelIndex& index = shard.labels[head];
      all.has_lists |= index.form(record) != LabelForm::kPlain;
      for (const std::string& text : texts_of(index, record)) {
        all.has_numbers |= index.entries[record].has_names == 0;
        LabelTexts::Use& use = all.uses[text];
        if (use.location.empty() || (is_wanted && !use.is_in_wanted_split)) {
          use.location = shard.location(record);
        }
        use.is_in_train |= is_train;
        use.is_in_wanted_split |= is_wanted;
      }
    });
  }
  return all;
}

// Spaces separate tags only if nothing else does.
std::string_view separators_in(const LabelTexts& texts) {
  constexpr std::string_view kMarks = ",;|";
  const auto has_mark = [&](auto& use) { return use.first.find_first_of(kMarks) != kMarks.npos; };
  return std::ranges::any_of(texts.uses, has_mark) ? kMarks : kSpaces;
}

std::vector<std::string> parts_of_text(std::string text, std::string_view separators) {
  if (separators.empty()) return {std::move(text)};
  std::ranges::replace_if(text, [&](char c) { return separators.find(c) != separators.npos; }, ',');
  return split_list(text);
}

// Tags show by making more combinations than there are tags, or by also standing alone. Between
// commas, it is enough that one of them comes twice.
void refuse_names_that_may_be_tags(const LabelTexts& texts) {
  const std::string_view separators = separators_in(texts);
  std::set<std::string> all_parts;
  const std::pair<const std::string, LabelTexts::Use>* joined = nullptr;
  bool joins_names = false;
  size_t part_count = 0;
  for (const auto& use : texts.uses) {
    const std::vector<std::string> parts = parts_of_text(use.first, separators);
    all_parts.insert(parts.begin(), parts.end());
    part_count += parts.size();
    if (parts.size() < 2 || joins_names) continue;
    joined = &use;
    joins_names = std::ranges::all_of(parts, [&](auto& part) { return texts.uses.contains(part); });
  }
  const size_t possible_parts = separators == kSpaces ? texts.uses.size() : part_count;
  if (joined == nullptr || (!joins_names && all_parts.size() >= possible_parts)) return;
  fail(
      "{}: the label \"{}\" may be several tags, or one name. Give --multi_label=true for tags, or "
      "--multi_label=false for names",
      joined->second.location, joined->first);
}

void refuse_marks_among_numbers(const LabelTexts& texts) {
  for (const auto& [text, use] : texts.uses) {
    // Scripts write records, and Python spells a missing value None.
    if (!marks_no_label(text) && to_lower(text) != "none") continue;
    fail("{}: the label \"{}\" is no class number. Give the example a class, or remove it",
         use.location, text);
  }
}

// In byte order. Of spellings that differ in case or accents' encoding, that of train is kept.
std::vector<std::string> distinct_names(const LabelTexts& texts, std::string_view separators) {
  std::map<std::string, std::string> spelling;
  for (const bool of_train : {true, false}) {
    for (const auto& [text, use] : texts.uses) {
      if (use.is_in_train != of_train) continue;
      for (const std::string& name : parts_of_text(text, separators)) {
        spelling.try_emplace(folded_name(name), name);
      }
    }
  }
  std::vector<std::string> names;
  names.reserve(spelling.size());
  for (const auto& [folded, name] : spelling) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

// Finds a name as it is spelt, or else in any case.
class IdsByName {
 public:
  explicit IdsByName(const std::vector<std::string>& names) {
    for (int64_t id = 0; id < std::ssize(names); ++id) {
      exact_.try_emplace(names[id], id);
      folded_.try_emplace(folded_name(names[id]), id);
    }
  }

  std::optional<int64_t> find(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const auto found = folded_.find(folded_name(name));
    return found != folded_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  std::unordered_map<std::string, int64_t> exact_;
  std::unordered_map<std::string, int64_t> folded_;
};

bool are_all_stated(const LabelTexts& texts, const StatedNames& stated) {
  if (!stated) return false;
  const IdsByName ids(*stated);
  return std::ranges::all_of(texts.uses,
                             [&](auto& use) { return ids.find(use.first).has_value(); });
}

}  // namespace

LabelReading::LabelReading(const IndexedSplits& splits, const std::string& split, size_t head,
                           std::optional<bool> multi_label, const StatedNames& stated)
    : head_(head) {
  bool has_names = false;
  for (const auto& [name, shards] : splits) {
    for_each_labelled(shards, head, [&](const IndexedShard& shard, int64_t record) {
      has_names |= shard.labels[head].entries[record].has_names != 0;
    });
  }
  if (has_names) {
    find_names(splits, split, multi_label, stated);
  } else {
    find_vectors(splits, split);
  }
  const auto has_tags = [&](const auto& named) { return shows_tags(named.second); };
  is_multi_label_ = multi_label ? *multi_label : std::ranges::any_of(splits, has_tags);
  if (!is_multi_label_) require_one_class(splits.at(split), multi_label.has_value());
}

std::vector<int64_t> LabelReading::ids(const IndexedShard& shard, int64_t record) const {
  const LabelIndex& index = shard.labels[head_];
  if (index.is_bad(record)) return {};
  const std::span<const int64_t> values = index.values_of(record);
  if (vector_length_ > 0) return {values.begin(), values.end()};

  std::vector<int64_t> ids;
  if (names_.empty()) {
    // A shard that is indexed later, only to count the classes, may have names.
    if (index.entries[record].has_names == 0) ids = listed_numbers(index, record);
  } else {
    for (const std::string& text : texts_of(index, record)) {
      const std::vector<int64_t>& of_text = ids_of_text_.at(text);
      ids.insert(ids.end(), of_text.begin(), of_text.end());
    }
  }
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

// As ids, lists of zeros and ones that all have one length would say next to nothing. But [0, 1] is
// a usual list of ids, so pairs are vectors only if there is nothing else.
void LabelReading::find_vectors(const IndexedSplits& splits, const std::string& split) {
  std::map<int64_t, int64_t> records_by_length;
  int64_t records = 0;
  for (const auto& [name, shards] : splits) {
    for_each_labelled(shards, head_, [&](const IndexedShard& shard, int64_t record) {
      ++records_by_length[shard.labels[head_].entries[record].vector_length];
      ++records;
    });
  }
  for (const auto& [length, count] : records_by_length) {
    if (length > 2 ? 2 * count > records : count == records) vector_length_ = length;
  }
  if (vector_length_ == 0) return;
  for_each_labelled(splits.at(split), head_, [&](const IndexedShard& shard, int64_t record) {
    const int64_t length = shard.labels[head_].entries[record].vector_length;
    if (length == vector_length_) return;
    fail(
        "{}: the label is not {} zeros and ones, as those of most records are. Write every label "
        "as such a vector, or as a list of class ids with none repeated",
        shard.location(record), vector_length_);
  });
}

void LabelReading::find_names(const IndexedSplits& splits, const std::string& split,
                              std::optional<bool> multi_label, const StatedNames& stated) {
  const LabelTexts texts = gather_texts(splits, split, head_);
  if (texts.has_numbers && !stated) refuse_marks_among_numbers(texts);
  const bool may_be_joined = !texts.has_lists && !are_all_stated(texts, stated);
  if (may_be_joined && !multi_label) refuse_names_that_may_be_tags(texts);
  const std::string_view separators =
      may_be_joined && multi_label == true ? separators_in(texts) : "";

  names_ = stated ? *stated : distinct_names(texts, separators);
  if (names_.empty()) fail("the labels name no class. Choose others with --label_key");
  const IdsByName ids_by_name(names_);
  for (const auto& [text, use] : texts.uses) {
    std::vector<int64_t>& of_text = ids_of_text_[text];
    for (const std::string& name : parts_of_text(text, separators)) {
      if (const std::optional<int64_t> id = ids_by_name.find(name)) {
        of_text.push_back(*id);
      } else if (use.is_in_wanted_split) {
        fail("{}: the label file lacks the class \"{}\". Add it to {}, or remove that file",
             use.location, name, kLabelsFile);
      }
    }
  }
}

bool LabelReading::shows_tags(const std::vector<IndexedShard>& shards) const {
  int64_t records = 0;
  int64_t with_several = 0;
  bool has_lists = false;
  for_each_labelled(shards, head_, [&](const IndexedShard& shard, int64_t record) {
    ++records;
    if (ids(shard, record).size() > 1) ++with_several;
    has_lists |= shard.labels[head_].form(record) != LabelForm::kPlain;
  });
  // A one-hot vector is a list too.
  return (has_lists && vector_length_ == 0) || with_several > kShareThatShowsTags * records;
}

void LabelReading::require_one_class(const std::vector<IndexedShard>& shards,
                                     bool is_asked_for) const {
  int64_t records = 0;
  int64_t with_none = 0;
  int64_t with_several = 0;
  std::string first;
  for_each_labelled(shards, head_, [&](const IndexedShard& shard, int64_t record) {
    ++records;
    const size_t count = ids(shard, record).size();
    if (count == 1) return;
    ++(count == 0 ? with_none : with_several);
    if (!first.empty()) return;
    first = fmt::format("{} has {}", shard.location(record), count_of(count, "label"));
  });
  if (first.empty()) return;
  const std::string finding =
      fmt::format("{}, and {} of {} have none or several", first,
                  with_commas(with_none + with_several), count_of(records, "record"));
  if (with_several > kShareThatShowsTags * records || with_none == records) {
    fail("{}, so they cannot be read as one class each. Train with --multi_label=true", finding);
  }
  if (is_asked_for) return;
  fail(
      "{}. Give --multi_label=true if the labels are tags, or --multi_label=false if those records "
      "are bad examples",
      finding);
}

}  // namespace tic
