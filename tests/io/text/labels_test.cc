#include "io/text/labels.h"

#include "tests/support/matchers.h"
#include "tests/support/property.h"
#include "tests/support/recorded.h"
#include "tests/support/saved_text.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

using testing::ElementsAre;

std::vector<std::string> read_text(std::string_view text) {
  const TempFolder folder;
  return read_labels(folder.write("labels.txt", text));
}

TEST(Labels, SplitAtTheFirstColonInAnyOrder) {
  EXPECT_THAT(read_text("1:ratio 16:9\n0:cat\n"), ElementsAre("cat", "ratio 16:9"));
}

TEST(Labels, MayBeBareNamesEvenIfTheyAreNumbers) {
  EXPECT_THAT(read_text("16\ngenus: Felis\n"), ElementsAre("16", "genus: Felis"));
}

TEST(Labels, SkipCommentsButNotNamesThatStartWithAHash) {
  EXPECT_THAT(read_text("# My classes\n#1\ncat\n"), ElementsAre("#1", "cat"));
}

TEST(Labels, IgnoreWhatEditorsAdd) {
  EXPECT_THAT(read_text("\xEF\xBB\xBF 0 : cat \r\n\r\n1:dog"), ElementsAre("cat", "dog"));
}

TEST(Labels, AreTheSameHoweverTheyAreLaidOutAndSaved) {
  expect_property([] {
    const std::vector<std::string> words = {"cat", "sea lion", "tench, Tinca", "猫", "é", "a:b"};
    std::vector<std::string> names =
        *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(words));
    names.emplace_back("last");
    const std::string separator =
        *rc::gen::element<std::string>("", ":", " : ", "\t", " ", "  ", ",", ", ", ";");
    const auto padding = rc::gen::element<std::string>("", "", " ", "\t", "\n", "\n \n");

    std::string text = "\n";
    for (size_t line = 0; line < names.size(); ++line) {
      const size_t id = separator.empty() ? line : names.size() - 1 - line;
      const std::string start = separator.empty() ? "" : std::to_string(id) + separator;
      text += *padding + start + names[id] + *padding + "\n";
    }
    RC_ASSERT(read_text(saved_as(text, *rc::gen::elementOf(every_saving()))) == names);
  });
}

TEST(Labels, IgnoreWhatSpreadsheetsAdd) {
  EXPECT_THAT(read_text("\"0\",\"cat\"\n\"1\",\"a, b\"\n"), ElementsAre("cat", "a, b"));
  EXPECT_THAT(read_text("0;cat;;\n1;dog;;\n;;;\n"), ElementsAre("cat", "dog"));
  EXPECT_THAT(read_text(".\n,\n;\n"), ElementsAre(".", ",", ";"));
}

TEST(Labels, TakeIdsThatWereWrittenAsFloats) {
  for (const char* text :
       {"0.0,cat\n1.0,dog", "1.00:dog\n0.00:cat", "0.0\tcat\n1\tdog",
        "0.000e+00 cat\n1.000e+00 dog", "0E+00,cat\n1E+00,dog", "0. cat\n1. dog"}) {
    EXPECT_THAT(read_text(text), ElementsAre("cat", "dog")) << text;
  }
  EXPECT_THAT(read_text("0.5 l\n1.0 l"), ElementsAre("0.5 l", "1.0 l"));
  EXPECT_THAT(read_text("1.85:1\n2.39:1"), ElementsAre("1.85:1", "2.39:1"));
  EXPECT_THAT([] { read_text("0.0:cat\n0.5:dog"); }, fails_with("only one of lines 1 and 2"));
}

TEST(Labels, KeepNumbersThatArePartOfTheNames) {
  EXPECT_THAT(read_text("1 star\n2 stars\n"), ElementsAre("1 star", "2 stars"));
  EXPECT_THAT(read_text("0 mm\n5 mm\n"), ElementsAre("0 mm", "5 mm"));
  EXPECT_THAT(read_text("0,5 l\n0,7 l\n"), ElementsAre("0,5 l", "0,7 l"));
}

