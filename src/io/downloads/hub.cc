#include "io/downloads/hub.h"

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "io/checkpoints/safetensors_index.h"
#include "io/downloads/hub_settings.h"

namespace tic {
namespace {

constexpr const char* kCommitHeader = "x-repo-commit";
constexpr const char* kLinkedVersionHeader = "x-linked-etag";  // Of the file behind a redirect.

// Names become parts of paths.
bool is_plain_name(std::string_view name) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  return !name.empty() && !name.starts_with('.') && std::ranges::all_of(name, is_plain);
}

// Git's own rules, as far as they keep a path inside its folder.
bool is_revision(const std::string& text) {
  const std::string parts = "/" + text + "/";
  return parts.find("//") == std::string::npos && parts.find("/.") == std::string::npos &&
         std::ranges::none_of(text, [](unsigned char letter) { return letter <= ' '; });
}

// SHA-1 or SHA-256.
bool is_commit(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

[[noreturn]] void refuse_address(const std::string& address) {
  fail_usage(
      "--checkpoint_path={} names no model. Write hf://owner/name or hf://owner/name@revision, "
      "as in hf://timm/resnet18.a1_in1k",
      address);
}

std::string repository_in(const std::string& address) {
  std::string name = address.substr(0, address.find('@')).substr(kHubScheme.size());
  if (name.ends_with('/')) name.pop_back();
  const size_t slash = name.find('/');
  if (slash == std::string::npos || !is_plain_name(name.substr(0, slash)) ||
      !is_plain_name(name.substr(slash + 1))) {
    refuse_address(address);
  }
  return name;
}

// The Hub's own links write refs/pr/1 as refs%2Fpr%2F1.
std::string revision_in(const std::string& address) {
  const size_t at = address.find('@');
  if (at == std::string::npos) return "main";
  std::string revision = address.substr(at + 1);
  for (size_t k = 0; (k = to_lower(revision).find("%2f")) != std::string::npos;) {
    revision.replace(k, 3, "/");
  }
  if (revision.ends_with('/')) revision.pop_back();
  if (!is_revision(revision)) refuse_address(address);
  return revision;
}

std::string header_of(const HttpFailure& failure, const std::string& name) {
  const auto found = failure.headers.find(name);
  return found != failure.headers.end() ? found->second : "";
}

// The Hub says what it did not find. A mirror may not.
bool lacks_file(const HttpFailure& failure) {
  const std::string code = header_of(failure, "x-error-code");
  return failure.status == 404 && (code.empty() || code == "EntryNotFound");
}

// As in huggingface_hub, the cache does not stand in for a branch or a file that is known to be
// gone.
bool says_it_is_gone(const HttpFailure& failure) {
  const std::string code = header_of(failure, "x-error-code");
  return code == "RevisionNotFound" || code == "EntryNotFound";
}

// The commit is on the Hub's own answer, and not on that of the store which it redirects to.
std::optional<HttpFailure> ask_hub(const std::string& url, HttpHeaders& headers,
                                   const DownloadOptions& options) {
  return try_head(url, {kCommitHeader, kLinkedVersionHeader}, headers, options);
}

}  // namespace

HubModel::HubModel(const std::string& address)
    : address_(address),
      repository_(repository_in(address)),
      revision_(revision_in(address)),
      cache_(repository_),
      snapshot_(revision_),
      uses_only_cache_(hub_is_offline()) {
  if (is_commit(revision_)) return;
  choose_snapshot();
  if (is_commit(snapshot_)) log_info("Using {}", pinned_address());
}

void HubModel::choose_snapshot() {
  const std::optional<std::string> cached = cache_.last_snapshot_of(revision_);
  if (uses_only_cache_) {
    snapshot_ = cached.value_or(revision_);
    return;
  }
  DownloadOptions options = hub_check_options();
  if (cached) options.tries = 1;  // A machine with no network should not wait for one.
  const std::optional<HttpFailure> failure = ask_for_snapshot(options);
  if (!failure) return;
  if (!cached || says_it_is_gone(*failure)) {
    if (lacks_file(*failure)) fail_without_weights();
    fail_to_fetch(kHubWeights, *failure);
  }
  log_warning(
      "Cannot check {} for new weights: {}. Using the cached ones. HF_HUB_OFFLINE=1 skips the "
      "check",
      address_, failure->reason);
  snapshot_ = *cached;
  uses_only_cache_ = true;
}

std::optional<HttpFailure> HubModel::ask_for_snapshot(const DownloadOptions& options) {
  HttpHeaders headers;
  std::optional<HttpFailure> failure = ask_hub(url_of(kHubWeights), headers, options);
  if (failure && lacks_file(*failure)) failure = ask_hub(url_of(kHubIndex), headers, options);
  if (failure) return failure;
  if (!is_commit(headers[kCommitHeader])) return make_snapshot_of_versions(options);
  snapshot_ = headers[kCommitHeader];
  return std::nullopt;
}

// Where a mirror names no commit, the versions of all the files together stand for one. An index
// comes first, under the versions so far, as only it knows the shards.
std::optional<HttpFailure> HubModel::make_snapshot_of_versions(const DownloadOptions& options) {
  std::vector<std::string> names(std::begin(kDescriptionFiles), std::end(kDescriptionFiles));
  names.emplace_back(kHubWeights);
  std::string versions;
  for (size_t k = 0; k < names.size(); ++k) {
    HttpHeaders headers;
    std::optional<HttpFailure> failure = ask_hub(url_of(names[k]), headers, options);
    if (failure && !lacks_file(*failure)) return failure;
    if (failure && names[k] == kHubWeights) names.emplace_back(kHubIndex);
    if (failure) continue;
    const char* version = headers.contains(kLinkedVersionHeader) ? kLinkedVersionHeader
                          : headers.contains("etag")             ? "etag"
                                                                 : "last-modified";
    versions += fmt::format("{} {}\n", names[k], headers[version]);
    snapshot_ = fmt::format("versions-{:016x}", stable_hash(versions));
    if (names[k] != kHubIndex) continue;
    const std::optional<fs::path> index = download(kHubIndex);
    if (!index) fail_without_weights();
    for (const std::string& shard : shards_in(*index)) {
      if (std::ranges::count(names, shard) == 0) names.push_back(shard);
    }
  }
  return std::nullopt;
}

std::optional<fs::path> HubModel::find(std::string_view name) const {
  if (std::optional<fs::path> file = cache_.find(snapshot_, name)) return file;
  if (cache_.is_known_absent(snapshot_, name)) return std::nullopt;
  return download(name);
}

fs::path HubModel::weights() const {
  std::optional<fs::path> file = cache_.find_weights(snapshot_);
  if (!file) {
    // A later job may be offline, and must not find the weights without these.
    for (const std::string_view name : kDescriptionFiles) find(name);
    file = download_weights();
    if (file && !card()) {
      DownloadOptions options = hub_download_options();
      options.tries = 1;  // The weights are of use without it.
      try_download(url_of(kModelCard), cache_.download_folder(snapshot_) / kModelCard, options);
    }
  }
  if (!file) fail_without_weights();
  cache_.set_snapshot_of(revision_, snapshot_);
  return *file;
}

std::string HubModel::pinned_address() const {
  return is_commit(snapshot_) ? fmt::format("{}{}@{}", kHubScheme, repository_, snapshot_) : "";
}

std::optional<fs::path> HubModel::download_weights() const {
  if (std::optional<fs::path> whole = download(kHubWeights)) return whole;
  std::optional<fs::path> index = download(kHubIndex);
  if (!index) return std::nullopt;
  for (const std::string& shard : shards_in(*index)) {
    if (download(shard)) continue;
    fail("{} lacks the shard {}, which its {} names. Choose another revision", address_, shard,
         kHubIndex);
  }
  return index;
}

std::optional<fs::path> HubModel::download(std::string_view name) const {
  if (uses_only_cache_) return std::nullopt;
  fs::path file = cache_.download_folder(snapshot_) / name;
  const std::optional<HttpFailure> failure =
      try_download(url_of(name), file, hub_download_options());
  if (!failure) return file;
  if (!lacks_file(*failure)) fail_to_fetch(name, *failure);
  cache_.mark_absent(snapshot_, name);
  return std::nullopt;
}

// By the commit once that is known, so that a push cannot mix the files of two.
std::string HubModel::url_of(std::string_view name) const {
  return fmt::format("{}/{}/resolve/{}/{}", hub_endpoint(), repository_,
                     percent_encoded(is_commit(snapshot_) ? snapshot_ : revision_),
                     percent_encoded(name));
}

void HubModel::fail_to_fetch(std::string_view name, HttpFailure failure) const {
  const std::string code = header_of(failure, "x-error-code");
  if (std::string message = header_of(failure, "x-error-message"); !message.empty()) {
    if (message.ends_with('.')) message.pop_back();
    failure.reason += fmt::format(" ({})", message);
  }
  // Without a token, the Hub does not say whether a model is private or does not exist.
  const bool may_need_token =
      failure.status == 401 || failure.status == 403 || code == "RepoNotFound";
  if (code == "RevisionNotFound") {
    failure.cure = "The model has no such branch, tag or commit. Check what follows the @";
  } else if (may_need_token && hub_token_is_disabled()) {
    failure.cure =
        "Check the model's name. If it is private or gated, set HF_TOKEN and unset "
        "HF_HUB_DISABLE_IMPLICIT_TOKEN, which keeps any token from being sent";
  } else if (code == "GatedRepo") {
    failure.cure = "The model is gated. Ask for access on its page, and set HF_TOKEN";
  } else if (may_need_token) {
    failure.cure =
        "Check the model's name. If it is private or gated, set HF_TOKEN to a valid token";
  }
  fail_to_download(url_of(name), failure);
}

void HubModel::fail_without_weights() const {
  if (hub_is_offline()) {
    fail("{} is not cached here or in {}, and HF_HUB_OFFLINE forbids downloading. Unset it once",
         address_, hugging_faces_cache().string());
  }
  fail("{} has no {} at {}. Check the model's name, and that it is published as safetensors",
       address_, kHubWeights, without_secrets(hub_endpoint()));
}

}  // namespace tic
