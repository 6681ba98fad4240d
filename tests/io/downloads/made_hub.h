#pragma once

#include "tests/support/test_files.h"
#include "tests/support/web_server.h"

namespace tic {

// While it lives, hf:// means its own server, with empty caches and none of the user's settings.
struct MadeHub {
  TempFolder home;
  WebServer server;
  ScopedVariable variables[9] = {{"HF_ENDPOINT", server.url("/")},
                                 {"XDG_CACHE_HOME", home.path()},
                                 {"HF_HOME", ""},
                                 {"HF_HUB_CACHE", ""},
                                 {"HUGGINGFACE_HUB_CACHE", ""},
                                 {"HF_HUB_OFFLINE", ""},
                                 {"TRANSFORMERS_OFFLINE", ""},
                                 {"HF_TOKEN_PATH", ""},
                                 {"HF_TOKEN", ""}};
};

}  // namespace tic
