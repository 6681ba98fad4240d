#include "io/downloads/hub.h"

#include <functional>

#include "io/downloads/cache.h"
#include "tests/io/downloads/made_hub.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class Hub : public testing::Test, protected MadeHub {
 protected:
  Hub() { push(first, {{"model.safetensors", "served"}}); }

  // As huggingface_hub lays it out.
  void put_in_their_cache(const std::string& cache, const std::string& contents,
                          const std::string& ref = "main") const {
    const std::string model = cache + "/models--acme--net/";
    const std::string snapshot = model + "snapshots/" + first;
    home.write(model + "refs/" + ref, first);
    home.write(model + "blobs/1234", contents);
    make_folders(home / snapshot);
    fs::create_symlink("../../blobs/1234", home / snapshot / "model.safetensors");
  }

  static std::string weights_of(const std::string& address = "hf://acme/net") {
    return read_file(HubModel(address).weights());
  }

  static std::string offline_weights_of(const std::string& address = "hf://acme/net") {
    const ScopedVariable offline("HF_HUB_OFFLINE", "True");
    return weights_of(address);
  }

  std::vector<std::string> requests_of(const std::function<void()>& job) const {
    const size_t before = server.requests().size();
    job();
    const std::vector<std::string> all = server.requests();
    return {all.begin() + before, all.end()};
  }

  void expect_token(bool is_sent) const {
    const std::vector<std::string> requests = requests_of([] { weights_of(); });
    ASSERT_THAT(requests, Not(IsEmpty()));
    for (const std::string& request : requests) {
      EXPECT_EQ(request.find("Bearer made-up-token\r\n") != std::string::npos, is_sent) << request;
    }
  }

  const std::string first = made_commit('1');
  const std::string second = made_commit('2');
  const std::string index = R"({"weight_map": {"a": "one.safetensors", "b": "two.safetensors"}})";
};

TEST_F(Hub, AsksOnlyForTheCommitOnceCached) {
  const auto job = [&] {
    const HubModel model("hf://acme/net");
    EXPECT_FALSE(model.find("config.json").has_value());
    EXPECT_EQ(read_file(model.weights()), "served");
    EXPECT_EQ(model.pinned_address(), "hf://acme/net@" + first);
  };
  job();
  EXPECT_THAT(requests_of(job), ElementsAre(StartsWith("HEAD /acme/net/resolve/main/")));
}

TEST_F(Hub, FollowsABranchButNotACommit) {
  EXPECT_EQ(weights_of(), "served");
  push(second, {{"model.safetensors", "newer"}});
  EXPECT_EQ(offline_weights_of(), "served");
  EXPECT_EQ(weights_of(), "newer");
  EXPECT_EQ(offline_weights_of(), "newer");
  EXPECT_THAT(requests_of([&] { EXPECT_EQ(weights_of("hf://acme/net@" + first), "served"); }),
              IsEmpty());
}

TEST_F(Hub, TakesAllFilesFromOneCommitDespiteAPush) {
  const HubModel model("hf://acme/net");
  push(second, {{"model.safetensors", "newer"}, {"config.json", "{}"}});
  EXPECT_FALSE(model.find("config.json").has_value());
  EXPECT_EQ(read_file(model.weights()), "served");
}

TEST_F(Hub, ReadsTheCommitOffTheRedirectToItsStore) {
  WebServer store;
  store.put("/blob", "stored");
  server.redirect("/acme/old-name/resolve/main/model.safetensors",
                  "/acme/net/resolve/main/model.safetensors");
  for (const std::string& place : {std::string("net/resolve/main"), "old-name/resolve/" + second}) {
    server.redirect("/acme/" + place + "/model.safetensors", store.url("/blob"),
                    "X-Repo-Commit: " + second + "\r\n");
  }
  const HubModel model("hf://acme/old-name");
  EXPECT_EQ(model.pinned_address(), "hf://acme/old-name@" + second);
  EXPECT_THAT(store.requests(), IsEmpty());
  EXPECT_EQ(read_file(model.weights()), "stored");
}

