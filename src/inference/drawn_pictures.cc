#include "inference/drawn_pictures.h"

#include "base/log.h"
#include "base/output_files.h"
#include "base/process/activity.h"
#include "data/image/decode.h"
#include "io/pictures/encode_picture.h"

namespace tic {

DrawnPictures::DrawnPictures(fs::path folder) : folder_(std::move(folder)) {
  make_folders(folder_);
}

void DrawnPictures::add(const Dataset& pictures, int64_t index, std::span<const Marking> markings) {
  const Activity activity("drawing picture", index);
  const std::string stem = fs::path(pictures.location(index)).stem();
  std::string name = stem;
  // Counting on from the index, as a thousand folders may each have a 1.jpg.
  for (int64_t number = index + 1; !names_.insert(name).second; ++number) {
    name = fmt::format("{}-{}", stem, number);
  }
  const fs::path file = folder_ / (name + ".png");
  if (name != stem) log_info("{} is drawn as {}", pictures.location(index), file.string());
  require_replaceable(file, is_signed_png, "Choose another --draw_dir");

  Image image = decode_image(pictures.read(index), /*channels=*/3);
  draw_markings(markings, image);
  write_file(file, signed_png(encode_png(image.levels, image.size, image.channels)));
}

}  // namespace tic
