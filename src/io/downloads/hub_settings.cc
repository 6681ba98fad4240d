#include "io/downloads/hub_settings.h"

#include <algorithm>
#include <cctype>
#include <regex>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "io/downloads/environment.h"

namespace tic {
namespace {

bool is_turned_on(std::initializer_list<const char*> names) {
  const std::string value = to_lower(first_env_value(names).value_or(""));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

// With ~, $NAME and ${NAME} expanded, since .env files and job templates leave them as they are.
std::optional<fs::path> path_in(std::initializer_list<const char*> names) {
  const std::optional<std::string> value = first_env_value(names);
  if (!value) return std::nullopt;
  const std::regex variable(R"(\$(\w+)|\$\{(\w+)\})");
  std::string rest = expand_home(*value);
  std::string path;
  for (std::smatch match; std::regex_search(rest, match, variable); rest = match.suffix()) {
    const std::string name = match.str(1) + match.str(2);
    path += match.prefix().str() + first_env_value({name.c_str()}).value_or(match.str());
  }
  return path + rest;
}

fs::path hugging_faces_home() {
  if (const auto home = path_in({"HF_HOME"})) return *home;
  return path_in({"XDG_CACHE_HOME"}).value_or(expand_home("~/.cache")) / "huggingface";
}

// The file is the one that logging in to the Hub writes.
std::string token() {
  if (hub_token_is_disabled()) return "";
  if (const auto given = first_env_value({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"})) return *given;
  const fs::path file = path_in({"HF_TOKEN_PATH"}).value_or(hugging_faces_home() / "token");
  return is_file(file) ? std::string(trim(read_file(file))) : "";
}

DownloadOptions options_with_timeout(const char* variable, int default_seconds) {
  constexpr int64_t kLongestTimeout = 3600;
  DownloadOptions options{
      .token = token(),
      .stall_seconds = default_seconds,
      .cure_for_web_page = "Log in to your network or proxy, and check HF_ENDPOINT"};
  if (!std::ranges::all_of(options.token, [](unsigned char c) { return std::isgraph(c) != 0; })) {
    fail("the Hub's token holds a space or a stray character. Set HF_TOKEN to the token alone");
  }
  const int64_t timeout =
      parse_number<int64_t>(first_env_value({variable}).value_or("")).value_or(0);
  if (timeout > 0) options.stall_seconds = static_cast<int>(std::min(timeout, kLongestTimeout));
  return options;
}

}  // namespace

std::string hub_endpoint() {
  std::string url = first_env_value({"HF_ENDPOINT"}).value_or("https://huggingface.co");
  while (url.ends_with('/')) url.pop_back();
  return url;
}

bool hub_is_offline() { return is_turned_on({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}); }

bool hub_token_is_disabled() { return is_turned_on({"HF_HUB_DISABLE_IMPLICIT_TOKEN"}); }

fs::path hugging_faces_cache() {
  return path_in({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}).value_or(hugging_faces_home() / "hub");
}

DownloadOptions hub_download_options() {
  return options_with_timeout("HF_HUB_DOWNLOAD_TIMEOUT", 30);
}

DownloadOptions hub_check_options() { return options_with_timeout("HF_HUB_ETAG_TIMEOUT", 10); }

}  // namespace tic