TEST_F(Hub, AnswersFromTheCacheAtOnceWhenTheCheckFails) {
  weights_of();
  push(second, {{"model.safetensors", "newer"}});
  for (const Mishap& mishap : {Mishap{.status = 503}, Mishap{.status = 401},
                               Mishap{.status = 200, .headers = "Content-Type: text/html\r\n"},
                               Mishap{.status = 429, .headers = "Retry-After: 86400\r\n"}}) {
    server.plan({mishap});
    const auto job = [&] {
      const HubModel model("hf://acme/net");
      EXPECT_EQ(read_file(model.weights()), "served");
      EXPECT_EQ(model.pinned_address(), "hf://acme/net@" + first);
    };
    EXPECT_EQ(requests_of(job).size(), 1) << mishap.status;
  }
  std::optional<WebServer> gone(std::in_place);
  const ScopedVariable unreachable("HF_ENDPOINT", gone->url());
  gone.reset();
  EXPECT_EQ(weights_of(), "served");
}

TEST_F(Hub, KeepsTheOlderCommitForOfflineUseUntilTheNewerIsWhole) {
  weights_of();
  push(second, {{"model.safetensors", "newer"}, {"config.json", "{}"}});
  const HubModel interrupted("hf://acme/net");
  server.plan({{}, {}, {}, {.status = 403}});
  EXPECT_THAT([&] { interrupted.weights(); }, fails_with("model.safetensors", "403"));
  EXPECT_EQ(offline_weights_of(), "served");

  weights_of();
  const ScopedVariable offline("HF_HUB_OFFLINE", "1");
  EXPECT_TRUE(HubModel("hf://acme/net").find("config.json").has_value());
}

TEST_F(Hub, WaitsOutItsRateLimitEvenWithACache) {
  weights_of();
  push(second, {{"model.safetensors", "newer"}});
  server.plan({{.status = 429, .headers = "RateLimit: \"resolvers\";r=0;t=0\r\n"}});
  EXPECT_EQ(weights_of(), "newer");
}

TEST_F(Hub, OpensWhatEarlierReleasesCachedByBranchWhenOffline) {
  const fs::path folder = cache_entry("downloads", "acme/net@main");
  make_folders(folder);
  write_file(folder / "model.safetensors", "older");
  EXPECT_EQ(offline_weights_of(), "older");
  EXPECT_EQ(weights_of(), "served");
  EXPECT_EQ(offline_weights_of(), "served");
}

TEST_F(Hub, TakesTagsPullRequestsAndBranchesWithSlashes) {
  push(second, {{"model.safetensors", "proposed"}}, "refs%2Fpr%2F1");
  push(made_commit('3'), {{"model.safetensors", "tagged"}}, "v1.0%2Bfix");
  EXPECT_EQ(weights_of("hf://acme/net@refs/pr/1"), "proposed");
  EXPECT_EQ(offline_weights_of("hf://acme/net@refs%2Fpr%2F1"), "proposed");
  EXPECT_EQ(weights_of("hf://acme/net@v1.0+fix"), "tagged");
  EXPECT_EQ(weights_of(), "served");
}

TEST_F(Hub, BringsEveryShard) {
  push(second, {{"model.safetensors.index.json", index}, {"one.safetensors", "1"}}, "shards");
  EXPECT_THAT([] { weights_of("hf://acme/net@shards"); },
              fails_with("lacks the shard two.safetensors"));
  EXPECT_THAT([] { offline_weights_of("hf://acme/net@shards"); }, fails_with("is not cached"));
  push(second, {{"two.safetensors", "2"}}, "shards");
  const fs::path file = HubModel("hf://acme/net@shards").weights();
  EXPECT_EQ(read_file(file.parent_path() / "two.safetensors"), "2");
  EXPECT_EQ(offline_weights_of("hf://acme/net@shards"), index);
}

TEST_F(Hub, SeesAnyChangedFileOnAMirrorThatNamesNoCommits) {
  const auto publish = [&](const std::string& name, const std::string& contents) {
    server.put("/acme/net/resolve/main/" + name, contents);
    const HubModel model("hf://acme/net");
    EXPECT_EQ(model.pinned_address(), "");
    EXPECT_EQ(read_file(model.weights().parent_path() / name), contents);
  };
  publish("model.safetensors", "older");
  publish("model.safetensors", "newer");
  publish("config.json", "{}");
  EXPECT_THAT(requests_of([] { weights_of(); }), Each(StartsWith("HEAD")));
  EXPECT_EQ(offline_weights_of(), "newer");

  server.remove("/acme/net/resolve/main/model.safetensors");
  server.put("/acme/net/resolve/main/model.safetensors.index.json", index);
  server.put("/acme/net/resolve/main/one.safetensors", "1");
  publish("two.safetensors", "2");
  publish("two.safetensors", "retrained");
}

