#include "io/downloads/locate.h"

#include "io/checkpoints/checkpoint.h"
#include "tests/io/downloads/made_archives.h"
#include "tests/support/matchers.h"
#include "tests/support/web_server.h"

namespace tic {
namespace {

class Url : public testing::Test {
 protected:
  void publish(const std::string& layout, const std::string& place) {
    for (const Member& file : members_of(layout, place)) server.put(file.name, file.contents);
  }

  // Twice, as the second time must need no server.
  void expect_checkpoint_at(const std::string& path) {
    locate_checkpoint(server.url(path)).prefix();
    const size_t requests = server.requests().size();
    const CheckpointReader reader(locate_checkpoint(server.url(path)).prefix());
    EXPECT_EQ(server.requests().size(), requests) << path;
    EXPECT_EQ(reader.types().size(), 8) << path;
    for (const auto& [name, type] : reader.types()) EXPECT_EQ(reader.read(name).type(), type);
  }

  TempFolder cache;
  ScopedVariable cache_home{"XDG_CACHE_HOME", cache.path()};
  WebServer server;
};

TEST_F(Url, MayNameAnArchiveUnderAnyName) {
  server.put("/get", tar_gz(members_of("checkpoint_v1")));
  expect_checkpoint_at("/get?id=a/b");
}

TEST_F(Url, MayNameAPrefixOrAnyFileOfV2) {
  for (const std::string suffix : {"", ".index", ".data-00001-of-00003"}) {
    const std::string place = "/at" + suffix + "/";
    publish("checkpoint_v2_sharded", place);
    expect_checkpoint_at(fmt::format("{}model.ckpt-7{}", place, suffix));
  }
}

TEST_F(Url, MayNameAFileOrAnyShardOfV1) {
  publish("checkpoint_v1", "/one/");
  publish("checkpoint_v1_sharded", "/three/");
  expect_checkpoint_at("/one/model.ckpt-7");
  expect_checkpoint_at("/three/model.ckpt-7-00001-of-00003");
}

TEST_F(Url, BringsWhatDescribesSafetensorsAndRemembersWhatIsAbsent) {
  server.put("/net/model.safetensors", read_file(test_data("formats/types.safetensors")));
  server.put("/net/config.json", "{}");
  for (int time = 0; time < 2; ++time) {
    const CheckpointLocation location = locate_checkpoint(server.url("/net/model.safetensors"));
    EXPECT_EQ(read_file(location.description("config.json").value()), "{}");
    EXPECT_FALSE(location.description("preprocessor_config.json").has_value());
    EXPECT_EQ(server.requests().size(), 3);
  }
}

TEST_F(Url, MayNameTheIndexOrAnyShardOfSafetensors) {
  for (const std::string name :
       {"model.safetensors.index.json", "model-00002-of-00002.safetensors"}) {
    const std::string place = "/at-" + name + "/";
    server.put(place + "model.safetensors.index.json", R"({"weight_map": {
        "f32": "model-00001-of-00002.safetensors", "f16": "model-00002-of-00002.safetensors"}})");
    for (const char* shard :
         {"model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"}) {
      server.put(place + shard, read_file(test_data("formats/types.safetensors")));
    }
    const fs::path prefix = locate_checkpoint(server.url(place + name)).prefix();
    EXPECT_EQ(prefix.filename(), "model.safetensors.index.json");
    EXPECT_EQ(CheckpointReader(prefix).read("f32").type(), floats({2, 3}));
  }
}

TEST_F(Url, IsNamedWithoutItsSecretsWhenNothingIsThere) {
  EXPECT_THAT([&] { locate_checkpoint(server.url("/net.tgz?key=secret")); },
              fails_with(server.url("/net.tgz: "), "404", "Check the address"));
}

TEST_F(Url, OfAWebPageIsNotCached) {
  server.put("/net.tgz", "<!DOCTYPE html><title>Log in to this network</title>");
  EXPECT_THAT([&] { locate_checkpoint(server.url("/net.tgz")); }, fails_with("a web page"));
  server.put("/net.tgz", tar_gz(members_of("checkpoint_v2")));
  expect_checkpoint_at("/net.tgz");
}

TEST_F(Url, MustNameAFileThatHttpCanFetch) {
  for (const char* path : {"", "/", "/models/", "/a/..", "?a/b"}) {
    EXPECT_THAT([&] { locate_checkpoint(server.url(path)); }, fails_with("names no file")) << path;
  }
  EXPECT_THAT([] { locate_checkpoint("gs://bucket/model.ckpt"); }, fails_with("gs://", "https://"));
}

}  // namespace
}  // namespace tic
