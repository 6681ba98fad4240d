#include "io/text/yaml.h"

#include "base/random.h"
#include "base/text.h"
#include "io/text/quoting.h"
#include "tests/support/matchers.h"
#include "tests/support/saved_text.h"

namespace tic {
namespace {

using Kind = YamlNode::Kind;

// With brackets and quotes throughout, so that two trees are equal if their texts are.
std::string in_flow_style(const YamlNode& node) {
  if (node.kind == Kind::kNothing) return "~";
  if (node.kind == Kind::kText) return quote(node.text);
  std::vector<std::string> items;
  items.reserve(node.items.size());
  for (const YamlNode& item : node.items) {
    items.push_back((node.kind == Kind::kMap ? item.key + ": " : "") + in_flow_style(item));
  }
  return node.kind == Kind::kMap ? "{" + join(items, ", ") + "}" : "[" + join(items, ", ") + "]";
}

std::string parsed(const std::string& text) { return in_flow_style(parse_yaml(text, "f.yaml")); }

auto parsing(const std::string& text) {
  return [text] { parse_yaml(text, "f.yaml"); };
}

YamlNode random_tree(Random& random, int depth) {
  constexpr std::string_view kTexts[] = {"relu", "3",   "0.5", "a: b", "# no comment",
                                         "猫",   "- x", "",    "null"};
  if (depth == 0 || random.below(4) == 0) {
    return {.kind = Kind::kText, .text = std::string(kTexts[random.below(std::size(kTexts))])};
  }
  YamlNode node{.kind = random.coin() ? Kind::kMap : Kind::kList};
  for (int64_t left = 1 + random.below(3); left > 0; --left) {
    node.items.push_back(random_tree(random, depth - 1));
    node.items.back().key = fmt::format("key{}", left);
  }
  return node;
}

// In either style, between comments and blank lines. Notes the lines of the outermost keys.
void write_items(const YamlNode& node, const std::string& indent, Random& random,
                 std::vector<std::string>& lines, std::vector<int>& lines_of_keys) {
  for (const YamlNode& item : node.items) {
    if (random.below(4) == 0) lines.emplace_back(random.coin() ? "" : "\t# A note: [");
    lines.push_back(indent + (node.kind == Kind::kMap ? item.key + ":" : "-"));
    if (indent.empty() && node.kind == Kind::kMap)
      lines_of_keys.push_back(static_cast<int>(lines.size()));
    if (item.kind == Kind::kText || random.below(3) == 0) {
      lines.back() += " " + in_flow_style(item) + (random.coin() ? "  # Why" : "");
    } else {
      write_items(item, indent + std::string(1 + random.below(4), ' '), random, lines,
                  lines_of_keys);
    }
  }
}

TEST(Yaml, ReadsAnyTreeInAnyStyleAndEncoding) {
  const std::vector<Saving> savings = every_saving();
  for (int seed = 0; seed < 300; ++seed) {
    Random random(derive_key(seed, "yaml"));
    const YamlNode tree = random_tree(random, 4);
    if (tree.kind == Kind::kText) continue;
    std::vector<std::string> lines;
    std::vector<int> lines_of_keys;
    write_items(tree, "", random, lines, lines_of_keys);
    const std::string text = "# Top\n" + join(lines, "\n");
    SCOPED_TRACE(text);
    const YamlNode read = parse_yaml(saved_as(text, savings[seed % savings.size()]), "f.yaml");
    ASSERT_EQ(in_flow_style(read), in_flow_style(tree));
    for (size_t k = 0; k < lines_of_keys.size(); ++k)
      EXPECT_EQ(read.items[k].line, 1 + lines_of_keys[k]);
  }
}

TEST(Yaml, ExpandsAliasesAndMergesMaps) {
  EXPECT_EQ(
      parsed("a: &x {p: 1, q: 2}\nb: *x\nc: {<<: *x, q: 3}\nd: {<<: [{p: 4}, *x]}"),
      R"({a: {p: "1", q: "2"}, b: {p: "1", q: "2"}, c: {q: "3", p: "1"}, d: {p: "4", q: "2"}})");
}

TEST(Yaml, TakesDocumentMarksAndNoDocument) {
  EXPECT_EQ(parsed("%YAML 1.2\n---\na: 1\n...\n"), R"({a: "1"})");
  EXPECT_EQ(parsed("# Only a comment"), "~");
}

TEST(Yaml, TakesNoBreakSpacesForSpaces) {
  EXPECT_EQ(parsed("a:\n\u00A0\u00A0b:\u00A0c"), R"({a: {b: "c"}})");
}

TEST(Yaml, GivesTheLineOfEachMistake) {
  EXPECT_THAT(parsing("a: 1\nb: 2\na: 3"),
              fails_with("f.yaml, line 3: a is given twice", "line 1"));
  EXPECT_THAT(parsing("a:\n\t- 1"), fails_with("line 2", "tab"));
  EXPECT_THAT(parsing("a:\n  b: 1\n c: 2"), fails_with("line 3", "not valid YAML"));
  EXPECT_THAT(parsing("a: 1\nb: *nothing"), fails_with("line 2", "anchor"));
  EXPECT_THAT(parsing("a: 1\n---\nb: 2"), fails_with("line 2", "end of the document"));
  EXPECT_THAT(parsing("a: 1\nb: !include x"), fails_with("line 2", "!include"));
  EXPECT_THAT(parsing("a: 1\n[b]: 2"), fails_with("line 2", "plain name"));
  EXPECT_THAT(parsing("a: 1\n<<: 2"), fails_with("line 2", "merges only maps"));
}

TEST(Yaml, RefusesOtherEncodingsExceptInARunsCopy) {
  const std::string text = "a: 1\n# L\xF6we\n";
  EXPECT_THAT(parsing(text), fails_with("f.yaml, line 2", "as UTF-8"));
  EXPECT_EQ(in_flow_style(parse_yaml(text, "f.yaml", /*is_our_copy=*/true)), R"({a: "1"})");
}

TEST(Yaml, RefusesAValueThatHoldsItself) {
  EXPECT_THAT(parsing("a: &a\n  - 1\n  - *a"), fails_with("line 3", "inside the value"));
}

TEST(Yaml, RefusesWhatIsHugeOrDeepOnceExpanded) {
  std::string doubling = "k0: &k0 [x, x]\n";
  std::string nesting = "k0: &k0 [x]\n";
  for (int k = 1; k < 100; ++k) {
    doubling += fmt::format("k{0}: &k{0} [*k{1}, *k{1}]\n", k, k - 1);
    nesting += fmt::format("k{0}: &k{0} [*k{1}]\n", k, k - 1);
  }
  EXPECT_THAT(parsing(doubling), fails_with("more than 50,000 values"));
  EXPECT_THAT(parsing(nesting), fails_with("more than 64 deep"));
  EXPECT_THAT(parsing(std::string(1000, '[') + std::string(1000, ']')),
              fails_with("more than 64 deep"));
  EXPECT_THAT(parsing("a: " + std::string(2000, 'x')), fails_with("longer than"));
  EXPECT_THAT(parsing(std::string(kMaxYamlBytes + 1, '\n')), fails_with("larger than 256"));
}

TEST(Yaml, HashesItsValuesAndNotTheirLayout) {
  const auto hash_of = [](std::string_view text) { return parse_yaml(text, "a.yaml").hash(); };
  const uint64_t hash = hash_of("a: [1, 2]\nb: x\n");
  EXPECT_EQ(hash, 13968190659827715459U);  // Runs have stored such numbers.
  EXPECT_EQ(hash_of("# Note\nb: 'x'\na:\n  - 1\n  - 2\n"), hash);
  for (const char* other :
       {"a: [2, 1]\nb: x", "b: [1, 2]\na: x", "a: [1, [2]]\nb: x", "a: [1, 2]"}) {
    EXPECT_NE(hash_of(other), hash) << other;
  }
}

}  // namespace
}  // namespace tic
