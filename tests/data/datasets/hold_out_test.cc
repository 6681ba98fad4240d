#include "data/datasets/hold_out.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <map>
#include <set>

#include "data/datasets/stored_split.h"
#include "tests/support/property.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

class Labelled final : public Dataset {
 public:
  Labelled(std::vector<int64_t> labels, double fraction)
      : labels_(std::move(labels)), info_{.hold_out_fraction = fraction} {}

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return std::ssize(labels_); }
  EncodedExample read(int64_t index) const override {
    return {.targets = {label_target(labels_[index])}};
  }
  std::string location(int64_t index) const override { return std::to_string(index); }

 private:
  std::vector<int64_t> labels_;
  DatasetInfo info_;
};

TEST(HoldOut, TakesItsShareOfEveryClassAndKeepsIdenticalExamplesTogether) {
  expect_property([](const std::vector<uint8_t>& contents) {
    const double fraction = *rc::gen::inRange(1, 100) / 100.0;
    std::vector<int64_t> labels;
    Fingerprints fingerprints;
    std::map<int64_t, std::set<int>> distinct;
    for (const int picture : contents) {
      labels.push_back(picture % 7);
      fingerprints.push_back({.contents = picture + 1U});
      distinct[picture % 7].insert(picture);
    }
    const HoldOutSplit division = hold_out(Labelled(labels, fraction), fingerprints);
    RC_ASSERT(division.training.size() + division.validation.size() == contents.size());

    std::map<int64_t, std::set<int>> held_out;
    for (const int64_t index : division.validation) held_out[labels[index]].insert(contents[index]);
    for (const int64_t index : division.training) {
      RC_ASSERT(!held_out[labels[index]].contains(contents[index]));
    }
    for (const auto& [label, pictures] : distinct) {
      const auto count = static_cast<double>(held_out[label].size());
      RC_ASSERT(count < pictures.size());
      RC_ASSERT(count >= (pictures.size() > 1 ? 1 : 0));
      RC_ASSERT(std::abs(count - fraction * pictures.size()) < 1);
    }
  });
}

// Worked out from the definitions of FNV-1a and SplitMix64. If this changes, the pictures that runs
// of format version 1 have trained on move into their validation splits.
TEST(HoldOut, ByPathIsThatOfVersion1) {
  const TempFolder folder;
  for (const char* pet : {"cat", "dog"}) {
    for (int k = 0; k < 20; ++k) folder.write(fmt::format("{}/{}.jpg", pet, k), "");
  }
  const auto train = open_stored_split({.directory = folder.path(), .split = "train"});
  std::vector<std::string_view> files;
  for (const int64_t index : hold_out_by_path(*train).validation)
    files.push_back(train->file(index));
  EXPECT_THAT(files, testing::ElementsAre("cat/4.jpg", "dog/12.jpg", "dog/17.jpg", "dog/5.jpg"));
}

// xxHash's own figure for XXH3. Runs store these hashes.
TEST(Fingerprint, IsXxh3) { EXPECT_EQ(hash_of_contents(""), 0x2D06800538D394C2U); }

TEST(Fingerprint, IsCachedUntilItsFileChanges) {
  const TempFolder folder;
  setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), /*replace=*/1);
  for (int k = 0; k < 1000; ++k)
    folder.write(fmt::format("set/{}/{}.jpg", k % 2, k), std::to_string(k));
  sleep(3);  // Files that have only just changed are never cached.
  const DatasetOptions options{.directory = folder / "set", .split = "train"};
  const auto train = open_stored_split(options);
  fingerprints_of(*train, options);
  ASSERT_FALSE(fs::is_empty(cache_folder() / "fingerprints"));

  // With the same size and the same modification time.
  const fs::path first = train->location(0);
  const auto modified = fs::last_write_time(first);
  write_file(first, "x");
  fs::last_write_time(first, modified);
  const Fingerprints fingerprints = fingerprints_of(*train, options);
  for (int64_t index = 0; index < train->size(); ++index) {
    EXPECT_EQ(fingerprints[index].contents, hash_of_contents(read_file(train->location(index))));
  }
}

}  // namespace
}  // namespace tic
