#pragma once

#include <optional>
#include <string>
#include <string_view>

// What others publish of our built-in models, by --model_name.
namespace tic {

// The architecture of timm's that computes what the model does, if there is one.
std::optional<std::string> timm_architecture_of(std::string_view model_name);

// As hf://owner/name.
std::optional<std::string> published_weights_of(std::string_view model_name);

}  // namespace tic
