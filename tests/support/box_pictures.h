#pragma once

#include <string>
#include <vector>

#include "base/random.h"
#include "io/pictures/encode_picture.h"
#include "io/records/example.h"
#include "io/records/tfrecord.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"

// Pictures of red and blue rectangles, and their boxes in each layout.
namespace tic {

inline const Words kColours = {"blue", "red"};
constexpr std::string_view kColourMap = "item { id: 1 name: 'blue' } item { id: 2 name: 'red' }";

struct Rectangle {
  int colour;
  int top;
  int left;
  int bottom;
  int right;
};

struct BoxPicture {
  static constexpr int kHeight = 48;
  static constexpr int kWidth = 80;

  std::string name;
  std::vector<Rectangle> rectangles;
  std::string png;
};
using BoxPictures = std::vector<BoxPicture>;

// Each half of a picture may have a rectangle. The second of every eight has none.
inline BoxPictures box_pictures(const std::string& split, int count) {
  constexpr int kWidth = BoxPicture::kWidth;
  Random random(stable_hash(split));
  const auto below = [&](int limit) { return static_cast<int>(random.below(limit)); };
  BoxPictures pictures(count);
  for (int k = 0; k < count; ++k) {
    std::vector<uint8_t> levels(BoxPicture::kHeight * kWidth * 3);
    for (uint8_t& level : levels) level = 60 + below(30);
    for (int half = 0; half < 2; ++half) {
      if (k % 8 == 1 || k % 4 == 2 + half) continue;
      const int side = half * kWidth / 2;
      const Rectangle box{k == 0 ? half : below(2), below(12), side + below(10), 36 + below(13),
                          side + 31 + below(10)};
      for (int y = box.top; y < box.bottom; ++y) {
        for (int x = box.left; x < box.right; ++x) {
          levels[(y * kWidth + x) * 3 + (box.colour == 0 ? 2 : 0)] = 230;
        }
      }
      pictures[k].rectangles.push_back(box);
    }
    pictures[k].name = fmt::format("{}{:02}", split, k);
    pictures[k].png = encode_png(levels, {BoxPicture::kHeight, kWidth}, 3);
  }
  return pictures;
}

inline std::string voc_xml(const BoxPicture& picture) {
  std::string xml = fmt::format(
      "<annotation>\n<filename>{}.png</filename>\n<size><width>{}</width><height>{}</height></"
      "size>\n",
      picture.name, BoxPicture::kWidth, BoxPicture::kHeight);
  for (const auto& [colour, top, left, bottom, right] : picture.rectangles) {
    xml += fmt::format(
        "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax>"
        "<ymax>{}</ymax></bndbox></object>\n",
        kColours[colour], left, top, right, bottom);
  }
  return xml + "</annotation>\n";
}

inline Example box_example(const BoxPicture& picture) {
  std::vector<float> sides[4];
  Words texts;
  std::vector<int64_t> ids;
  for (const auto& [colour, top, left, bottom, right] : picture.rectangles) {
    sides[0].push_back(static_cast<float>(top) / BoxPicture::kHeight);
    sides[1].push_back(static_cast<float>(left) / BoxPicture::kWidth);
    sides[2].push_back(static_cast<float>(bottom) / BoxPicture::kHeight);
    sides[3].push_back(static_cast<float>(right) / BoxPicture::kWidth);
    texts.push_back(kColours[colour]);
    ids.push_back(colour + 1);
  }
  return {{"image/encoded", Words{picture.png}}, {"image/filename", Words{picture.name + ".png"}},
          {"image/object/bbox/ymin", sides[0]},  {"image/object/bbox/xmin", sides[1]},
          {"image/object/bbox/ymax", sides[2]},  {"image/object/bbox/xmax", sides[3]},
          {"image/object/class/text", texts},    {"image/object/class/label", ids}};
}

// Each of these writes one split, under the folder of its layout's name.
inline void write_voc(const TempFolder& folder, const std::string& split, const BoxPictures& all) {
  std::string list;
  for (const BoxPicture& picture : all) {
    folder.write("voc/JPEGImages/" + picture.name + ".png", picture.png);
    folder.write("voc/Annotations/" + picture.name + ".xml", voc_xml(picture));
    list += picture.name + "\n";
  }
  folder.write("voc/ImageSets/Main/" + split + ".txt", list);
}

inline void write_coco(const TempFolder& folder, const std::string& split, const BoxPictures& all) {
  Json coco = {{"categories", {{{"id", 7}, {"name", "red"}}, {{"id", 3}, {"name", "blue"}}}}};
  for (int id = 100; const BoxPicture& picture : all) {
    folder.write(fmt::format("coco/{}2017/{}.png", split, picture.name), picture.png);
    coco["images"].push_back({{"id", ++id},
                              {"file_name", picture.name + ".png"},
                              {"height", BoxPicture::kHeight},
                              {"width", BoxPicture::kWidth}});
    for (const auto& [colour, top, left, bottom, right] : picture.rectangles) {
      coco["annotations"].push_back({{"image_id", id},
                                     {"category_id", colour == 0 ? 3 : 7},
                                     {"bbox", {left, top, right - left, bottom - top}}});
    }
  }
  folder.write(fmt::format("coco/annotations/instances_{}2017.json", split), coco.dump());
}

inline void write_yolo(const TempFolder& folder, const std::string& split, const BoxPictures& all) {
  constexpr double kHeight = BoxPicture::kHeight;
  constexpr double kWidth = BoxPicture::kWidth;
  for (const BoxPicture& picture : all) {
    folder.write(fmt::format("yolo/images/{}/{}.png", split, picture.name), picture.png);
    std::string rows;
    for (const auto& [colour, top, left, bottom, right] : picture.rectangles) {
      rows += fmt::format("{} {} {} {} {}\n", colour, (left + right) / 2.0 / kWidth,
                          (top + bottom) / 2.0 / kHeight, (right - left) / kWidth,
                          (bottom - top) / kHeight);
    }
    if (!rows.empty())
      folder.write(fmt::format("yolo/labels/{}/{}.txt", split, picture.name), rows);
  }
  folder.write("yolo/data.yaml", "names: [blue, red]\n");
}

inline void write_box_records(const TempFolder& folder, const std::string& split,
                              const BoxPictures& all) {
  std::string records;
  for (const BoxPicture& picture : all) {
    records += frame_record(serialize_example(box_example(picture)));
  }
  folder.write("records/" + split + ".record", records);
  folder.write("records/label_map.pbtxt", kColourMap);
}

// Writes voc/, with so many pictures to train on and 12 to test on. Returns the flags of a tiny
// detector's run on them.
inline Words write_detection_run(const TempFolder& folder, int steps, int pictures = 16) {
  write_voc(folder, "train", box_pictures("train", pictures));
  write_voc(folder, "test", box_pictures("test", 12));
  return {"--pipeline_config_path=" + test_data("detection/configs/tiny.config").string(),
          "--dataset_dir=voc",
          "--train_dir=run",
          "--clone_on_cpu",
          "--precision=fp32",
          "--num_threads=1",
          "--log_every_n_steps=1",
          fmt::format("--max_number_of_steps={}", steps)};
}

// The tiny detector's config, with one change.
inline std::string tiny_config_with(std::string_view old, std::string_view with) {
  return replaced(read_file(test_data("detection/configs/tiny.config")), old, with);
}

}  // namespace tic
