#include "base/folders.h"
#include "tests/data/datasets/dataset_test.h"
#include "tests/support/box_pictures.h"
#include "tests/support/saved_text.h"

namespace tic {
namespace {

using testing::ElementsAre;

class BoxLayouts : public DatasetTest {
 protected:
  BoxLayouts() { options.reads_boxes = true; }

  void use(const std::string& name) { options.directory = folder / name; }

  void replace_in(const std::string& file, const std::string& old, const std::string& with) const {
    folder.write(file, replaced(read_file(folder / file), old, with));
  }

  static void expect_to_hold(const Dataset& dataset, const BoxPictures& pictures) {
    EXPECT_EQ(dataset.info().class_names(), kColours);
    ASSERT_EQ(dataset.size(), pictures.size());
    for (int64_t index = 0; const BoxPicture& picture : pictures) {
      const EncodedExample example = dataset.read(index++);
      EXPECT_TRUE(example.bytes == picture.png) << picture.name;
      const std::span<const LabelledBox> boxes = boxes_in(example.targets.at(0));
      ASSERT_EQ(boxes.size(), picture.rectangles.size()) << picture.name;
      for (size_t k = 0; const auto& [colour, top, left, bottom, right] : picture.rectangles) {
        EXPECT_EQ(boxes[k].label, colour);
        const Box box = scaled_to({BoxPicture::kHeight, BoxPicture::kWidth}, boxes[k++].box);
        EXPECT_THAT((std::array{box.ymin, box.xmin, box.ymax, box.xmax}),
                    testing::Pointwise(testing::FloatNear(1e-4), {top, left, bottom, right}));
      }
    }
  }

  // The first picture has these, and the others keep the split from being empty.
  std::unique_ptr<Dataset> with_first_boxes(const std::vector<Rectangle>& rectangles) {
    BoxPictures changed = train;
    changed[0].rectangles = rectangles;
    write_voc(folder, "train", changed);
    use("voc");
    return open();
  }

