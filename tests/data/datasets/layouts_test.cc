// Datasets as people have them. Each picture holds its own path, unless a test says otherwise.

#include "base/text.h"
#include "tests/data/datasets/dataset_test.h"
#include "tests/data/datasets/made_records.h"

namespace tic {
namespace {

using testing::ElementsAre;

class Layouts : public DatasetTest {
 protected:
  Layouts() { options.validation_fraction = 0; }

  void add(const Strings& paths) {
    for (const std::string& path : paths) folder.write(path, path);
  }

  void add_pets(const std::string& parent, int cats, int dogs) {
    for (int k = 0; k < cats; ++k) add({fmt::format("{}/cat/{}.jpg", parent, k)});
    for (int k = 0; k < dogs; ++k) add({fmt::format("{}/dog/{}.jpg", parent, k)});
  }

  // "cat=2 dog=1": every class in order, with its number of examples.
  std::string counts(const std::string& split = "train") {
    const auto dataset = open(split);
    const std::vector<int64_t> counts = class_counts(*dataset);
    Strings parts;
    for (size_t id = 0; id < counts.size(); ++id) {
      parts.push_back(fmt::format("{}={}", dataset->info().class_names()[id], counts[id]));
    }
    return join(parts, " ");
  }

  // "a/1.jpg=cat": each example's picture and classes.
  Strings examples(const std::string& split = "train") {
    const auto dataset = open(split);
    Strings found;
    for (int64_t k = 0; k < dataset->size(); ++k) {
      found.push_back(dataset->read(k).bytes + "=" + class_name_of(*dataset, k));
    }
    return found;
  }
};

TEST_F(Layouts, HaveSplitsOfManyNames) {
  const Strings namings[] = {{"train", "validate", "test"},
                             {"Training", "dev", "Testing"},
                             {"training_set", "valid_set", "test_set"},
                             {"TrainImages", "ValImages", "TestImages"},
                             {"training", "validation", "evaluation"},
                             {"train/images", "val/images", "test/images"},
                             {"seg_train/seg_train", "seg_val/seg_val", "seg_test/seg_test"}};
  for (int set = 0; const Strings& names : namings) {
    SCOPED_TRACE(names[0]);
    const std::string top = fmt::format("{}/", set++);
    add_pets(top + names[0], 3, 2);
    add_pets(top + names[1], 1, 2);
    add_pets(top + names[2], 2, 1);
    add({top + "seg_pred/seg_pred/1.jpg"});
    options.directory = folder / top;
    EXPECT_EQ(counts("train"), "cat=3 dog=2");
    EXPECT_EQ(counts("validation"), "cat=1 dog=2");
    EXPECT_EQ(counts(""), "cat=2 dog=1");
    EXPECT_EQ(counts(*fs::path(names[1]).begin()), "cat=1 dog=2");
  }
}

TEST_F(Layouts, KeepClassesThatOnlySoundLikeSplits) {
  add({"a/car/1.jpg", "a/bus/1.jpg", "a/train/1.jpg", "b/valid/1.jpg", "b/invalid/1.jpg",
       "c/car/images/1.jpg", "c/bus/images/1.jpg", "c/train/images/1.jpg"});
  options.directory = folder / "a";
  EXPECT_EQ(counts(), "bus=1 car=1 train=1");
  options.directory = folder / "b";
  EXPECT_EQ(counts(), "invalid=1 valid=1");
  options.directory = folder / "c";
  EXPECT_EQ(counts(), "bus=1 car=1 train=1");
}

TEST_F(Layouts, AskWhetherALoneTrainWithSubfoldersIsAClass) {
  add({"car/sedan/1.jpg", "bus/coach/1.jpg", "train/steam/1.jpg", "train/diesel/1.jpg"});
  EXPECT_THAT(opening(), fails_with("bus, car", "--label_key=folder:2", "--label_key=folder:1"));
  options.label_key = "folder:1";
  EXPECT_EQ(counts(), "bus=1 car=1 train=2");
  options.label_key = "folder:2";
  EXPECT_EQ(counts(), "diesel=1 steam=1");
}

TEST_F(Layouts, RefuseClassesNamedLikeSplits) {
  add({"train_images/1.jpg", "test_images/1.jpg"});
  EXPECT_THAT(opening(), fails_with("test_images, train_images", "--label_key=folder:1"));
  options.label_key = "folder:1";
  EXPECT_EQ(counts(), "test_images=1 train_images=1");
}

TEST_F(Layouts, AskWhichLevelHasTheClasses) {
  add_pets("fold1", 1, 2);
  add_pets("fold2", 2, 2);
  add({"fold2/fox/1.jpg"});
  EXPECT_THAT(opening(), fails_with("fold1, fold2", "cat, dog", "--label_key=folder:2"));
  options.label_key = "folder:2";
  EXPECT_EQ(counts(), "cat=3 dog=4 fox=1");
  options.label_key = "folder:1";
  EXPECT_EQ(counts(), "fold1=3 fold2=5");
  options.label_key = "folder:3";
  EXPECT_THAT(opening(), fails_with("fold1/cat/0.jpg", "level 3"));
}

TEST_F(Layouts, RefuseAClassThatTrainingLacksButStillGiveItToScore) {
  add_pets("train", 1, 1);
  add({"test/cat/1.jpg", "test/fox/1.jpg"});
  EXPECT_THAT(opening(), fails_with("the split test", "\"fox\""));
  EXPECT_EQ(counts("test"), "cat=1 dog=0 fox=1");
  fs::remove_all(folder / "train");
  EXPECT_EQ(counts(""), "cat=1 fox=1");
}

TEST_F(Layouts, HaveOneClassForTheSpellingsOfTwoSplits) {
  add({"train/daisy/1.jpg", "train/p\u00EAche/1.jpg", "test/Daisy/1.jpg", "test/Daisy/2.jpg",
       "test/pe\u0302che/1.jpg"});
  EXPECT_EQ(counts("train"), "daisy=1 p\u00EAche=1");
  EXPECT_EQ(counts("test"), "daisy=2 p\u00EAche=1");
  fs::remove_all(folder / "test");
  add({"train/DAISY/1.jpg"});
  EXPECT_THAT(opening(), fails_with("\"DAISY\" and \"daisy\"", "Merge", "--label_key=folder:2"));
}

TEST_F(Layouts, FindListedFilesThatAreSpelledOtherwise) {
  add({"Daisy/cre\u0300me.JPG", "mu\u0302re/1.jpg"});
  options.directory =
      folder.write("all.csv", "file,label\ndaisy/cr\u00E8me.jpg,a\nm\u00FBre/1.jpg,b\n");
  EXPECT_THAT(examples(), ElementsAre("Daisy/cre\u0300me.JPG=a", "mu\u0302re/1.jpg=b"));
}

TEST_F(Layouts, NumberFoldersOfNumbersInNumericOrder) {
  for (int id = 0; id < 1000; ++id) folder.write(fmt::format("{}/1.jpg", id), std::to_string(id));
  const auto dataset = open();
  ASSERT_EQ(dataset->size(), 1000);
  for (int64_t k = 0; k < 1000; ++k) {
    ASSERT_EQ(std::to_string(dataset->label(k)), dataset->read(k).bytes);
    ASSERT_EQ(dataset->info().class_names()[k], std::to_string(k));
  }
}

TEST_F(Layouts, LabelAFlatSplitByItsAnnotations) {
  add({"train/n01/images/1.JPEG", "train/n02/images/1.JPEG", "val/images/val_0.JPEG",
       "val/images/val_1.JPEG", "test/images/test_0.JPEG"});
  folder.write("train/n01/n01_boxes.txt", "1.JPEG\t0\t0\t9\t9\n");
  folder.write("words.txt", "n01\tgoldfish\nn02\tsalamander\n");
  EXPECT_THAT(open()->info().stored_splits, ElementsAre("train"));
  folder.write("val/val_annotations.txt",
               "val_0.JPEG\tn02\t0\t32\t44\t62\nval_1.JPEG\tn01\t52\t55\t57\t59\n");
  EXPECT_EQ(counts(), "n01=1 n02=1");
  EXPECT_THAT(examples(""), ElementsAre("val/images/val_1.JPEG=n01", "val/images/val_0.JPEG=n02"));
  EXPECT_THAT(opening("test"), fails_with("no test split"));
}

TEST_F(Layouts, LabelAFlatSplitByTheIdsThatTheTrainingListGivesTheFolders) {
  add_pets("train", 1, 1);
  add({"val/7.jpg", "val/8.jpg"});
  folder.write("train.txt", "cat/0.jpg 1\ndog/0.jpg 0\n");
  folder.write("val.txt", "7.jpg 0\n8.jpg 1\n");
  EXPECT_THAT(examples("val"), ElementsAre("val/8.jpg=cat", "val/7.jpg=dog"));
}

TEST_F(Layouts, HaveAListInEachSplitsFolder) {
  add({"train/1.jpg", "train/2.jpg", "valid/1.jpg", "test/1.jpg"});
  folder.write("train/_classes.csv", "filename, rose, iris\n1.jpg, 0, 1\n2.jpg, 1, 0\n");
  folder.write("valid/metadata.csv", "file_name,label\n1.jpg,rose\n");
  folder.write("test/metadata.jsonl",
               R"({"file_name": "1.jpg", "label": "iris", "box": {"x": [1]}})");
  EXPECT_THAT(examples("train"), ElementsAre("train/1.jpg=iris", "train/2.jpg=rose"));
  EXPECT_THAT(examples("valid"), ElementsAre("valid/1.jpg=rose"));
  EXPECT_EQ(counts("test"), "rose=0 iris=1");
  folder.write("test/metadata.jsonl", "{\"file_name\": \"1.jpg\", \"label\": \"iris\"}\n{oops\n");
  EXPECT_THAT(opening("test"), fails_with("metadata.jsonl, line 2", "no JSON object"));
}

TEST_F(Layouts, HaveListsOfAPathASpaceAndAnId) {
  add({"jpg/my cat 1.jpg", "jpg/2.jpg", "jpg/3, b.jpg"});
  folder.write("train_list.txt", "jpg/my cat 1.jpg 1\r\njpg/2.jpg  0\r\n\r\n");
  folder.write("val_list.txt", "jpg/3, b.jpg 1\n");
  folder.write("labels.txt", "dog\ncat\n");
  folder.write("README.txt", "Pictures such as 2.jpg are in jpg/.\nEnjoy.\nThe authors\n");
  for (const fs::path& given : {folder.path(), folder / "train_list.txt"}) {
    options.directory = given;
    EXPECT_THAT(examples(), ElementsAre("jpg/my cat 1.jpg=cat", "jpg/2.jpg=dog"));
    EXPECT_THAT(examples("val"), ElementsAre("jpg/3, b.jpg=cat"));
  }
}

TEST_F(Layouts, FindIdsAmongTheTrainingPicturesThoughTheTestOnesAreNamedAlike) {
  add({"train/0.png", "train/1.jpg", "train/2.png", "test/0.png", "test/1.png", "test/2.png"});
  folder.write("labels.csv", "id,kind\n2,1\n0,1\n1,0\nTotal,3\n");
  folder.write("sample_submission.csv", "id,kind\n0,0\n");
  EXPECT_THAT(examples(), ElementsAre("train/2.png=1", "train/0.png=1", "train/1.jpg=0"));
  add({"train/1.png"});
  EXPECT_THAT(opening(), fails_with("line 4", "train/1.jpg or train/1.png"));
}

TEST_F(Layouts, FindThePathsOfAnotherComputerButNoStandInsForThisOnes) {
  add({"cat/1.jpg", "dog/1.jpg", "1.jpg"});
  options.directory =
      folder.write("all.csv", "file,label\n/Users/me/set/cat/1.jpg,a\n/home/me/set/dog/1.jpg,b\n");
  EXPECT_THAT(examples(), ElementsAre("cat/1.jpg=a", "dog/1.jpg=b"));
  folder.write("all.csv",
               fmt::format("{0}/cat/1.jpg,a\n{0}/gone/1.jpg,b\n", folder.path().string()));
  EXPECT_THROW(open()->read(1), BadExample);
}

TEST_F(Layouts, NameClassesByOneHotColumns) {
  add({"1.jpg", "2.jpg", "3.jpg"});
  folder.write("train.csv", "file,late,early,spoilt\n1.jpg,0,1,0\n2.jpg,1.0,0,0\n3.jpg,0,1,0\n");
  EXPECT_EQ(counts(), "late=1 early=2 spoilt=0");
  EXPECT_FALSE(open()->info().targets[0].is_multi_label);
  folder.write("train.csv", "file,late,early\n1.jpg,0,1\n2.jpg,0,0\n");
  EXPECT_THAT(opening(), fails_with("line 3", "no label", "--multi_label=true"));
  folder.write("train.csv", "file,kind,late,early\n1.jpg,pear,0,1\n2.jpg,fig,1,0\n");
  EXPECT_THAT(opening(), fails_with("kind, late, early", "--label_key=a,b,c"));
  options.label_key = "late,early";
  EXPECT_THAT(examples(), ElementsAre("1.jpg=early", "2.jpg=late"));
}

TEST_F(Layouts, TakeTheColumnThatIsTitledAsALabel) {
  add({"1.png", "2.png"});
  folder.write("Train.csv", "Width,Height,ClassId,Path\n30,28,2,1.png\n31,29,0,2.png\n");
  EXPECT_EQ(counts(), "0=1 1=0 2=1");
  folder.write("Train.csv", "Path,ClassId,LabelName\n1.png,2,stop\n");
  EXPECT_THAT(opening(), fails_with("the labels: ClassId, LabelName", "--label_key"));
}

class TagLists : public Layouts {
 protected:
  void write_cells(const Strings& cells) {
    std::string list = "file\tlabels\n";
    for (int row = 1; const std::string& cell : cells) {
      const std::string file = fmt::format("{}.jpg", row++);
      add({file});
      list += fmt::format("{}\t{}\n", file, cell);
    }
    folder.write("train.tsv", list);
  }

