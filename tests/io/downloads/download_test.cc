#include "io/downloads/download.h"

#include <future>

#include "base/folders.h"
#include "tests/support/matchers.h"
#include "tests/support/property.h"
#include "tests/support/test_files.h"
#include "tests/support/web_server.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string numbered_lines(int first) {
  std::string text;
  for (int number = first; number < first + 20'000; ++number) text += fmt::format("{}\n", number);
  return text;
}

class Download : public testing::Test {
 protected:
  Download() { server.put("/weights", contents); }

  std::optional<HttpFailure> download() const {
    return try_download(server.url("/weights"), file, options);
  }

  void interrupt_after(size_t bytes) {
    server.plan({{.cut_after = bytes}, {.status = 403}});
    ASSERT_TRUE(download().has_value());
    ASSERT_FALSE(fs::exists(file));
  }

  void expect_download_of(const std::string& expected) const {
    ASSERT_FALSE(download().has_value());
    EXPECT_TRUE(read_file(file) == expected);
  }

  const std::string contents = numbered_lines(100'000);
  DownloadOptions options{.tries = 3, .first_pause = {}};
  WebServer server;
  TempFolder folder;
  fs::path file = folder / "cache/weights";
};

TEST_F(Download, AsksOnlyOnce) {
  expect_download_of(contents);
  expect_download_of(contents);
  EXPECT_EQ(server.requests().size(), 1);
  EXPECT_THAT(list_folder(file.parent_path()).files, ElementsAre("weights"));
}

TEST_F(Download, TakesAnEmptyFile) {
  server.put("/weights", "");
  expect_download_of("");
}

TEST_F(Download, GoesOnFromWhereAnEarlierJobStopped) {
  interrupt_after(5000);
  expect_download_of(contents);
  EXPECT_THAT(server.requests().back(), HasSubstr("Range: bytes=5000-"));
}

TEST_F(Download, NeverJoinsTwoVersionsOfAFile) {
  interrupt_after(5000);
  server.put("/weights", numbered_lines(200'000));
  expect_download_of(numbered_lines(200'000));
}

TEST_F(Download, StartsAgainIfTheFileHasShrunk) {
  interrupt_after(5000);
  server.put("/weights", "short");
  expect_download_of("short");
}

TEST_F(Download, KeepsTryingWhileItGetsFurther) {
  server.plan(std::vector<Mishap>(3 * options.tries, {.cut_after = 1000}));
  expect_download_of(contents);
}

TEST_F(Download, GivesUpOnAServerThatStaysBusy) {
  server.plan(std::vector<Mishap>(10, {.status = 503}));
  EXPECT_EQ(download().value().status, 503);
  EXPECT_EQ(server.requests().size(), options.tries);
}

TEST_F(Download, WaitsASecondLongerThanTheHeadersSay) {
  const std::pair<std::string, int> cases[] = {
      {R"(RateLimit: "resolvers";r=0;t=25)", 26},
      {R"(ratelimit: "api"; r=9; t=200, "resolvers"; t=40; r=0)", 41},
      {"RateLimit: \"api\";r=0;t=70\r\nRateLimit: \"pages\";r=0;t=7", 71},
      {"RateLimit: \"api\";r=9;t=200\r\nRetry-After: 3", 4},
      {"Date: Fri, 31 Dec 1999 23:59:00 GMT\r\nRetry-After: Sat, 01 Jan 2000 00:01:00 GMT", 121},
      {"Retry-After: soon", 0}};
  for (const auto& [headers, seconds] : cases) {
    std::vector<std::chrono::milliseconds> pauses;
    options.sleep = [&](std::chrono::milliseconds pause) { pauses.push_back(pause); };
    server.plan({{.status = 429, .headers = headers + "\r\n"}});
    expect_download_of(contents);
    EXPECT_THAT(pauses, ElementsAre(std::chrono::seconds(seconds))) << headers;
    fs::remove(file);
  }
}

TEST_F(Download, WaitsForARateLimitOnlySoLongAndSoOften) {
  for (const auto& [asked, waits] : {std::pair{3600, 0}, std::pair{299, 3}, std::pair{0, 10}}) {
    int pauses = 0;
    options.sleep = [&](std::chrono::milliseconds /*pause*/) { ++pauses; };
    server.plan(std::vector<Mishap>(
        20, {.status = 429, .headers = fmt::format("Retry-After: {}\r\n", asked)}));
    EXPECT_THAT(download().value().reason, HasSubstr("429, and asks to wait"));
    EXPECT_EQ(pauses, waits) << asked;
  }
}

TEST_F(Download, GivesUpOnAServerThatAlwaysBreaksOffAtTheSamePlace) {
  server.plan(std::vector<Mishap>(10, {.cut_after = 1000, .ignores_range = true}));
  EXPECT_TRUE(download().has_value());
  EXPECT_FALSE(fs::exists(file));
}

TEST_F(Download, DoesNotAskAgainForWhatIsNotThere) {
  EXPECT_EQ(try_download(server.url("/other"), file, options).value().status, 404);
  EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(Download, LeavesAServerThatFallsSilent) {
  options.stall_seconds = 1;
  server.plan({{.cut_after = 10, .stalls = true}});
  expect_download_of(contents);
}

TEST_F(Download, SurvivesAnyRunOfMishaps) {
  options.tries = 1000;
  int number = 0;
  expect_property([&](const std::vector<std::tuple<uint16_t, bool, bool>>& draws) {
    std::vector<Mishap> mishaps;
    for (const auto& [cut_after, is_busy, ignores_range] : draws) {
      if (mishaps.size() == 2) break;  // Two cuts never pass the end.
      mishaps.push_back(is_busy ? Mishap{.status = 429}
                                : Mishap{.cut_after = cut_after, .ignores_range = ignores_range});
    }
    server.plan(mishaps);
    file = folder / std::to_string(++number);
    RC_ASSERT(!download().has_value() && read_file(file) == contents);
  });
}

TEST_F(Download, IsDoneOnceForJobsThatStartTogether) {
  options.first_pause = std::chrono::milliseconds(50);
  server.plan({{.cut_after = 1000}});
  std::vector<std::future<bool>> jobs(4);
  for (auto& job : jobs) {
    job =
        std::async(std::launch::async, [&] { return !download() && read_file(file) == contents; });
  }
  for (auto& job : jobs) EXPECT_TRUE(job.get());
  EXPECT_EQ(server.requests().size(), 2);
}

TEST_F(Download, KeepsTheTokenFromAServerThatItIsSentOnTo) {
  WebServer store;
  store.put("/blob", contents);
  server.redirect("/weights", "/moved");
  server.redirect("/moved", store.url("/blob"));
  options.token = "made-up-token";
  expect_download_of(contents);
  EXPECT_THAT(server.requests(), testing::Each(HasSubstr("Authorization: Bearer made-up-token")));
  EXPECT_THAT(store.requests(), ElementsAre(Not(HasSubstr("made-up-token"))));
}

TEST_F(Download, GoesThroughTheProxy) {
  WebServer proxy;
  proxy.put(server.url("/weights"), "from the proxy");
  const ScopedVariable use("http_proxy", proxy.url());
  const ScopedVariable always("no_proxy", "");
  const ScopedVariable always_in_capitals("NO_PROXY", "");
  expect_download_of("from the proxy");
}

}  // namespace
}  // namespace tic
