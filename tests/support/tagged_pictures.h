#pragma once

#include <string>
#include <vector>

#include "base/random.h"
#include "base/text.h"
#include "io/pictures/encode_picture.h"
#include "tests/support/program.h"

namespace tic {

inline const Words kCornerTags = {"ne", "nw", "se"};

// Writes tagged/list.csv, whose picture k is bright in the corners that the bits of k choose, and
// tags.yaml, a tiny model with these heads. The column `size` is k's fourth bit, which the last
// corner shows. Returns the flags of a run on them.
inline Words write_tagged_pictures(const TempFolder& folder, int steps,
                                   const std::string& heads = "{name: Tags, label: tags}") {
  constexpr int kSide = 8;
  constexpr int kBitOfCorner[2][2] = {{1, 0}, {3, 2}};
  Random random(1);
  std::string list = "file,tags,size\n";
  for (int k = 0; k < 96; ++k) {
    std::vector<uint8_t> levels(kSide * kSide);
    for (int pixel = 0; pixel < kSide * kSide; ++pixel) {
      const int bit = kBitOfCorner[pixel / kSide / 4][pixel % kSide / 4];
      levels[pixel] = ((k >> bit & 1) != 0 ? 170 : 30) + random.below(50);
    }
    folder.write(fmt::format("tagged/{}.png", k), encode_png(levels, {kSide, kSide}, 1));
    Words tags;
    for (int bit = 0; bit < 3; ++bit) {
      if ((k >> bit & 1) != 0) tags.push_back(kCornerTags[bit]);
    }
    list += fmt::format("{}.png,{},{}\n", k, join(tags, "|"), (k & 8) != 0 ? "big" : "small");
  }
  folder.write("tagged/list.csv", list);
  folder.write("tags.yaml",
               "{name: Tiny, image_size: 8, preprocessing: lenet, trunk: {layers: [dense: {depth: "
               "16, batch_norm: false}]}, heads: [" +
                   heads + "]}");
  return {"--model_file=tags.yaml",
          "--dataset_dir=tagged/list.csv",
          "--train_dir=run",
          "--batch_size=8",
          "--num_threads=1",
          "--optimizer=adam",
          "--opt_epsilon=1e-8",
          "--learning_rate_decay_type=fixed",
          "--validation_fraction=0.25",
          "--eval_every_n_steps=20",
          fmt::format("--max_number_of_steps={}", steps)};
}

}  // namespace tic
