#include "io/text/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>
#include <utility>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

using Kind = YamlNode::Kind;

// A few lines of aliases can stand for billions of values, so these count what they stand for.
constexpr int kMaxValues = 50'000;
constexpr int kMaxDepth = 64;
constexpr size_t kMaxTextBytes = 1024;
constexpr size_t kMaxKeys = 256;

constexpr std::string_view kMergeKey = "<<";

template <typename... Args>
[[noreturn]] void fail_at(const std::string& file, int line, fmt::format_string<Args...> message,
                          Args&&... args) {
  fail("{}, line {}: {}", file, line, fmt::format(message, std::forward<Args>(args)...));
}

// Builds the tree from yaml-cpp's events. Its YAML::Node loses the line of an alias, YAML::Load
// ignores what follows the first document, and YAML::LoadAll never returns on some invalid files.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string file) : file_(std::move(file)) {}

  YamlNode take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (!std::exchange(has_started_, true)) return;
    fail_at(file_, mark.line + 1, "this follows the end of the document. Indent or remove it");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(new_node(Kind::kNothing, mark, ""), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = new_node(Kind::kText, mark, tag);
    if (value.size() > kMaxTextBytes) {
      fail_at(file_, node.line, "this value is longer than {}. Check its quotes",
              format_bytes(kMaxTextBytes));
    }
    node.text = value;
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const int line = mark.line + 1;
    const auto anchored = anchored_.find(anchor);
    if (anchored == anchored_.end()) {
      fail_at(file_, line, "this alias lies inside the value that it stands for. Move it out");
    }
    count_tree(anchored->second, open_.size(), line);
    YamlNode copy = anchored->second;
    copy.line = line;
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({new_node(Kind::kList, mark, tag), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({new_node(Kind::kMap, mark, tag), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  // Until a map is closed, its items are keys and values in turn.
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
  };

  void count_value(size_t depth, int line) {
    if (depth > kMaxDepth) fail_at(file_, line, "values nest more than {} deep here", kMaxDepth);
    if (++values_ <= kMaxValues) return;
    fail_at(file_, line, "by here there are more than {} values, with those that aliases stand for",
            with_commas(kMaxValues));
  }

  void count_tree(const YamlNode& node, size_t depth, int line) {
    count_value(depth, line);
    for (const YamlNode& item : node.items) count_tree(item, depth + 1, line);
  }

  YamlNode new_node(Kind kind, const YAML::Mark& mark, std::string_view tag) {
    const int line = mark.line + 1;
    count_value(open_.size(), line);
    // The parser says "?" of a plain value and "!" of a quoted one.
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      fail_at(file_, line, "the tag {} has no meaning here. Remove it", tag);
    }
    return {.kind = kind, .line = line};
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_tree(node, 0, node.line);
      anchored_[anchor] = node;
    }
    (open_.empty() ? root_ : open_.back().node.items.emplace_back()) = std::move(node);
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.node.kind == Kind::kMap) {
      pair_up(closed.node);
      merge(closed.node);
    }
    add(std::move(closed.node), closed.anchor);
  }

  void add_entry(YamlNode& map, YamlNode entry) const {
    if (map.items.size() == kMaxKeys) {
      fail_at(file_, entry.line, "this makes more than {} keys in one map", kMaxKeys);
    }
    map.items.push_back(std::move(entry));
  }

  void pair_up(YamlNode& map) const {
    std::vector<YamlNode> in_turn = std::exchange(map.items, {});
    for (size_t k = 0; k + 1 < in_turn.size(); k += 2) {
      const YamlNode& key = in_turn[k];
      if (key.kind != Kind::kText) fail_at(file_, key.line, "a key must be a plain name");
      if (const YamlNode* earlier = map.find(key.text)) {
        fail_at(file_, key.line, "{} is given twice, here and on line {}. Keep one", key.text,
                earlier->line);
      }
      YamlNode& value = in_turn[k + 1];
      value.key = key.text;
      value.line = key.line;
      add_entry(map, std::move(value));
    }
  }

  // A map's own keys win over those that it merges, and earlier maps over later ones.
  void merge(YamlNode& map) const {
    const auto found = std::ranges::find(map.items, kMergeKey, &YamlNode::key);
    if (found == map.items.end()) return;
    YamlNode merged = std::move(*found);
    map.items.erase(found);
    if (merged.kind != Kind::kList) merged.items = {merged};
    for (YamlNode& source : merged.items) {
      if (source.kind != Kind::kMap) fail_at(file_, merged.line, "<< merges only maps");
      for (YamlNode& entry : source.items) {
        if (map.find(entry.key) == nullptr) add_entry(map, std::move(entry));
      }
    }
  }

  std::string file_;
  bool has_started_ = false;
  int values_ = 0;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchored_;  // Only values that are complete.
  YamlNode root_;
};

