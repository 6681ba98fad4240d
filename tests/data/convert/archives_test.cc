#include "data/datasets/open_dataset.h"
#include "tests/data/convert/conversions.h"
#include "tests/data/datasets/stored_tags.h"
#include "tests/io/downloads/made_archives.h"

namespace tic {
namespace {

using FromAnArchive = ConversionTest;

TEST_F(FromAnArchive, ClassFoldersWithAnnotationsAreNoWebDataset) {
  folder.write("pets.tar", tar({{"cat/1.jpg", flat_jpeg(0)},
                                {"cat/1.json", R"({"label":5})"},
                                {"dog/1.jpg", flat_jpeg(10)}}));
  succeed(convert({"--source=pets.tar", "--validation_fraction=0"}));
  EXPECT_THAT(names_read_from(*open_dataset({.directory = folder / "out", .split = "train"})),
              testing::UnorderedElementsAre("cat", "dog"));
}

}  // namespace
}  // namespace tic
