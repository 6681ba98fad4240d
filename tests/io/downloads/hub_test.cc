#include "io/downloads/hub.h"

#include "tests/io/downloads/made_hub.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Hub : public testing::Test, protected MadeHub {
 protected:
  Hub() { server.put("/acme/net/resolve/main/model.safetensors", "served"); }

  // As huggingface_hub lays it out.
  void put_in_their_cache(const std::string& cache, const std::string& contents) const {
    const std::string model = cache + "/models--acme--net/";
    home.write(model + "refs/main", "c0ffee");
    home.write(model + "blobs/1234", contents);
    make_folders(home / (model + "snapshots/c0ffee"));
    fs::create_symlink("../../blobs/1234", home / (model + "snapshots/c0ffee/model.safetensors"));
  }

  static std::string weights_of(const std::string& address = "hf://acme/net") {
    return read_file(HubModel(address).weights());
  }
};

TEST_F(Hub, NeedsNoServerOnceCached) {
  for (int time = 0; time < 2; ++time) {
    EXPECT_FALSE(HubModel("hf://acme/net").find("config.json").has_value());
    EXPECT_EQ(weights_of(), "served");
    EXPECT_EQ(server.requests().size(), 2);
  }
}

TEST_F(Hub, KeepsRevisionsApart) {
  server.put("/acme/net/resolve/v1.0/model.safetensors", "older");
  EXPECT_EQ(weights_of(), "served");
  EXPECT_EQ(weights_of("hf://acme/net@v1.0"), "older");
}

TEST_F(Hub, UsesHuggingFacesOwnCacheWhereverItIs) {
  put_in_their_cache("huggingface/hub", "by default");
  put_in_their_cache("elsewhere/hub", "by HF_HOME");
  put_in_their_cache("models", "by HF_HUB_CACHE");
  EXPECT_EQ(weights_of(), "by default");
  EXPECT_EQ(weights_of("hf://acme/net@c0ffee"), "by default");
  const ScopedVariable their_home("HF_HOME", home / "elsewhere");
  EXPECT_EQ(weights_of(), "by HF_HOME");
  const ScopedVariable their_cache("HF_HUB_CACHE", home / "models");
  EXPECT_EQ(weights_of(), "by HF_HUB_CACHE");
  EXPECT_THAT(server.requests(), IsEmpty());
}

TEST_F(Hub, AsksNothingWhenToldToStayOffline) {
  const ScopedVariable offline("HF_HUB_OFFLINE", "True");
  EXPECT_THAT([] { weights_of(); }, fails_with("hf://acme/net is not cached", "HF_HUB_OFFLINE"));
  EXPECT_THAT(server.requests(), IsEmpty());
}

TEST_F(Hub, SendsTheToken) {
  const ScopedVariable token("HF_TOKEN", "made-up-token\n");
  weights_of();
  EXPECT_THAT(server.requests(), ElementsAre(HasSubstr("Bearer made-up-token\r\n")));
}

TEST_F(Hub, SendsTheTokenThatLoggingInLeft) {
  home.write("huggingface/token", "made-up-token\n");
  weights_of();
  EXPECT_THAT(server.requests(), ElementsAre(HasSubstr("Bearer made-up-token\r\n")));
}

TEST_F(Hub, DoesNotCacheALoginPage) {
  server.put("/acme/net/resolve/main/model.safetensors", "<!DOCTYPE html><html>Log in</html>");
  EXPECT_THAT([] { weights_of(); }, fails_with("it is a web page", "proxy"));
  server.put("/acme/net/resolve/main/model.safetensors", "served");
  EXPECT_EQ(weights_of(), "served");
}

TEST_F(Hub, SaysWhatToDoWhenRefused) {
  server.plan({{.status = 401}});
  EXPECT_THAT([] { weights_of(); }, fails_with("401", "HF_TOKEN"));
  EXPECT_THAT([] { weights_of("hf://acme/other"); }, fails_with("has no model.safetensors"));
}

TEST_F(Hub, RefusesWhatIsNoModelsName) {
  for (const char* address :
       {"hf://", "hf://net", "hf://a/b/c", "hf://../b", "hf://a/b@", "hf://a/b@.."}) {
    EXPECT_THAT([&] { weights_of(address); }, fails_with("hf://owner/name")) << address;
  }
}

}  // namespace
}  // namespace tic