// Text that was pasted from a web page may have no-break spaces, which are not white space in YAML.
void replace_no_break_spaces(std::string& line) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  for (size_t at = 0; (at = line.find(kNoBreakSpace, at)) != std::string::npos;) {
    line.replace(at, kNoBreakSpace.size(), " ");
  }
}

// yaml-cpp misreads these, or blames another line for them.
void check_characters(const std::vector<std::string>& lines, const std::string& file) {
  for (int number = 1; const std::string_view line : lines) {
    if (line.find_first_of(std::string_view("\0\4", 2)) != std::string_view::npos) {
      fail_at(file, number, "this is not text, as it holds a control byte. Save it as UTF-8");
    }
    const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
    const std::string_view rest = line.substr(indent.size());
    if (indent.find('\t') != std::string_view::npos && !rest.empty() && !rest.starts_with('#')) {
      fail_at(file, number, "the line is indented with a tab, which YAML forbids. Use spaces");
    }
    ++number;
  }
}

}  // namespace

uint64_t YamlNode::hash() const {
  std::vector<uint64_t> of_items;
  std::ranges::transform(items, std::back_inserter(of_items), &YamlNode::hash);
  if (kind == Kind::kMap) std::ranges::sort(of_items);
  return stable_hash(
      fmt::format("{} {} {}", stable_hash(key), stable_hash(text), fmt::join(of_items, ",")));
}

const YamlNode* YamlNode::find(std::string_view wanted) const {
  const auto found = std::ranges::find(items, wanted, &YamlNode::key);
  return kind == Kind::kMap && found != items.end() ? &*found : nullptr;
}

YamlNode parse_yaml(std::string_view contents, const std::string& file_name, bool is_our_copy) {
  if (contents.size() > kMaxYamlBytes) {
    fail_at(file_name, 1, "the file is larger than {}. Check that it is the right one",
            format_bytes(kMaxYamlBytes));
  }
  std::vector<std::string> lines =
      split_lines(is_our_copy ? decode_if_marked(contents) : decode_text(contents, file_name));
  for (std::string& line : lines) replace_no_break_spaces(line);
  check_characters(lines, file_name);
  for (std::string& line : lines) {
    if (trim(line).empty() || trim(line).starts_with('#')) line = trim(line);  // Of any tabs.
  }

  // The mark keeps yaml-cpp from guessing at the encoding once more.
  std::istringstream text("\xEF\xBB\xBF" + join(lines, "\n") + "\n");
  TreeBuilder builder(file_name);
  try {
    YAML::Parser parser(text);
    if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
  } catch (const YAML::Exception& error) {
    const int last_line = std::max(static_cast<int>(lines.size()), 1);
    fail_at(file_name, std::clamp(error.mark.line + 1, 1, last_line),
            "this is not valid YAML ({}). Check the indentation, colons and brackets up to here",
            error.msg);
  }
  return builder.take_root();
}

}  // namespace tic
