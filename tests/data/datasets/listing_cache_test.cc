#include "data/datasets/listing_cache.h"

#include <chrono>
#include <fstream>
#include <functional>
#include <set>

#include "base/error.h"
#include "base/folders.h"
#include "io/records/tfrecord.h"
#include "tests/data/datasets/dataset_test.h"

namespace tic {
namespace {

using Paths = std::set<std::string>;

// Enough pictures to be cached, in folders that last changed an hour ago.
class CachedListing : public DatasetTest {
 protected:
  void SetUp() override {
    if (!tracks_changes_to(folder.path())) GTEST_SKIP() << "listings are not cached here";
    fs::remove_all(cache_folder() / "folder_listings");
    options.validation_fraction = 0;
    for (const char* inner : {"cat", "dog", "dog/puppies"}) {
      make_folders(folder / inner);
      for (int i = 0; i < 400; ++i) std::ofstream(folder / fmt::format("{}/{}.jpg", inner, i));
    }
    let_time_pass();
  }

  void let_time_pass() {
    const auto an_hour_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.is_directory()) fs::last_write_time(entry, an_hour_ago);
    }
  }

  Paths listed() {
    const auto dataset = open();
    Paths paths;
    for (int64_t i = 0; i < dataset->size(); ++i) paths.insert(dataset->location(i));
    return paths;
  }

  Paths on_disk() const {
    Paths paths;
    for (const auto& entry : fs::recursive_directory_iterator(
             folder.path(), fs::directory_options::follow_directory_symlink)) {
      if (entry.is_regular_file()) paths.insert(entry.path());
    }
    return paths;
  }

  static fs::path cache_file() {
    return fs::directory_iterator(cache_folder() / "folder_listings")->path();
  }
};

TEST_F(CachedListing, SparesReadingAFolderThatIsUnchanged) {
  EXPECT_EQ(listed(), on_disk());
  EXPECT_EQ(listed(), on_disk());

  // Only the cache can know of this name.
  std::string forged;
  const InputFile file(cache_file());
  for (Record record; record.end < file.size();) {
    record = read_record(file, record.end);
    const size_t name = record.data.find("399.jpg");
    if (name != std::string::npos) record.data.replace(name, 3, "new");
    forged += frame_record(record.data);
  }
  write_file(cache_file(), forged);
  EXPECT_TRUE(listed().contains(folder / "cat/new.jpg"));
}

TEST_F(CachedListing, NoticesEveryChangeAtOnceAndLater) {
  const std::function<void()> changes[] = {
      [&] { folder.write("cat/added.jpg", ""); },
      [&] { fs::remove(folder / "dog/puppies/7.jpg"); },
      [&] { fs::rename(folder / "cat/1.jpg", folder / "cat/one.jpg"); },
      [&] { fs::rename(folder / "cat/2.jpg", folder / "dog/puppies/two.jpg"); },
      [&] { folder.write("cat/kittens/1.jpg", ""); },
      [&] { folder.write("bird/1.jpg", ""); },
      [&] { fs::rename(folder / "dog/puppies", folder / "dog/pups"); },
      [&] { fs::remove_all(folder / "bird"); }};
  listed();
  for (const auto& change : changes) {
    change();
    EXPECT_EQ(listed(), on_disk());
    let_time_pass();
    EXPECT_EQ(listed(), on_disk());
  }
}

TEST_F(CachedListing, NoticesALinkThatComesToLeadToAFolder) {
  const TempFolder elsewhere;
  fs::create_directory_symlink(elsewhere / "disk", folder / "cat/more");
  for (int i = 0; i < 400; ++i) std::ofstream(folder / fmt::format("dog/{}.png", i));
  let_time_pass();
  listed();
  ASSERT_TRUE(is_file(cache_file()));
  elsewhere.write("disk/1.jpg", "");
  EXPECT_EQ(listed(), on_disk());
}

TEST_F(CachedListing, IsRebuiltIfDamagedOrCutShort) {
  listed();
  const std::string whole = read_file(cache_file());
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, whole.substr(0, whole.size() / 2), std::string()}) {
    write_file(cache_file(), damaged);
    EXPECT_EQ(listed(), on_disk());
    EXPECT_TRUE(read_file(cache_file()) == whole);
  }
}

TEST_F(CachedListing, IsSkippedIfItCannotBeWritten) {
  make_folders(cache_folder());
  write_file(cache_folder() / "folder_listings", "in the way");
  EXPECT_EQ(listed(), on_disk());
}

}  // namespace
}  // namespace tic
