#include "io/text/csv_reader.h"

#include <algorithm>

#include "base/random.h"
#include "tests/support/matchers.h"
#include "tests/support/saved_text.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

using Cells = std::vector<std::string>;
using Table = std::vector<Cells>;

class Csv : public testing::Test {
 protected:
  Table read(const std::string& contents) {
    CsvReader reader(folder.write("list.csv", contents));
    Table table;
    lines.clear();
    while (const std::optional<CsvRow> row = reader.next()) {
      table.push_back(row->cells);
      lines.push_back(row->line);
    }
    return table;
  }

  auto reading(const std::string& contents) {
    return [this, contents] { read(contents); };
  }

  TempFolder folder;
  std::vector<int64_t> lines;
};

// As RFC 4180 says.
std::string written(const std::string& cell, char separator, bool always_quotes) {
  if (!always_quotes && cell.find_first_of({separator, '"', '\n'}) == std::string::npos)
    return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

TEST_F(Csv, ReadsAnyTableAsAnySpreadsheetSavesIt) {
  const Cells texts = {"a.jpg", "rose, red",  "x;y", "a|b", "a\tb", "5\" pot",
                       "\"",    "two\nlines", "猫",  "",    "C:\\a"};
  const std::vector<Saving> savings = every_saving();
  for (int seed = 0; seed < 500; ++seed) {
    Random random(derive_key(seed, "csv"));
    const char separator = ",;\t|"[random.below(4)];
    const size_t width = 2 + random.below(4);
    Table table(1, Cells(width, "title"));
    for (int64_t left = random.below(8); left > 0; --left) {
      Cells& row = table.emplace_back(1, "first");
      while (row.size() < width) row.push_back(texts[random.below(texts.size())]);
    }

    std::string text;
    std::vector<int64_t> expected_lines;
    const bool always_quotes = random.coin();
    for (const Cells& row : table) {
      expected_lines.push_back(1 + std::ranges::count(text, '\n'));
      for (const std::string& cell : row)
        text += written(cell, separator, always_quotes) + separator;
      text.back() = '\n';
      if (random.below(4) == 0)
        text += std::string(random.coin() ? width - 1 : 0, separator) + "\n";
    }
    if (random.coin()) text.pop_back();
    SCOPED_TRACE(text);
    ASSERT_EQ(read(saved_as(text, savings[seed % savings.size()])), table);
    ASSERT_EQ(lines, expected_lines);
  }
}

TEST_F(Csv, TakesExcelsHint) {
  EXPECT_EQ(read("sep=;\r\na,b;Löwenzahn €\r\n"), (Table{{"a,b", "Löwenzahn €"}}));
}

TEST_F(Csv, RefusesOtherEncodings) {
  EXPECT_THAT(reading("sep=;\r\na,b;L\xF6wenzahn \x80\r\n"),
              fails_with("list.csv, line 2", "as UTF-8"));
  EXPECT_THAT(reading(saved_as("a,b\n", {.encoding = "UTF-16LE"})),
              fails_with("list.csv, line 1", "as UTF-8"));
}

TEST_F(Csv, KeepsAnyBytesInOurOwnOutput) {
  CsvReader reader(folder.write("predictions.csv", "0,\"L\xF6we/1.jpg\"\n"),
                   /*is_our_output=*/true);
  EXPECT_EQ(reader.next().value().cell(1), "L\xF6we/1.jpg");
}

TEST_F(Csv, DropsSpacesAroundCells) {
  EXPECT_EQ(read(" a , \"b, c\" ,d\u00A0\n"), (Table{{"a", "b, c", "d"}}));
}

TEST_F(Csv, RefusesWhatIsNoTable) {
  EXPECT_THAT(reading("a,b\nc,\"d\ne,f\n"), fails_with("list.csv, line 2", "never closed"));
  EXPECT_THAT(reading(std::string("a,b\nc,\0", 7)), fails_with("line 2", "zero byte"));
  EXPECT_THAT(reading("PK\3\4..."), fails_with("workbook"));
  EXPECT_THAT(reading("a,b\n" + std::string(20'000, ',')), fails_with("line 2", "16,384 cells"));
}

TEST_F(Csv, RefusesAHugeFileUnread) {
  fs::resize_file(folder.write("huge.csv", ""), (int64_t{1} << 30) + 1);
  EXPECT_THAT([&] { CsvReader(folder / "huge.csv"); }, fails_with("at most 1.0 GiB"));
}

}  // namespace
}  // namespace tic
