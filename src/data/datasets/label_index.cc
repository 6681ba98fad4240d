#include "data/datasets/label_index.h"

#include <algorithm>

#include "base/error.h"
#include "io/text/labels.h"

namespace tic {
namespace {

bool may_be_a_vector(const StoredLabel& label) {
  const size_t length = label.numbers.size();
  return label.form != LabelForm::kTagIds && length >= 2 && length <= kMaxClasses &&
         std::ranges::all_of(label.numbers, [](int64_t n) { return n == 0 || n == 1; });
}

}  // namespace

std::span<const int64_t> LabelIndex::values_of(int64_t record) const {
  const uint32_t start = record == 0 ? 0 : entries[record - 1].end;
  return std::span(values).subspan(start, entries[record].end - start);
}

bool LabelIndex::matches(int64_t record, const StoredLabel& label) const {
  if (!label.names.empty()) return !is_bad(record) && name_of(record) == label.names.front();
  LabelIndex fresh;
  LabelIndexBuilder(fresh).add(label);
  return !is_bad(record) && entries[record].vector_length == fresh.entries.front().vector_length &&
         std::ranges::equal(values_of(record), fresh.values);
}

void LabelIndexBuilder::add(const StoredLabel& label) {
  std::vector<int64_t>& values = index_.values;
  const bool is_vector = may_be_a_vector(label);
  for (int64_t position = 0; position < std::ssize(label.numbers); ++position) {
    const int64_t number = label.numbers[position];
    if (!is_vector || number == 1) values.push_back(is_vector ? position : number);
  }
  for (const std::string& name : label.names) {
    const auto [known, is_new] = position_of_text_.try_emplace(name, index_.texts.size());
    if (is_new) index_.texts.push_back(name);
    values.push_back(known->second);
  }
  if (values.size() > UINT32_MAX) fail("a shard has over 4 billion labels. Make smaller shards");
  index_.entries.push_back(
      {.end = static_cast<uint32_t>(values.size()),
       .vector_length = static_cast<uint32_t>(is_vector ? label.numbers.size() : 0),
       .form = static_cast<uint32_t>(label.form),
       .has_names = label.names.empty() ? 0U : 1U});
}

}  // namespace tic