TEST(Labels, NeverTakeATitleOrAnotherFormatForNames) {
  EXPECT_THAT([] { read_text("id,name\n0,cat\n1,dog"); }, fails_with("only one of lines 1 and 2"));
  for (const char* text : {"[\n\"cat\"\n]", R"({"0": "cat"})", "item {\n  id: 1\n}"}) {
    EXPECT_THAT([&] { read_text(text); }, fails_with("is JSON or a label map")) << text;
  }
  EXPECT_THAT([] { read_text(std::string_view("cat\ndog\0", 8)); },
              fails_with("line 2", "not text"));
}

TEST(Labels, RefuseAFilePastTheLimits) {
  const TempFolder folder;
  const fs::path file = folder.write("labels.txt", "");
  fs::resize_file(file, (64 << 20) + 1);
  EXPECT_THAT([&] { read_labels(file); }, fails_with("at most 64.0 MiB"));

  std::string text(2 * (kMaxClasses + 1), '\n');
  for (size_t at = 0; at < text.size(); at += 2) text[at] = 'a';
  EXPECT_THAT([&] { read_text(text); }, fails_with("more than 1,000,000 classes"));
}

TEST(Labels, NameASkippedIdByItsNumber) {
  EXPECT_THAT(read_text("1:cat\n3:dog\n"), ElementsAre("0", "cat", "2", "dog"));
}

TEST(Labels, RefuseAFileWithNoOneMeaning) {
  EXPECT_THAT([] { read_text("0:cat\n\n0:dog"); }, fails_with("lines 1 and 3 both have the id 0"));
  EXPECT_THAT([] { read_text("0:cat\ndog"); }, fails_with("only one of lines 1 and 2"));
  EXPECT_THAT([] { read_text("\n"); }, fails_with("names no classes"));
}

TEST(Labels, RefuseAnAbsurdId) {
  EXPECT_THAT([] { read_text("-1:cat"); }, fails_with("line 1", "id -1"));
  EXPECT_THAT([] { read_text("99999999999:cat"); }, fails_with("line 1", "0 to 999999"));
}

TEST(Labels, AreWrittenAsSlimWritesThem) {
  const TempFolder folder;
  write_labels(folder / "labels.txt", {"daisy", "dandelion", "roses", "sunflowers", "tulips"});
  EXPECT_EQ(read_file(folder / "labels.txt"), read_file(test_data("formats/flowers/labels.txt")));
}

TEST(Labels, KeepAwkwardFolderNames) {
  const TempFolder folder;
  const std::vector<std::string> names = {" cat", "a\nb\r", "\"dog\"", "7:x", "猫", "a\\n", "\xff"};
  for (const char* beside : {"run/model.ckpt-0.index", "shards/.converted_train"}) {
    const fs::path file = folder.write(beside, "").replace_filename("labels.txt");
    write_labels(file, names);
    EXPECT_EQ(read_labels(file), names);
  }
}

TEST(Labels, RefuseOtherEncodings) {
  EXPECT_THAT([] { read_text("0:cat\n1:L\xF6we\n"); },
              fails_with("labels.txt, line 2", "as UTF-8"));
  EXPECT_THAT([] { read_text(saved_as("0:cat\n", {.encoding = "UTF-16LE"})); },
              fails_with("labels.txt, line 1", "as UTF-8"));
}

class PublishedLabels : public testing::TestWithParam<const char*> {};

TEST_P(PublishedLabels, HaveTheRecordedNames) {
  const auto file = public_data(GetParam());
  if (!file) GTEST_SKIP() << kNoPublicData;
  const Json expected = Json::parse(read_file(*public_data("expected.json"))).at(GetParam());
  const std::vector<std::string> names = read_labels(*file);
  ASSERT_EQ(names.size(), expected["lines"].get<size_t>());
  EXPECT_EQ(names.front(), expected["first"].get<std::string>());
  EXPECT_EQ(names.back(), expected["last"].get<std::string>());
}

INSTANTIATE_TEST_SUITE_P(Files, PublishedLabels,
                         testing::Values("labels/imagenet_1001_names.txt", "labels/names_only.txt",
                                         "records/build_image_data/mylabels.txt"));

}  // namespace
}  // namespace tic
