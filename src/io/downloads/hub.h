#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

namespace tic {

constexpr std::string_view kHubScheme = "hf://";

// A model on the Hugging Face Hub, or on the mirror that HF_ENDPOINT names. Its files come from
// Hugging Face's own cache if they are there, and else through ours.
class HubModel {
 public:
  // hf://owner/name, with @revision or without.
  explicit HubModel(std::string address);

  // Nothing, if the model has no such file, or if it is not cached and HF_HUB_OFFLINE is set.
  std::optional<fs::path> find(std::string_view name) const;

  fs::path weights() const;

 private:
  fs::path folder() const;
  std::optional<fs::path> cached(std::string_view name) const;

  std::string address_;
  std::string repository_;
  std::string revision_ = "main";
};

}  // namespace tic