  const BoxPictures train = box_pictures("train", 6);
  const BoxPictures test = box_pictures("test", 3);
};

TEST_F(BoxLayouts, AllGiveTheSameExamples) {
  for (const auto& [name, write] :
       {std::pair("voc", &write_voc), std::pair("coco", &write_coco),
        std::pair("yolo", &write_yolo), std::pair("records", &write_box_records)}) {
    SCOPED_TRACE(name);
    write(folder, "train", train);
    write(folder, "test", test);
    use(name);
    expect_to_hold(*open("train"), train);
    expect_to_hold(*open("test"), test);
  }
}

TEST_F(BoxLayouts, TakeCocosIdsAsText) {
  write_coco(folder, "train", train);
  const std::string file = "coco/annotations/instances_train2017.json";
  Json coco = Json::parse(read_file(folder / file));
  for (Json& picture : coco["images"]) picture["id"] = "photo-" + picture["id"].dump();
  for (Json& object : coco["annotations"]) {
    object["image_id"] = "photo-" + object["image_id"].dump();
    object["category_id"] = object["category_id"].dump();
  }
  folder.write(file, coco.dump());
  use("coco");
  expect_to_hold(*open(), train);
}

TEST_F(BoxLayouts, ReadFilesAsWindowsSavesThem) {
  write_voc(folder, "train", train);
  write_yolo(folder, "train", train);
  write_box_records(folder, "train", train);
  for (const char* file :
       {"voc/Annotations/train00.xml", "voc/ImageSets/Main/train.txt",
        "yolo/labels/train/train00.txt", "yolo/data.yaml", "records/label_map.pbtxt"}) {
    folder.write(file, saved_as(read_file(folder / file),
                                {.encoding = "UTF-16LE", .has_mark = true, .line_end = "\r\n"}));
  }
  for (const char* name : {"voc", "yolo", "records"}) {
    use(name);
    expect_to_hold(*open(), train);
  }
}

TEST_F(BoxLayouts, FindAnnotationsBesideTheirPicturesWhateverNamesTheyState) {
  for (const BoxPicture& picture : train) {
    folder.write("images/train/" + picture.name + ".png", picture.png);
    folder.write("images/train/" + picture.name + ".xml",
                 voc_xml({"C:\\old\\name", picture.rectangles}));
  }
  expect_to_hold(*open(), train);
}

TEST_F(BoxLayouts, FollowAYoloDescriptionFromAnotherMachine) {
  write_yolo(folder, "train", train);
  write_yolo(folder, "val", test);
  folder.write("yolo/data.yaml",
               "path: /home/me/sets/colours\ntrain: ../images/train\nval: images/val\n"
               "names:\n  1: red\n  0: blue\n");
  use("yolo/data.yaml");
  expect_to_hold(*open("train"), train);
  expect_to_hold(*open("validation"), test);
}

TEST_F(BoxLayouts, HoldAnyNumberOfBoxes) {
  const auto dataset = with_first_boxes(std::vector<Rectangle>(500, {1, 2, 3, 40, 50}));
  EXPECT_EQ(boxes_in(dataset->read(0).targets[0]).size(), 500);
}

TEST_F(BoxLayouts, NameBoxesThatAreEmptySwappedOrOutside) {
  const auto dataset =
      with_first_boxes({{0, 5, 5, 5, 20}, {0, 1, 1, 9, 9}, {1, 5, 30, 20, 10}, {1, 5, 70, 20, 95}});
  EXPECT_THAT([&] { dataset->read(0); },
              testing::ThrowsMessage<BadExample>(
                  has_all("train00.xml: box 1 (x from 5 to 20, y from 5 to 5) is empty",
                          "box 3 (x from 30 to 10, y from 5 to 20) has its corners swapped",
                          "box 4 (x from 70 to 95, y from 5 to 20) lies outside the picture, "
                          "which is 80 wide and 48 high")));
}

TEST_F(BoxLayouts, ClipABoxThatSticksOutALittle) {
  const auto dataset = with_first_boxes({{0, -2, 40, 24, 83}});
  const Box box = dataset->boxes(0).at(0).box;
  EXPECT_THAT((std::array{box.ymin, box.xmin, box.ymax, box.xmax}), ElementsAre(0, 0.5, 0.5, 1));
  EXPECT_THAT(dataset->info().clipped_boxes,
              ElementsAre(has_all("train00.xml", "reaches outside")));
}

TEST_F(BoxLayouts, RefuseBoxesThatWereDrawnOnAnotherShape) {
  write_voc(folder, "train", train);
  replace_in("voc/Annotations/train00.xml", "<height>48", "<height>80");
  use("voc");
  EXPECT_THAT([&] { open()->read(0); }, fails_with("80 wide and 80 high", "80 wide and 48 high"));
}

TEST_F(BoxLayouts, NeverTakeALabelThatTheMapLacksForBackground) {
  options.label_map_path = folder.write("map.pbtxt",
                                        "item { id: 1 name: 'blue' }\n"
                                        "item { id: 2 name: 'Red' }");
  for (const auto write : {write_voc, write_coco, write_yolo, write_box_records}) {
    write(folder, "train", train);
  }
  for (const char* name : {"voc", "coco", "yolo", "records"}) {
    use(name);
    EXPECT_THAT(opening(), fails_with("\"red\" is not in", "map.pbtxt", "Red")) << name;
  }
}

TEST_F(BoxLayouts, TakeARecordsTextBeforeItsIdAndCheckTheId) {
  Example example = box_example(train[0]);
  example["image/object/class/label"] = std::vector<int64_t>{7, 7};
  folder.write("label_map.pbtxt", kColourMap);
  folder.write("train.record", frame_record(serialize_example(example)));
  expect_to_hold(*open(), {train[0]});

  example.erase("image/object/class/text");
  folder.write("train.record", frame_record(serialize_example(example)));
  EXPECT_THAT(opening(), fails_with("train.record, record", "the id 7 is not in"));
}

TEST_F(BoxLayouts, KeepTheGapsInALabelMap) {
  write_box_records(folder, "train", train);
  folder.write("records/label_map.pbtxt",
               "item { id: 0 name: 'background' } item { id: 4 name: 'blue' }\n"
               "item { id: 1 name: \"/m/01\" display_name: \"red\" }");
  use("records");
  const auto dataset = open();
  EXPECT_THAT(dataset->info().class_names(), ElementsAre("red", "2", "3", "blue"));
  EXPECT_EQ(dataset->boxes(0).at(0).label, 3);
}

TEST_F(BoxLayouts, SayWhereAnAnnotationIsBroken) {
  write_voc(folder, "train", train);
  replace_in("voc/Annotations/train00.xml", "<xmin>", "<xmin>x");
  use("voc");
  EXPECT_THAT([&] { open()->read(0); }, fails_with("train00.xml, line 4", "not a number"));

  write_yolo(folder, "train", train);
  use("yolo");
  folder.write("yolo/labels/train/train00.txt", "0 0.5 0.5 0.2 0.2\n1 0.5 0.5 0.2\n");
  EXPECT_THAT([&] { open()->read(0); }, fails_with("train00.txt, line 2", "4 numbers"));
  folder.write("yolo/labels/train/train00.txt", "2 0.5 0.5 0.2 0.2\n");
  EXPECT_THAT(opening(), fails_with("train00.txt, line 1", "the class is 2"));

  write_coco(folder, "train", train);
  replace_in("coco/annotations/instances_train2017.json", "\"category_id\":3", "\"category_id\":4");
  use("coco");
  EXPECT_THAT(opening(), fails_with("entry 1", "category_id 4"));

  Example example = box_example(train[0]);
  example["image/object/bbox/xmax"] = std::vector{0.5F};
  folder.write("records/train.record", frame_record(serialize_example(example)));
  use("records");
  EXPECT_THAT(opening(), fails_with("bbox/xmax has 1 values for 2 boxes"));
}

TEST_F(BoxLayouts, AreNotFoundAmongClassFolders) {
  folder.write("cats/0.png", train[0].png);
  EXPECT_THAT(opening(), fails_with("there are no boxes", "Pascal VOC"));
}

}  // namespace
}  // namespace tic
