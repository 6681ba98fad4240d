#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

// The labels of a shard's records as they are stored. What they mean takes the whole dataset to
// tell, which is LabelReading's job.
namespace tic {

enum class LabelForm : uint8_t {
  kBad,     // The record is damaged, or lacks a key.
  kPlain,   // Only the count of values tells one label from a list.
  kList,    // A list even if it has one value, as a JSON array is.
  kTagIds,  // A list of ids, and never a 0/1 vector, as `convert` has marked it.
};

// One record's. It has numbers or names, and not both.
struct StoredLabel {
  std::vector<int64_t> numbers;
  std::vector<std::string> names;
  LabelForm form = LabelForm::kPlain;
};

// One head's labels of one shard.
struct LabelIndex {
  struct Entry {
    uint32_t end;  // Of its values.
    // Not zero for two or more numbers that are all 0 or 1. Their values are the positions of the
    // ones, since such a vector may be as long as there are classes.
    uint32_t vector_length : 28;
    uint32_t form : 3;
    uint32_t has_names : 1;  // Whether its values are positions in `texts`.
  };

  std::vector<Entry> entries;
  std::vector<int64_t> values;
  std::vector<std::string> texts;  // Names, and why records are bad.

  LabelForm form(int64_t record) const { return static_cast<LabelForm>(entries[record].form); }
  bool is_bad(int64_t record) const { return form(record) == LabelForm::kBad; }
  std::span<const int64_t> values_of(int64_t record) const;

  const std::string& name_of(int64_t record) const { return texts[values_of(record).front()]; }
  // Why the record is bad.
  const std::string& problem(int64_t record) const { return name_of(record); }
  // Whether the record was indexed with these numbers, or this one name.
  bool matches(int64_t record, const StoredLabel& label) const;
};

class LabelIndexBuilder {
 public:
  explicit LabelIndexBuilder(LabelIndex& index) : index_(index) {}

  void add(const StoredLabel& label);
  void add_bad(const std::string& problem) { add({.names = {problem}, .form = LabelForm::kBad}); }

 private:
  LabelIndex& index_;
  std::unordered_map<std::string, int64_t> position_of_text_;
};

}  // namespace tic
