#include "models/model_files/entry.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "io/text/quoting.h"

namespace tic {
namespace {

constexpr size_t kMaxNameLength = 64;

std::string describe(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kList) return "a list";
  if (node.kind == YamlNode::Kind::kMap) return "a map";
  return node.kind == YamlNode::Kind::kText ? quote(node.text) : "empty";
}

bool is_letter_or_digit(unsigned char letter) { return letter < 0x80 && std::isalnum(letter) != 0; }

}  // namespace

void Entry::should_be(std::string_view expected) const {
  place_.refuse("{} should be {}, but is {}", title_, expected, describe(*node_));
}

std::string Entry::text() const {
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  const std::string_view text = trim(node_->text);
  if (text.empty() || std::ranges::any_of(text, is_control)) should_be("one line of text");
  return std::string(text);
}

std::string Entry::name() const {
  const std::string_view name = trim(node_->text);
  const auto is_allowed = [](char letter) {
    return is_letter_or_digit(letter) || letter == '_' || letter == '-';
  };
  if (name.empty() || name.size() > kMaxNameLength || !is_letter_or_digit(name.front()) ||
      !std::ranges::all_of(name, is_allowed)) {
    should_be(fmt::format("up to {} letters, digits, _ and -, such as Stream_1", kMaxNameLength));
  }
  return std::string(name);
}

bool Entry::boolean() const {
  const std::string word = to_lower(node_->text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  should_be("true or false");
}

int Entry::whole_number(int low, int high) const {
  const std::optional<int> value = parse_number<int>(trim(node_->text));
  if (value && *value >= low && *value <= high) return *value;
  should_be(fmt::format("a whole number from {} to {}", low, with_commas(high)));
}

double Entry::number(double low, double high) const {
  const std::optional<double> value = parse_number<double>(trim(node_->text));
  if (value && *value >= low && *value <= high) return *value;
  should_be(fmt::format("a number from {} to {}", low, high));
}

std::vector<Entry> Entry::items(const std::string& title_of_each) const {
  if (!is_list()) should_be("a list, with a dash before each item");
  std::vector<Entry> items;
  items.reserve(node_->items.size());
  for (const YamlNode& item : node_->items) items.emplace_back(item, place_.file, title_of_each);
  return items;
}

std::vector<Entry> Entry::entries() const {
  if (!is_map() && !is_nothing()) should_be("a map of `key: value`");
  std::vector<Entry> entries;
  entries.reserve(node_->items.size());
  for (const YamlNode& item : node_->items) entries.emplace_back(item, place_.file, item.key);
  return entries;
}

void Entry::allow_only(const Keys& keys) const {
  for (const Entry& entry : entries()) {
    const std::string& key = entry.title();
    if (std::ranges::count(keys, key) > 0) continue;
    if (key.find(':') != std::string::npos) {
      entry.place().refuse("{} is read as one word. Put a space after its colon", quote(key));
    }
    entry.place().refuse("{} has no key {}.{}", title_, quote(key), choices_for(key, keys));
  }
}

std::optional<Entry> Entry::find(std::string_view key) const {
  const YamlNode* found = node_->find(key);
  if (found == nullptr) return std::nullopt;
  return Entry(*found, place_.file, found->key);
}

Entry Entry::at(std::string_view key) const {
  if (std::optional<Entry> found = find(key)) return std::move(*found);
  place_.refuse("{} needs the key {}. Add it", title_, key);
}

}  // namespace tic
