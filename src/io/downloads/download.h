#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/secrets.h"
#include "io/downloads/http.h"

namespace tic {

struct DownloadOptions {
  std::string token;
  int stall_seconds = 30;
  int tries = 5;                                         // Consecutive, without progress.
  std::chrono::milliseconds first_pause{1000};           // It doubles after each try.
  std::function<void(std::chrono::milliseconds)> sleep;  // Stands in for the clock, if it is set.
  std::string_view cure_for_web_page = "Use the link that downloads the file itself";
};

// Both requests have deadlines of their own, so the watchdog is paused meanwhile.

// Does nothing if `file` exists. Otherwise it appears whole or not at all, however many jobs ask
// for it at once, and what an interrupted job had fetched is used. A web page is a failure.
std::optional<HttpFailure> try_download(const std::string& url, const fs::path& file,
                                        const DownloadOptions& options = {});

// http_head, with the tries and waits of a download.
std::optional<HttpFailure> try_head(const std::string& url,
                                    const std::vector<std::string>& final_headers,
                                    HttpHeaders& headers, const DownloadOptions& options);

// For one segment of a URL's path, so it encodes slashes too.
std::string percent_encoded(std::string_view text);

[[noreturn]] void fail_to_download(const std::string& url, const HttpFailure& failure);

}  // namespace tic
