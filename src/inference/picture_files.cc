#include "inference/picture_files.h"

#include <utility>

#include "data/datasets/pictures.h"
#include "data/datasets/shared_dataset.h"

namespace tic {
namespace {

class PictureFiles final : public Dataset {
 public:
  PictureFiles(std::vector<std::string> files, bool exif_rotation)
      : files_(std::move(files)), exif_rotation_(exif_rotation) {}

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return std::ssize(files_); }
  std::string location(int64_t index) const override { return files_[index]; }

  EncodedExample read(int64_t index) const override {
    try {
      return {.bytes = read_picture_file(files_[index]), .exif_rotation = exif_rotation_};
    } catch (const Error& error) {
      throw BadExample(error.what());
    }
  }

 private:
  DatasetInfo info_{.num_classes = 1};
  std::vector<std::string> files_;
  bool exif_rotation_;
};

}  // namespace

std::unique_ptr<Dataset> open_picture_files(std::vector<std::string> files, bool exif_rotation) {
  return shareable(std::make_unique<PictureFiles>(std::move(files), exif_rotation));
}

}  // namespace tic
