#include <set>

#include "base/random.h"
#include "data/datasets/stored_split.h"
#include "tests/data/datasets/dataset_test.h"
#include "tests/data/datasets/made_records.h"
#include "tests/support/saved_text.h"

namespace tic {
namespace {

using testing::ElementsAre;

class Lists : public DatasetTest {
 protected:
  // Each picture holds its own number.
  void SetUp() override {
    for (const std::string number : {"1", "2", "3"})
      folder.write("photos/" + number + ".jpg", number);
  }

  // "1=rose 2=daisy": each picture's contents, and its class.
  std::string read(const std::string& list) {
    folder.write("train.csv", list);
    return described(*open());
  }

  static std::string described(const Dataset& dataset) {
    std::string text;
    for (int64_t k = 0; k < dataset.size(); ++k) {
      const EncodedExample example = dataset.read(k);
      text += fmt::format("{}{}={}", k > 0 ? " " : "", example.bytes,
                          dataset.info().class_names()[example.label()]);
      for (size_t head = 1; head < example.targets.size(); ++head) {
        text += "+" + dataset.info().class_names(head)[example.label(head)];
      }
    }
    return text;
  }

  auto reading(const std::string& list) {
    return [this, list] { read(list); };
  }
};

TEST_F(Lists, AreReadAlikeHoweverASpreadsheetSavedThem) {
  const Strings titles = {"", "My flowers", "Flowers, spring 2024", "Made from old.jpg"};
  const Strings headers[] = {{"file", "label"}, {"File Name", "Class"}, {"Datei", "Art"}, {}};
  const Strings folders = {"photos/",
                           "photos\\",
                           ".\\photos\\",
                           "",
                           R"(C:\Users\me\set\photos\)",
                           R"(\\server\share\photos\)",
                           (folder / "photos/").string()};
  const std::vector<Saving> savings = every_saving();
  for (int seed = 0; seed < 400; ++seed) {
    Random random(derive_key(seed, "list"));
    const std::string separator(1, ",;\t"[random.below(3)]);
    const std::string left = random.below(4) == 0 ? separator : "";
    const std::string right = random.below(4) == 0 ? separator : "";
    const bool labels_first = random.below(4) == 0;
    const auto row = [&](const std::string& file, const std::string& label) {
      const auto line = [&](std::string_view first, std::string_view second) {
        return fmt::format("{}{}{}{}{}\n", left, first, separator, second, right);
      };
      const std::string blank = random.below(4) == 0 ? line("", "") : "";
      return (labels_first ? line(label, file) : line(file, label)).append(blank);
    };

    const std::string& title = titles[random.below(titles.size())];
    std::string text =
        title.empty() ? "" : "\"" + title + "\"" + (random.coin() ? separator : "") + "\n";
    if (const Strings& header = headers[random.below(4)]; !header.empty())
      text += row(header[0], header[1]);
    const std::string& place = folders[random.below(folders.size())];
    text += row(place + "1.jpg", "rose");
    text += row(place + "2.jpg", "Löwenzahn");
    text += row(place + "3.jpg", "rose ");
    if (random.coin()) text += row("Total", "3");
    SCOPED_TRACE(text);
    ASSERT_EQ(read(saved_as("\n" + text, savings[seed % savings.size()])),
              "1=rose 2=Löwenzahn 3=rose");
  }
}

TEST_F(Lists, NumberNamesInByteOrderOverAllSplits) {
  folder.write("train.csv", "file,label\nphotos/1.jpg,rose\nphotos/2.jpg,daisy\n");
  folder.write("Val.csv", "label,file\niris,photos/3.jpg\n");
  options.split = "train";
  const auto train = open_stored_split(options);
  EXPECT_THAT(train->info().class_names(), ElementsAre("daisy", "iris", "rose"));
  EXPECT_THAT(read_labels_of(*train), ElementsAre(2, 0));
  EXPECT_THAT(read_labels_of(*open("")), ElementsAre(1));
}

TEST_F(Lists, TakeWholeNumbersAsIds) {
  const std::string list = "file;label\nphotos/1.jpg;3,0\nphotos/2.jpg;01\nphotos/3.jpg;3,00E+00\n";
  EXPECT_EQ(read(list), "1=3 2=1 3=3");
  EXPECT_EQ(open()->info().num_classes(), 4);
  folder.write("labels.txt", "a\nb\nc\n");
  EXPECT_THAT(opening(), fails_with("train.csv, line 2", "the label is 3", "--labels_offset=1"));
  options.labels_offset = 1;
  EXPECT_EQ(read(list), "1=c 2=a 3=c");
}

TEST_F(Lists, TakeOtherNumbersAsNames) {
  for (const std::string name : {"3,000", "3E1", "3.5", "3e+", "-3", ".0", "3.0x"}) {
    EXPECT_EQ(read("file;label\nphotos/1.jpg;" + name + "\n"), "1=" + name);
  }
}

TEST_F(Lists, HaveOneClassForANameThatAnotherListSpellsOtherwise) {
  folder.write("test.csv", "file,label\nphotos/1.jpg,Daisy\nphotos/2.jpg,cafe\u0301\n");
  read("file,label\nphotos/1.jpg,daisy\nphotos/2.jpg,caf\u00E9\nphotos/3.jpg,daisy\n");
  EXPECT_THAT(open("test")->info().class_names(), ElementsAre("caf\u00E9", "daisy"));
  EXPECT_THAT(read_labels_of(*open("test")), ElementsAre(1, 0));
}

TEST_F(Lists, RefuseTwoSpellingsInOneListButForSingleCharacters) {
  const auto list_of = [](const std::string& first, const std::string& second) {
    return fmt::format("file,label\nphotos/1.jpg,{}\nphotos/2.jpg,{}\n", first, second);
  };
  EXPECT_THAT(reading(list_of("Daisy", "daisy")), fails_with("Daisy", "daisy", "Spell them alike"));
  EXPECT_THAT(reading(list_of("Red rose.", "red_rose")), fails_with("Spell them alike"));
  EXPECT_THAT(reading(list_of("\u00E9", "e\u0301")), fails_with("Spell them alike"));
  EXPECT_EQ(read(list_of("A", "a")), "1=A 2=a");
  EXPECT_EQ(read(list_of("Ж", "ж")), "1=Ж 2=ж");
}

TEST_F(Lists, RefuseTextAmongIdsThatIsNoClass) {
  const std::string ids = "file,label\nphotos/1.jpg,0\nphotos/2.jpg,1\n";
  EXPECT_THAT(reading(ids + "photos/3.jpg,N/A\n"), fails_with("line 4", "N/A", "no class number"));
  EXPECT_EQ(read(ids + "photos/3.jpg,blank\n"), "1=0 2=1 3=blank");
  folder.write("labels.txt", "rose\niris\n");
  EXPECT_THAT(reading(ids + "photos/3.jpg,l\n"), fails_with("line 4", "label file"));
}

TEST_F(Lists, DoNotGuessAmongColumnsOfLabels) {
  EXPECT_THAT(reading("Width,Kind,Path\n640,rose,photos/1.jpg\n"),
              fails_with("Width, Kind, Path", "--label_key"));
  EXPECT_THAT(reading("photos/1.jpg,rose,red\n"), fails_with("1 to 3", "--label_key"));
  EXPECT_EQ(read("id,file,kind\n7,photos/1.jpg,rose\n"), "1=rose");
  options.head_labels = {"", "colour"};
  EXPECT_EQ(read("file,kind,colour\nphotos/1.jpg,rose,red\n"), "1=rose+red");
  EXPECT_EQ(read("file,colour,kind\nphotos/1.jpg,red,rose\n"), "1=rose+red");
  EXPECT_THAT(reading("file,colour,kind,size\nphotos/1.jpg,red,rose,big\n"),
              fails_with("the labels: kind, size", "--label_key"));
}

TEST_F(Lists, HaveABadExampleForAMistypedPath) {
  folder.write("train.csv", "file,label\nphotos/1.jpg,a\nphotos/2.jgp,b\nTotal,2\n");
  ASSERT_EQ(open()->size(), 2);
  EXPECT_THROW(open()->read(1), BadExample);
}

TEST_F(Lists, GiveEachHeadItsColumn) {
  options.head_labels = {"Colour", "", "size"};
  folder.write("size.labels.txt", "small\nlarge\n");
  EXPECT_EQ(
      read("id,path,label,colour,size\n7,photos/1.jpg,rose,red,1\n8,photos/2.jpg,iris,blue,0\n"),
      "1=red+rose+large 2=blue+iris+small");
  options.head_labels = {"3", "2"};
  EXPECT_EQ(read("photos/1.jpg,rose,red\n"), "1=red+rose");
}

TEST_F(Lists, TakeTheColumnsThatTheFlagsName) {
  const std::string list = "mask,scan,width,kind\nphotos/1.jpg,photos/2.jpg,640,rose\n";
  options.image_key = "scan";
  options.label_key = "kind";
  EXPECT_EQ(read(list), "2=rose");
  options.label_key = "knid";
  EXPECT_THAT(opening(), fails_with("line 1", "knid", "mask, scan, width, kind"));
}

TEST_F(Lists, MaySayEachRowsSplit) {
  options.directory = folder.write(
      "all.csv",
      "file,split,kind\nphotos/1.jpg,train,a\nphotos/2.jpg,Val,b\nphotos/3.jpg,TRAIN,b\n");
  EXPECT_EQ(described(*open()), "1=a 3=b");
  EXPECT_EQ(described(*open("")), "2=b");
}

TEST_F(Lists, WithNoSplitsHoldOutWhatClassFoldersWould) {
  std::string list = "file,label\n";
  for (int k = 0; k < 60; ++k) {
    const std::string name = k % 2 == 0 ? "cat" : "dog";
    folder.write(fmt::format("pets/{}/{}.jpg", name, k), std::to_string(k));
    list += fmt::format("{0}\\{1}.jpg,{0}\n", name, k);
  }
  const auto pictures = [&](const fs::path& place, const std::string& split) {
    options.directory = place;
    const Strings contents = contents_of(*open(split));
    return std::set(contents.begin(), contents.end());
  };
  const fs::path file = folder.write("pets/all.csv", list);
  EXPECT_EQ(pictures(file, "validation"), pictures(folder / "pets", "validation"));
  EXPECT_EQ(pictures(file, "train"), pictures(folder / "pets", "train"));
}

TEST_F(Lists, GiveWayToClassFoldersUnlessNamed) {
  folder.write("more/4.jpg", "4");
  options.validation_fraction = 0;
  EXPECT_EQ(read("file,kind\nphotos/1.jpg,rose\n"), "4=more 1=photos 2=photos 3=photos");
  options.label_key = "kind";
  EXPECT_EQ(described(*open()), "1=rose");
}

TEST_F(Lists, AreFoundAsCompetitionsLayThemOut) {
  fs::rename(folder / "photos", folder / "train_images");
  folder.write("test_images/1.jpg", "unlabelled");
  folder.write("test.csv", "image\n1.jpg\n");
  folder.write("sample_submission.csv", "image,label\n1.jpg,0\n");
  EXPECT_EQ(read("image,label\n1.jpg,a\n"), "1=a");
  EXPECT_THAT(opening("test"), fails_with("test.csv, line 1"));
}

TEST_F(Lists, ScoreTheFileThatIsNamed) {
  folder.write("pets_test.csv", "photos/1.jpg,a\n");
  folder.write("other_test.csv", "photos/3.jpg,a\n");
  options.directory = folder.write("pets_val.csv", "photos/2.jpg,b\n");
  EXPECT_EQ(described(*open("")), "2=b");
  EXPECT_EQ(described(*open("test")), "1=a");
}

TEST_F(Lists, GiveTheLineOfEachMistake) {
  const std::string start = "Title\n\nfile,label\nphotos/1.jpg,a\n";
  EXPECT_THAT(reading(start + "photos/2.jpg,\n"), fails_with("train.csv, line 5", "no label"));
  EXPECT_THAT(reading(start + "photos/2.jpg,a,b\n"), fails_with("line 5", "3 cells"));
  EXPECT_THAT(reading(start + "photos/2.jpg,\"a\nphotos/3.jpg,b\"\n"),
              fails_with("line 5", "quotes"));
  EXPECT_THAT(reading("file,label\nelsewhere/1.jpg,a\n"), fails_with("line 2", "no file"));
  EXPECT_THAT(reading("file,label,Label\nphotos/1.jpg,a,b\n"), fails_with("line 1", "two columns"));
  EXPECT_THAT(reading("file,label,split\nphotos/1.jpg,a,train\nphotos/2.jpg,a,tarin\n"),
              fails_with("line 3", "tarin"));
  EXPECT_THAT(reading(start + "photos/2.jpg,#N/A\n"), fails_with("line 5", "formula"));
  EXPECT_THAT(reading("a,b\n7,8\n"), fails_with("line 1", "no list of pictures"));
  EXPECT_THAT(reading("file,label\n"), fails_with("lists no pictures"));
}

TEST_F(Lists, HaveABadExampleForAMissingFile) {
  folder.write("train.csv", "file,label\nphotos/1.jpg,a\nphotos/9.jpg,b\n");
  EXPECT_THAT([&] { open()->read(1); },
              testing::ThrowsMessage<BadExample>(testing::HasSubstr("train.csv, line 3: ")));
}

class HeadLabels : public Lists {
 protected:
  static std::string record(const std::string& picture, int64_t label, int64_t colour) {
    return record_of(
        {{"image", Strings{picture}}, {"label", Integers{label}}, {"of/colour", Integers{colour}}});
  }
};

TEST_F(HeadLabels, ComeFromTheKeysOfRecordsWithOrWithoutTheIndexCache) {
  folder.write("train.tfrecord", record("x", 1, 0) + record("y", 2, 1));
  folder.write("test.tfrecord", record("z", 1, 2));
  folder.write("labels.txt", "background\nrose\niris\n");
  options.labels_offset = 1;
  EXPECT_EQ(described(*open()), "x=rose y=iris");
  options.head_labels = {"", "of/colour"};
  EXPECT_EQ(described(*open()), "x=rose+0 y=iris+1");
  EXPECT_EQ(open()->info().class_names(1).size(), 3);

  folder.write("of-colour.labels.txt", "red\nblue\n");
  options.head_labels = {"of/colour", "label"};
  EXPECT_EQ(described(*open()), "x=red+rose y=blue+iris");
  EXPECT_THAT(opening("test"), fails_with("record 0, key of/colour", "the label is 2"));
}

TEST_F(HeadLabels, ThatOneRecordLacksMakeItABadExample) {
  folder.write("train.tfrecord", record("x", 0, 0) + records_labelled({1}));
  options.head_labels = {"", "of/colour"};
  EXPECT_THROW(open()->read(1), BadExample);
  options.head_labels = {"", "color"};
  EXPECT_THAT(opening(), fails_with("color should hold one integer", "of/colour"));
}

TEST_F(HeadLabels, OfClassFoldersAreAllTheSame) {
  folder.write("more/4.jpg", "4");
  options.validation_fraction = 0;
  options.head_labels = {"", ""};
  EXPECT_THAT(described(*open()), testing::StartsWith("4=more+more 1=photos+photos"));
  options.head_labels = {"", "colour"};
  EXPECT_THAT(opening(), fails_with("colour", "class folders", "CSV"));
}

}  // namespace
}  // namespace tic
