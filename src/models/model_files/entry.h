#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/named.h"
#include "io/text/yaml.h"

namespace tic {

// A line of a model file. Layers keep theirs, for the faults that show only with an image size.
struct Place {
  std::string file;
  int line = 1;

  template <typename... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) const {
    fail("{}, line {}: {}", file, line, fmt::format(message, std::forward<Args>(args)...));
  }
};

// A value of a model file, which must outlive it. Each accessor fails with the line, unless the
// value is what it asks for.
class Entry {
 public:
  using Keys = std::vector<std::string>;

  // `title` is what messages call it: its key, or "a head".
  Entry(const YamlNode& node, std::string file, std::string title)
      : node_(&node), place_{std::move(file), node.line}, title_(std::move(title)) {}

  const Place& place() const { return place_; }
  const std::string& title() const { return title_; }
  bool is_text() const { return node_->kind == YamlNode::Kind::kText; }
  bool is_list() const { return node_->kind == YamlNode::Kind::kList; }
  bool is_map() const { return node_->kind == YamlNode::Kind::kMap; }

  std::string text() const;
  std::string name() const;  // Fit for a scope, and for a part of a file's name.
  bool boolean() const;
  int whole_number(int low, int high) const;
  double number(double low, double high) const;

  // The row of a table that has this name, in any case.
  template <typename Table>
  const auto& choice(const Table& table) const {
    const std::string word = to_lower(is_nothing() ? "null" : text());
    for (const auto& row : table) {
      if (to_lower(row.name) == word) return row;
    }
    place_.refuse("{} cannot be {}.{}", title_, is_nothing() ? "empty" : text(),
                  choices_for(word, names_of(table)));
  }

  std::vector<Entry> items(const std::string& title_of_each) const;

  // These take a map. An empty value is one with no keys.
  std::vector<Entry> entries() const;
  void allow_only(const Keys& keys) const;
  std::optional<Entry> find(std::string_view key) const;
  Entry at(std::string_view key) const;

  [[noreturn]] void should_be(std::string_view expected) const;

 private:
  bool is_nothing() const { return node_->kind == YamlNode::Kind::kNothing; }

  const YamlNode* node_;
  Place place_;
  std::string title_;
};

}  // namespace tic
