#include "tests/tools/report/browser.h"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <sstream>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "tests/support/running_program.h"

namespace tic {
namespace {

constexpr std::string_view kAnswerStart = R"(<script type="application/json" id="answer">)";

// It leaves the answer as the document's only content, for --dump-dom to print.
constexpr std::string_view kBeforeProbe = R"(<script>
addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
  const texts = (selector) => all(selector).map((node) => node.textContent);
  const rows = (selector) =>
    all(`${selector} tbody tr`).map((row) => [...row.cells].map((cell) => cell.textContent));
  const answer = (() => {
)";

constexpr std::string_view kAfterProbe = R"(
  })() ?? null;
  const requests = performance.getEntriesByType("resource").map((entry) => entry.name);
  for (const node of all("[src], [href]")) {
    const address = node.getAttribute("src") ?? node.getAttribute("href");
    if (!address.startsWith("data:")) requests.push(address);
  }
  const holder = Object.assign(document.createElement("script"), { type: "application/json" });
  holder.id = "answer";
  holder.text = JSON.stringify({ answer, requests }).replaceAll("<", "\\u003c");
  document.documentElement.replaceChildren(holder);
});
</script>)";

// Containers seldom allow its sandbox. No name resolves, so the browser itself calls nobody.
Words browser_flags(const TempFolder& profile) {
  return {"--headless",
          "--no-sandbox",
          "--disable-gpu",
          "--disable-dev-shm-usage",
          "--disable-background-networking",
          "--disable-component-update",
          "--no-proxy-server",
          "--host-resolver-rules=MAP * ~NOTFOUND",
          "--user-data-dir=" + (profile / "profile").string(),
          "--window-size=1280,900",
          "--enable-logging=stderr",
          "--dump-dom"};
}

}  // namespace

std::optional<fs::path> find_browser() {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path browser = fs::path(folder) / "chromium";
    if (is_file(browser)) return browser;
  }
  return std::nullopt;
}

Visit visit(const fs::path& page, std::string_view probe) {
  const TempFolder folder;
  const fs::path copy = folder.write(
      "page.html", fmt::format("{}{}{}{}", read_file(page), kBeforeProbe, probe, kAfterProbe));
  const Words command = Words{find_browser().value()} + browser_flags(folder) + Words{copy};
  const Outcome outcome = RunningProgram(command, folder.path()).wait();

  const size_t start = outcome.output.find(kAnswerStart);
  if (start == std::string::npos) fail("the probe gave no answer:\n{}", outcome.log);
  const std::string rest = outcome.output.substr(start + kAnswerStart.size());
  const auto result = nlohmann::json::parse(rest.substr(0, rest.find('<')));
  Visit seen{.answer = result["answer"].dump(), .requests = result["requests"]};
  for (const std::string& line : split_lines(outcome.log)) {
    if (line.find(":CONSOLE") != std::string::npos) seen.console.push_back(line);
  }
  return seen;
}

}  // namespace tic
