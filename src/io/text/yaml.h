#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tic {

constexpr int64_t kMaxYamlBytes = 256 << 10;

// A value of a YAML document, with its aliases and merge keys replaced by what they stand for.
struct YamlNode {
  enum class Kind { kNothing, kText, kList, kMap };

  Kind kind = Kind::kNothing;
  int line = 1;
  std::string text;             // Numbers and booleans are text too.
  std::vector<YamlNode> items;  // A list's, or a map's values in the order of the file.
  std::string key;              // Within a map. `line` is then that of the key.

  // Null if the map lacks that key.
  const YamlNode* find(std::string_view wanted) const;

  // Of its keys and values alone. It is stored, so it can never change.
  uint64_t hash() const;
};

// Reads one document. It refuses repeated keys, aliases of themselves, and a document that is huge
// or deep once expanded. Errors begin "<file>, line N: ". With `is_our_copy`, the bytes need not be
// UTF-8: earlier releases accepted and stored comments in other encodings.
YamlNode parse_yaml(std::string_view contents, const std::string& file_name,
                    bool is_our_copy = false);

}  // namespace tic
