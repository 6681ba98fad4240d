#include "io/downloads/hub.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "io/downloads/cache.h"
#include "io/downloads/download.h"
#include "io/downloads/environment.h"

namespace tic {
namespace {

constexpr std::string_view kWeightsFile = "model.safetensors";

// These become parts of paths and of URLs.
bool is_plain_name(std::string_view name) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  return !name.empty() && !name.starts_with('.') && std::ranges::all_of(name, is_plain);
}

bool is_offline() {
  const std::string value =
      to_lower(first_env_value({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}).value_or(""));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

std::string endpoint() {
  std::string url = first_env_value({"HF_ENDPOINT"}).value_or("https://huggingface.co");
  while (url.ends_with('/')) url.pop_back();
  return url;
}

fs::path hugging_faces_home() {
  if (const auto home = first_env_value({"HF_HOME"})) return expand_home(*home);
  return fs::path(expand_home(first_env_value({"XDG_CACHE_HOME"}).value_or("~/.cache"))) /
         "huggingface";
}

// The file is the one that logging in to the Hub writes.
std::string token() {
  if (const auto given = first_env_value({"HF_TOKEN"})) return *given;
  const auto named = first_env_value({"HF_TOKEN_PATH"});
  const fs::path file = named ? fs::path(expand_home(*named)) : hugging_faces_home() / "token";
  return is_file(file) ? std::string(trim(read_file(file))) : "";
}

DownloadOptions download_options() {
  DownloadOptions options{
      .token = token(),
      .cure_for_web_page = "Log in to your network or proxy, and check HF_ENDPOINT"};
  if (!std::ranges::all_of(options.token, [](unsigned char c) { return std::isgraph(c) != 0; })) {
    fail("the Hub's token holds a space or a stray character. Set HF_TOKEN to the token alone");
  }
  const auto timeout = parse_number<int>(first_env_value({"HF_HUB_DOWNLOAD_TIMEOUT"}).value_or(""));
  if (timeout > 0) options.stall_seconds = std::min(*timeout, 3600);
  return options;
}

fs::path hugging_faces_cache() {
  if (const auto cache = first_env_value({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"})) {
    return expand_home(*cache);
  }
  return hugging_faces_home() / "hub";
}

// models--<owner>--<name>/snapshots/<commit>, where refs/<branch or tag> holds the commit.
fs::path snapshot_of(std::string repository, const std::string& revision) {
  const fs::path folder =
      hugging_faces_cache() / ("models--" + repository.replace(repository.find('/'), 1, "--"));
  const fs::path ref = folder / "refs" / revision;
  return folder / "snapshots" / (is_file(ref) ? std::string(trim(read_file(ref))) : revision);
}

}  // namespace

HubModel::HubModel(std::string address)
    : address_(std::move(address)), repository_(address_.substr(kHubScheme.size())) {
  if (repository_.ends_with('/')) repository_.pop_back();
  if (const size_t at = repository_.find('@'); at != std::string::npos) {
    revision_ = repository_.substr(at + 1);
    repository_.erase(at);
  }
  const size_t slash = repository_.find('/');
  if (slash == std::string::npos || !is_plain_name(repository_.substr(0, slash)) ||
      !is_plain_name(repository_.substr(slash + 1)) || !is_plain_name(revision_)) {
    fail_usage(
        "--checkpoint_path={} names no model. Write hf://owner/name or hf://owner/name@revision, "
        "as in hf://timm/resnet18.a1_in1k",
        address_);
  }
}

// The endpoint is no part of the key: a mirror has the same files.
fs::path HubModel::folder() const {
  return cache_entry("downloads", repository_ + "@" + revision_);
}

std::optional<fs::path> HubModel::cached(std::string_view name) const {
  if (fs::path theirs = snapshot_of(repository_, revision_) / name; is_file(theirs)) return theirs;
  if (fs::path ours = folder() / name; is_file(ours)) return ours;
  return std::nullopt;
}

std::optional<fs::path> HubModel::find(std::string_view name) const {
  if (std::optional<fs::path> file = cached(name)) return file;

  fs::path file = folder() / name;
  // Once the weights are here, the network is never needed again.
  const fs::path absence = hidden_beside(file, "absent");
  if (is_offline() || (is_file(absence) && cached(kWeightsFile))) return std::nullopt;

  const std::string url =
      fmt::format("{}/{}/resolve/{}/{}", endpoint(), repository_, revision_, name);
  std::optional<HttpFailure> failure = try_download(url, file, download_options());
  if (!failure) return file;
  if (failure->status == 404) {
    write_file(absence, "");
    return std::nullopt;
  }
  // Without a token, the Hub does not say whether a model is private or does not exist.
  if (failure->status == 401 || failure->status == 403) {
    failure->cure = "Check the model's name. If it is private or gated, set HF_TOKEN";
  }
  fail_to_download(url, *failure);
}

fs::path HubModel::weights() const {
  if (std::optional<fs::path> file = find(kWeightsFile)) return *file;
  if (is_offline()) {
    fail("{} is not cached here or in {}, and HF_HUB_OFFLINE forbids downloading. Unset it once",
         address_, hugging_faces_cache().string());
  }
  fail("{} has no {} at {}. Check the model's name, and that it is published as safetensors",
       address_, kWeightsFile, without_secrets(endpoint()));
}

}  // namespace tic
