#include "io/downloads/locate.h"
#include "tests/io/downloads/made_archives.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

TEST(WithoutLibraries, AUrlAndAnArchiveNameTheBuildOption) {
  const TempFolder folder;
  const fs::path archive = folder.write("net.tar.gz", tar_gz(members_of("checkpoint_v1")));
  EXPECT_THAT([&] { locate_checkpoint(archive); }, fails_with("TIC_WITH_DOWNLOADS", "Unpack it"));
  EXPECT_THAT([] { locate_checkpoint("https://host.invalid/net.tar.gz"); },
              fails_with("TIC_WITH_DOWNLOADS", "Fetch the files yourself"));
}

}  // namespace
}  // namespace tic
