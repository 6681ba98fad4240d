#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "data/datasets/record_index.h"

namespace tic {

using IndexedSplits = std::map<std::string, std::vector<IndexedShard>>;
using StatedNames = std::optional<std::vector<std::string>>;  // From a label file.

// What one head's stored labels mean: ids, names or 0/1 vectors, and one class or any number.
class LabelReading {
 public:
  // Decides by all the splits that it is given, so that they agree, and fails if the labels of
  // `split` do not fit or could mean two things. `multi_label` is as multi_label_of() gives it.
  LabelReading(const IndexedSplits& splits, const std::string& split, size_t head,
               std::optional<bool> multi_label, const StatedNames& stated);

  bool is_multi_label() const { return is_multi_label_; }
  // Zero unless the labels are 0/1 vectors.
  int64_t vector_length() const { return vector_length_; }
  // By id. Empty unless the labels are names.
  const std::vector<std::string>& names() const { return names_; }

  // A record's class ids before --labels_offset, rising and each once. None for a bad record.
  std::vector<int64_t> ids(const IndexedShard& shard, int64_t record) const;

 private:
  void find_vectors(const IndexedSplits& splits, const std::string& split);
  void find_names(const IndexedSplits& splits, const std::string& split,
                  std::optional<bool> multi_label, const StatedNames& stated);
  bool shows_tags(const std::vector<IndexedShard>& shards) const;
  void require_one_class(const std::vector<IndexedShard>& shards, bool is_asked_for) const;

  size_t head_;
  bool is_multi_label_ = false;
  int64_t vector_length_ = 0;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::vector<int64_t>> ids_of_text_;
};

}  // namespace tic
