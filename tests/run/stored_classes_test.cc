// Release 0.1.0 had class folders in byte order, and made classes of some that are none.

#include "tests/run/photo_run.h"

namespace tic {
namespace {

using StoredClasses = PhotoRunTest;

TEST_F(StoredClasses, KeepTheirByteOrderThoughFoldersAreNowInNumericOrder) {
  // With a letter in front, the folders sort as that release sorted bare numbers.
  for (int id = 0; id <= 10; ++id) add_photos(fmt::format("photos/c{}", id), 70 + 11 * id, 3);
  succeed(first_run(10) + Words{"--train_dir=unbroken"});
  succeed(first_run(5));
  for (int id = 0; id <= 10; ++id) {
    fs::rename(folder / fmt::format("photos/c{}", id), folder / fmt::format("photos/{}", id));
  }
  const std::string names = "0:0\n1:1\n2:10\n3:2\n4:3\n5:4\n6:5\n7:6\n8:7\n9:8\n10:9\n";
  folder.write("run/labels.txt", names);
  folder.write("run/best/labels.txt", names);
  succeed(resume(10));
  EXPECT_EQ(read_file(folder / "run/labels.txt"), names);
  EXPECT_EQ(checkpoint_bytes("run"), checkpoint_bytes("unbroken"));
}

TEST_F(StoredClasses, LetARunGoOnWhereANewOneIsRefused) {
  add_two_classes("photos/train", 8);
  add_photos("photos/train/grey", 125, 1);
  add_photos("photos/train/images", 125, 1);
  add_two_classes("photos/val", 2);
  succeed(first_run(5));
  fs::rename(folder / "photos/train/grey", folder / "photos/val/grey");
  fs::create_directory(folder / "photos/test");
  fs::rename(folder / "photos/train/images", folder / "photos/test/images");
  EXPECT_THAT(run(first_run(5) + Words{"--train_dir=new"}).log, has_all("error", "\"grey\""));
  succeed(resume(10));
  EXPECT_EQ(eval("run").json["examples"], 4);
}

}  // namespace
}  // namespace tic
