#pragma once

#include <fmt/core.h>

#include <map>
#include <string>

#include "tests/support/test_files.h"
#include "tests/support/web_server.h"

namespace tic {

inline std::string made_commit(char digit) { return std::string(40, digit); }

// While it lives, hf:// means its own server, with empty caches and none of the user's settings.
struct MadeHub {
  // Makes a commit of acme/net, and points a branch at it, which is spelled as in a URL.
  void push(const std::string& commit, const std::map<std::string, std::string>& files,
            const std::string& branch = "main") {
    for (const auto& [name, contents] : files) {
      for (const std::string& revision : {commit, branch}) {
        server.put(fmt::format("/acme/net/resolve/{}/{}", revision, name), contents,
                   fmt::format("X-Repo-Commit: {}\r\n", commit));
      }
    }
  }

  TempFolder home;
  WebServer server;
  ScopedVariable variables[12] = {{"HF_ENDPOINT", server.url("/")},
                                  {"XDG_CACHE_HOME", home.path()},
                                  {"HF_HOME", ""},
                                  {"HF_HUB_CACHE", ""},
                                  {"HUGGINGFACE_HUB_CACHE", ""},
                                  {"HF_HUB_OFFLINE", ""},
                                  {"TRANSFORMERS_OFFLINE", ""},
                                  {"HF_HUB_ETAG_TIMEOUT", ""},
                                  {"HF_HUB_DISABLE_IMPLICIT_TOKEN", ""},
                                  {"HF_TOKEN_PATH", ""},
                                  {"HUGGING_FACE_HUB_TOKEN", ""},
                                  {"HF_TOKEN", ""}};
};

}  // namespace tic
