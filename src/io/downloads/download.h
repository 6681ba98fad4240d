#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/secrets.h"
#include "io/downloads/http.h"

namespace tic {

struct DownloadOptions {
  std::string token;
  int stall_seconds = 30;
  int tries = 5;                                // Consecutive, without progress.
  std::chrono::milliseconds first_pause{1000};  // It doubles after each try.
  std::string_view cure_for_web_page = "Use the link that downloads the file itself";
};

// Does nothing if `file` exists. Otherwise it appears whole or not at all, however many jobs ask
// for it at once, and what an interrupted job had fetched is used. A web page is a failure.
std::optional<HttpFailure> try_download(const std::string& url, const fs::path& file,
                                        const DownloadOptions& options = {});

[[noreturn]] void fail_to_download(const std::string& url, const HttpFailure& failure);

}  // namespace tic