TEST_F(Hub, UsesHuggingFacesOwnCacheWhereverItIs) {
  put_in_their_cache("huggingface/hub", "by default");
  put_in_their_cache("elsewhere/hub", "by HF_HOME");
  put_in_their_cache("models", "by HF_HUB_CACHE", "refs/pr/7");
  EXPECT_EQ(weights_of(), "by default");
  EXPECT_EQ(weights_of("hf://acme/net@" + first), "by default");
  const ScopedVariable their_home("HF_HOME", "${XDG_CACHE_HOME}/elsewhere");
  EXPECT_EQ(weights_of(), "by HF_HOME");
  const ScopedVariable their_cache("HF_HUB_CACHE", "$XDG_CACHE_HOME/models");
  EXPECT_EQ(offline_weights_of("hf://acme/net@refs/pr/7"), "by HF_HUB_CACHE");
  EXPECT_THAT(server.requests(), Each(StartsWith("HEAD")));
}

TEST_F(Hub, PrefersANewerCommitToThatInTheirCache) {
  put_in_their_cache("huggingface/hub", "theirs");
  push(second, {{"model.safetensors", "newer"}});
  EXPECT_EQ(weights_of(), "newer");
  EXPECT_EQ(offline_weights_of(), "newer");
}

TEST_F(Hub, AsksNothingWhenToldToStayOffline) {
  EXPECT_THAT([] { offline_weights_of(); },
              fails_with("hf://acme/net is not cached", "HF_HUB_OFFLINE"));
  EXPECT_THAT(server.requests(), IsEmpty());
}

TEST_F(Hub, SendsTheTokenOfEitherVariable) {
  for (const char* name : {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}) {
    const ScopedVariable token(name, "made-up-token\n");
    expect_token(true);
  }
}

TEST_F(Hub, SendsTheTokenThatLoggingInLeft) {
  home.write("huggingface/token", "made-up-token\n");
  expect_token(true);
}

TEST_F(Hub, SendsNoTokenWhenThatIsDisabled) {
  home.write("huggingface/token", "made-up-token\n");
  const ScopedVariable disabled("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
  expect_token(false);
  const ScopedVariable token("HF_TOKEN", "made-up-token");
  expect_token(false);
  server.plan({{.status = 401}});
  EXPECT_THAT([] { weights_of("hf://acme/private"); },
              fails_with("unset HF_HUB_DISABLE_IMPLICIT_TOKEN"));
}

TEST_F(Hub, DoesNotCacheALoginPage) {
  push(first, {{"model.safetensors", "<!DOCTYPE html><html>Log in</html>"}});
  EXPECT_THAT([] { weights_of(); }, fails_with("it is a web page", "proxy"));
  push(first, {{"model.safetensors", "served"}});
  EXPECT_EQ(weights_of(), "served");
}

TEST_F(Hub, SaysWhatToDoWhenRefused) {
  server.plan({{.status = 401}});
  EXPECT_THAT([] { weights_of(); }, fails_with("401", "HF_TOKEN"));
  server.plan(
      {{.status = 403, .headers = "X-Error-Code: GatedRepo\r\nX-Error-Message: Not yet.\r\n"}});
  EXPECT_THAT([] { weights_of(); }, fails_with("(Not yet)", "Ask for access"));
  EXPECT_THAT([] { weights_of("hf://acme/other"); }, fails_with("has no model.safetensors"));

  weights_of();
  server.plan({{.status = 404, .headers = "X-Error-Code: RevisionNotFound\r\n"}});
  EXPECT_THAT([] { weights_of(); }, fails_with("no such branch"));
}

TEST_F(Hub, RefusesWhatIsNoModelsName) {
  for (const char* address :
       {"hf://", "hf://net", "hf://a/b/c", "hf://../b", "hf://a/b@", "hf://a/b@..", "hf://a/b@/etc",
        "hf://a/b@refs/../..", "hf://a/b@a%2F..%2Fb"}) {
    EXPECT_THAT([&] { weights_of(address); }, fails_with("hf://owner/name")) << address;
  }
}

}  // namespace
}  // namespace tic