  bool are_tags(const Strings& cells) {
    write_cells(cells);
    return open()->info().targets[0].is_multi_label;
  }

  // Of one to three of the tags.
  static Strings combinations(const Strings& tags, const std::string& separator) {
    Strings cells;
    for (unsigned bits = 1; bits < 1U << tags.size(); ++bits) {
      Strings chosen;
      for (size_t k = 0; k < tags.size(); ++k) {
        if ((bits >> k & 1) != 0) chosen.push_back(tags[k]);
      }
      if (chosen.size() <= 3) cells.push_back(join(chosen, separator));
    }
    return cells;
  }
};

TEST_F(TagLists, AreKnownByRecombination) {
  for (const std::string separator : {" ", ",", ", ", ";", "|"}) {
    ASSERT_TRUE(are_tags(combinations({"clear", "road", "farm", "haze", "water"}, separator)));
    EXPECT_EQ(counts(), "clear=11 farm=11 haze=11 road=11 water=11");
  }
  ASSERT_TRUE(are_tags(combinations({"bare ground", "road", "blow down", "haze"}, ",")));
  EXPECT_EQ(counts(), "bare ground=7 blow down=7 haze=7 road=7");
}

TEST_F(TagLists, MayBeIdsOrListsOrNone) {
  write_cells({"3 0", "", "2"});
  EXPECT_THAT(examples(), ElementsAre("1.jpg=0, 3", "2.jpg=", "3.jpg=2"));
  EXPECT_THAT(open()->read(2).targets[0].values<int32_t>(), ElementsAre(2, kUnknownLabel));
  EXPECT_EQ(open()->label(1), kUnknownLabel);
  write_cells({R"(['sea, calm', "bird's nest"])", "[]", R"(["caf\u00e9", "caf\u00e9"])"});
  EXPECT_EQ(counts(), "bird's nest=1 caf\u00E9=1 sea, calm=1");
  write_cells({"0,1,1", "1,0,0"});
  EXPECT_THAT(examples(), ElementsAre("1.jpg=1, 2", "2.jpg=0"));
}

TEST_F(TagLists, MayBeWrittenAsPythonPrintsThem) {
  const Strings forms[] = {{"[0. 1. 1.]", "[1. 0. 0.]"},
                           {"[False, True, True]", "[True, False, False]"},
                           {"[False  True  True]", "[ True False False]"},
                           {"[np.False_, np.True_, np.True_]", "[np.True_, np.False_, np.False_]"},
                           {"[np.int64(1), np.int64(2)]", "[np.int64(0)]"},
                           {"[np.str_('1'), np.str_('2')]", "[np.str_('0')]"},
                           {"('1', '2')", "('0',)"},
                           {"{1, 2}", "{0}"}};
  for (const Strings& cells : forms) {
    write_cells(cells);
    EXPECT_THAT(examples(), ElementsAre("1.jpg=1, 2", "2.jpg=0")) << cells[0];
  }
  EXPECT_FALSE(are_tags({"(none)", "(1)", "{other}"}));
  options.multi_label = true;
  write_cells({"0 1", "0 1"});
  EXPECT_THAT(opening(), fails_with("train.tsv", "the tags 0 and 1"));
}

TEST_F(TagLists, MayHaveARowForEachTag) {
  add({"1.jpg", "2.jpg"});
  folder.write("train.csv", "file,label\n1.jpg,sea\n2.jpg,sea\n1.jpg,boat\n1.jpg,sea\n2.jpg,sky\n");
  EXPECT_THAT(opening(), fails_with("train.csv, line 4", "line 2", "--multi_label=true"));
  options.multi_label = true;
  EXPECT_THAT(examples(), ElementsAre("1.jpg=boat, sea", "2.jpg=sea, sky"));
  options.multi_label = false;
  EXPECT_EQ(counts(), "boat=1 sea=3 sky=1");
}

TEST_F(Layouts, FindEachSplitOfOneListInItsOwnFolder) {
  add({"train/1.jpg", "train/2.jpg", "train/3.jpg", "test/1.jpg"});
  const std::string list = "file,label,partition\n1.jpg,a,train\n2.jpg,b,train\n";
  folder.write("all.csv", list + "3.jpg,a,val\n1.jpg,b,test\n");
  EXPECT_THAT(examples("train"), ElementsAre("train/1.jpg=a", "train/2.jpg=b"));
  EXPECT_THAT(examples("val"), ElementsAre("train/3.jpg=a"));
  EXPECT_THAT(examples("test"), ElementsAre("test/1.jpg=b"));
  add({"test/3.jpg"});
  folder.write("all.csv", list + "3.jpg,b,test\n");
  EXPECT_THAT(opening(), fails_with("3.jpg", "both in test/ and in train/"));
}

TEST_F(Layouts, TakeSplitsFromAColumnOfOnesButNotOfOtherNumbers) {
  add({"1.jpg", "2.jpg", "3.jpg"});
  const std::string rows = "\n1.jpg,1,0,0\n2.jpg,0,1,0\n3.jpg,0,1,1\n";
  folder.write("all.csv", "file,cat,dog,is_valid" + rows);
  EXPECT_EQ(counts("train"), "cat=1 dog=1");
  EXPECT_THAT(examples("validation"), ElementsAre("3.jpg=dog"));
  folder.write("all.csv", "file,cat,dog,split" + rows);
  EXPECT_THAT(opening(), fails_with("all.csv, line 1", "numbers under split"));
}

TEST_F(Layouts, DoNotTakeSplitsFromAColumnOfLabels) {
  add({"1.jpg", "2.jpg", "3.jpg"});
  const std::string rows = "\n1.jpg,cat,0\n2.jpg,dog,0\n3.jpg,dog,1\n";
  for (const std::string title : {"is_valid", "is_test", "split"}) {
    SCOPED_TRACE(title);
    folder.write("all.csv", fmt::format("file,label,{}{}", title, rows));
    for (const std::string& key : {title, std::string("3")}) {
      options.label_key = key;
      EXPECT_THAT(examples(), ElementsAre("1.jpg=0", "2.jpg=0", "3.jpg=1"));
    }
    options.label_key = "";
    options.head_labels = {"label", title};
    EXPECT_EQ(counts(), "cat=1 dog=2");
    options.head_labels = {};
  }

  folder.write("all.csv", "file,set,is_valid\n1.jpg,train,0\n2.jpg,car,0\n3.jpg,train,1\n");
  options.label_key = "set";
  EXPECT_THAT(examples(), ElementsAre("1.jpg=train", "2.jpg=car"));
}

TEST_F(Layouts, RefuseAColumnThatMayMarkTheGoodRows) {
  add({"1.jpg", "2.jpg", "3.jpg"});
  folder.write("all.csv", "file,label,is_valid\n1.jpg,cat,1\n2.jpg,dog,1\n3.jpg,dog,0\n");
  EXPECT_THAT(opening(), fails_with("all.csv", "is_valid is 1 on 2 of 3 rows", "call it split",
                                    "--label_key=is_valid"));
  options.label_key = "is_valid";
  EXPECT_EQ(counts(), "0=1 1=2");
  options.label_key = "";
  folder.write("all.csv",
               "file,label,split\n1.jpg,cat,validation\n2.jpg,dog,validation\n3.jpg,dog,train\n");
  EXPECT_EQ(counts("validation"), "cat=1 dog=1");
}

TEST_F(Layouts, LetAListForValidationHaveOnlyOnesUnderIsValid) {
  add({"1.jpg", "2.jpg", "3.jpg", "4.jpg"});
  folder.write("val.csv", "file,label,is_valid\n1.jpg,cat,1\n2.jpg,dog,1\n");
  EXPECT_EQ(counts("validation"), "cat=1 dog=1");
  EXPECT_THAT(opening(), fails_with("is_valid is 1 on 2 of 2 rows"));
  folder.write("train.csv", "file,label,is_valid\n3.jpg,cat,0\n4.jpg,dog,0\n");
  EXPECT_THAT(examples(), ElementsAre("3.jpg=cat", "4.jpg=dog"));
}

TEST_F(Layouts, MatchWholeNumbersWhateverTheirLeadingZeros) {
  add({"train/00000/a.jpg", "train/00001/b.jpg", "train/00010/c.jpg", "val/0/d.jpg", "val/10/e.jpg",
       "test/1.jpg", "test/2.jpg", "test/3.jpg"});
  folder.write("test/GT.csv", "Filename;ClassId\n1.jpg;10\n2.jpg;0\n3.jpg;01\n");
  EXPECT_EQ(counts("val"), "00000=1 00001=0 00010=1");
  EXPECT_THAT(examples("test"), testing::UnorderedElementsAre(
                                    "test/1.jpg=00010", "test/2.jpg=00000", "test/3.jpg=00001"));
}

TEST_F(Layouts, KeepApartNumbersThatOneSplitWritesInTwoWays) {
  add({"train/1/a.jpg", "train/01/b.jpg", "train/2/c.jpg", "val/001/d.jpg", "val/02/e.jpg",
       "val/002/f.jpg"});
  EXPECT_EQ(counts("val"), "001=1 01=0 1=0 002=1 02=1 2=0");
}

TEST_F(Layouts, FindListedPicturesInTheNumberedPartsOfASet) {
  add({"skin_part_1/a1.jpg", "skin_part_2/a2.jpg", "skin_part_1/a3.jpg", "skin_part_2/a4.jpg"});
  folder.write("metadata.csv", "image_id,dx\na1,mole\na2,mole\na3,wart\na4,wart\n");
  EXPECT_THAT(opening(), fails_with("parts of one set", "--label_key"));
  options.label_key = "dx";
  EXPECT_THAT(examples(), ElementsAre("skin_part_1/a1.jpg=mole", "skin_part_2/a2.jpg=mole",
                                      "skin_part_1/a3.jpg=wart", "skin_part_2/a4.jpg=wart"));
  add({"skin_part_2/a3.jpg"});
  EXPECT_THAT(opening(), fails_with("line 4", "skin_part_1/a3.jpg", "skin_part_2/a3.jpg"));
}

TEST_F(Layouts, DoNotTakeMasksForPictures) {
  add({"images/1.jpg", "images/2.jpg", "train_masks/1.png", "train_masks/2.png"});
  options.directory = folder.write("train.csv", "id,label\n1,a\n2,b\n");
  EXPECT_THAT(examples(), ElementsAre("images/1.jpg=a", "images/2.jpg=b"));
  add({"x/scans/1.jpg", "x/scans/2.jpg", "x/masks/1.png", "x/masks/2.png"});
  options.directory = folder.write("x/train.csv", "id,label\n1,a\n2,b\n");
  EXPECT_THAT(opening(), fails_with("both in masks/ and in scans/"));
}

TEST_F(TagLists, MayBeSeveralOnesInARowOfAnySplit) {
  add({"1.jpg", "2.jpg", "3.jpg"});
  folder.write("train.csv", "file,sea,boat\n1.jpg,1,0\n2.jpg,0,1\n");
  folder.write("val.csv", "file,boat,sea\n3.jpg,1,1\n");
  EXPECT_TRUE(open()->info().targets[0].is_multi_label);
  EXPECT_THAT(examples("val"), ElementsAre("3.jpg=sea, boat"));
  options.multi_label = false;
  EXPECT_THAT(opening(), fails_with("val.csv, line 2", "more than one", "--multi_label"));
}

TEST_F(TagLists, AreNotMadeOfOrdinaryNames) {
  EXPECT_FALSE(are_tags({"golden retriever", "labrador retriever", "pug"}));
  EXPECT_FALSE(are_tags({"tench, Tinca tinca", "goldfish, Carassius auratus", "maillot",
                         "maillot, tank suit", "great white shark, white shark"}));
  EXPECT_FALSE(are_tags({"Mild Demented", "Very Mild Demented", "Non Demented"}));
  EXPECT_FALSE(are_tags({"mask", "no mask"}));
  EXPECT_FALSE(are_tags({"[0-10]", "[10-20]"}));
  EXPECT_FALSE(are_tags({"1,0", "2,0", "0,0"}));
}

TEST_F(TagLists, ThatCouldBeNamesNeedTheFlag) {
  write_cells({"red dress", "blue dress", "red shirt", "blue shirt"});
  EXPECT_THAT(opening(), fails_with("line 2", "\"red dress\"", "--multi_label=true", "=false"));
  options.multi_label = true;
  EXPECT_EQ(counts(), "blue=2 dress=2 red=2 shirt=2");
  options.multi_label = false;
  EXPECT_EQ(counts(), "blue dress=1 blue shirt=1 red dress=1 red shirt=1");
  options.multi_label.reset();
  write_cells({"cat", "dog", "cat dog"});
  EXPECT_THAT(opening(), fails_with("line 4", "--multi_label"));
}

}  // namespace
}  // namespace tic
