#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "io/downloads/download.h"
#include "io/downloads/hub_cache.h"

namespace tic {

constexpr std::string_view kHubScheme = "hf://";

// What timm and transformers save beside weights. A processor's file wraps a preprocessor's.
constexpr std::string_view kDescriptionFiles[] = {"config.json", "preprocessor_config.json",
                                                  "processor_config.json"};

constexpr std::string_view kModelCard = "README.md";

// One commit of a model on the Hugging Face Hub, or on the mirror that HF_ENDPOINT names. Files are
// downloaded when they are asked for, unless they are cached.
class HubModel {
 public:
  // hf://owner/name, with @revision or without. It asks the Hub which commit a branch or tag is at.
  // If that gives no answer, or HF_HUB_OFFLINE is set, it takes the one that was last cached.
  explicit HubModel(const std::string& address);

  // Nothing, if the model has no such file, or if it is not cached and the Hub is not to be asked.
  std::optional<fs::path> find(std::string_view name) const;

  // The file of safetensors, or the index of its shards.
  fs::path weights() const;

  // It comes with the weights, if it can be had. This asks the Hub nothing.
  std::optional<fs::path> card() const { return cache_.find(snapshot_, kModelCard); }

  // hf://owner/name@commit. Empty, if the files came from a mirror that names no commits.
  std::string pinned_address() const;

 private:
  void choose_snapshot();
  std::optional<HttpFailure> ask_for_snapshot(const DownloadOptions& options);
  std::optional<HttpFailure> make_snapshot_of_versions(const DownloadOptions& options);
  std::optional<fs::path> download_weights() const;
  std::optional<fs::path> download(std::string_view name) const;
  std::string url_of(std::string_view name) const;
  [[noreturn]] void fail_to_fetch(std::string_view name, HttpFailure failure) const;
  [[noreturn]] void fail_without_weights() const;

  std::string address_;
  std::string repository_;
  std::string revision_;
  HubCache cache_;
  std::string snapshot_;
  bool uses_only_cache_ = false;
};

}  // namespace tic
