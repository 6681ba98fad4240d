#include <cctype>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "tests/manual/pages.h"

namespace tic {
namespace {

// As GitHub makes them from headings.
std::set<std::string> anchors_of(const fs::path& page) {
  std::set<std::string> anchors;
  for (const std::string& line : split_lines(read_file(page))) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const unsigned char letter : line.substr(line.find(' ') + 1)) {
      if (letter == ' ') anchor += '-';
      if (std::isalnum(letter) != 0 || letter == '-' || letter == '_') {
        anchor += static_cast<char>(std::tolower(letter));
      }
    }
    anchors.insert(anchor);
  }
  return anchors;
}

Words links_of(const std::string& text) {
  Words links;
  for (size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
    links.push_back(text.substr(at + 2, text.find(')', at) - at - 2));
  }
  return links;
}

TEST(Manual, HasNoBrokenLink) {
  for (const std::string& name : manual_pages()) {
    const fs::path page = source_file(name);
    for (const std::string& link : links_of(read_file(page))) {
      if (link.starts_with("https://")) continue;
      SCOPED_TRACE(fmt::format("{} links to {}", name, link));
      const size_t mark = link.find('#');
      const fs::path target = mark == 0 ? page : page.parent_path() / link.substr(0, mark);
      ASSERT_TRUE(fs::exists(target));
      if (mark == std::string::npos) continue;
      EXPECT_TRUE(anchors_of(target).contains(link.substr(mark + 1)));
    }
  }
}

TEST(Manual, IsAllListedInTheReadme) {
  const Words links = links_of(read_file(source_file("README.md")));
  for (const std::string& page : manual_pages()) {
    if (page == "README.md") continue;
    EXPECT_THAT(links, testing::Contains(page));
  }
}

}  // namespace
}  // namespace tic
