// Pipeline configs, label maps, and the annotations of Pascal VOC, COCO and YOLO.

#include "base/error.h"
#include "data/datasets/stored_split.h"
#include "io/detection/label_map.h"
#include "models/ssd/ssd_model.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/targets.h"

namespace tic::fuzz {
namespace {

enum class Kind { kConfig, kLabelMap, kVoc, kCoco, kYolo, kCount };

void read_annotation(const std::string& layout, const std::string& name, std::string_view input) {
  static const std::string picture = read_file(test_data("preprocessing/rgb.png"));
  scratch().write(layout + "/train/a.png", picture);
  scratch().write(layout + "/train/" + name, input);
  const auto dataset =
      open_stored_split({.directory = scratch() / layout, .split = "train", .reads_boxes = true});
  for (const int64_t index : all_indices(*dataset)) {
    for (const LabelledBox& object : dataset->boxes(index)) {
      const Box box = object.box;
      ensure(box.ymin >= 0 && box.xmin >= 0 && box.ymax <= 1 && box.xmax <= 1 && !box.is_empty(),
             "a box is inside its picture");
      ensure(object.label >= 0 && object.label < dataset->info().num_classes(),
             "a box has one of the classes");
    }
  }
}

void read(std::string_view input) {
  const Kind kind = take_kind<Kind>(input);
  if (kind == Kind::kConfig) parse_ssd_model(std::string(input), "a.config");
  if (kind == Kind::kLabelMap) read_label_map(scratch().write("map.pbtxt", input));
  if (kind == Kind::kVoc) read_annotation("voc", "a.xml", input);
  if (kind == Kind::kCoco) read_annotation("coco", "instances.json", input);
  if (kind == Kind::kYolo) read_annotation("yolo", "a.txt", input);
}

Inputs seeds() {
  return {
      input_of(Kind::kConfig, {read_file(test_data("detection/configs/tiny.config"))}),
      input_of(Kind::kLabelMap, {"item { id: 2 name: '/m/1' display_name: \"cat\" }  # A pet."}),
      input_of(Kind::kVoc,
               {"<annotation><size><width>90</width><height>60</height></size><object><name>a"
                "</name><difficult>1</difficult><bndbox><xmin>1</xmin><ymin>2.5</ymin><xmax>30"
                "</xmax><ymax>61</ymax></bndbox></object></annotation>"}),
      input_of(Kind::kCoco,
               {R"({"images": [{"id": 1, "file_name": "a.png", "height": 60, "width": 90}],
                    "categories": [{"id": 3, "name": "a"}],
                    "annotations": [{"image_id": 1, "category_id": 3, "bbox": [1, 2, 30, 40],
                                     "iscrowd": 1, "area": 7}]})"}),
      input_of(Kind::kYolo, {"0 0.5 0.5 0.2 0.4\n2 0.1 0.1 0.5 0.2 0.3 0.9\n"})};
}

}  // namespace

const Target kBoxFiles{"box_files", read, seeds};

}  // namespace tic::fuzz
